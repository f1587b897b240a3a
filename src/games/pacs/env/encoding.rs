//! How one agent sees the game and acts in it.

use super::{action, features, planes};
use crate::Extent;
use crate::batch::{Encoding, FEATURES, Field, MASK, PLANES, Row};
use crate::core::named;
use crate::games::pacs::{Action, Actions, Bot, Decision, Game, View};

named! {
    ObsMode "obs" {
        /// Planes of the whole board, and features.
        Board "board",
        /// Planes centred on the agent, and features.
        Window "window",
        /// Features alone.
        Vector "vector",
    }
}

#[derive(Clone, Debug, Default)]
pub struct Modes {
    pub obs: ObsMode,
    /// Whether an action has three characters after its move.
    pub talk: bool,
    /// By role, the white players that the third entry of the lineup takes over from the first.
    pub control: [bool; 4],
    /// For a policy that knows only some roles: who plays the others, and which those are.
    pub understudy: Option<(Bot, [bool; 4])>,
}

impl Modes {
    #[inline(always)]
    pub(super) fn leaves_to_understudy(&self, view: View) -> bool {
        self.understudy.as_ref().is_some_and(|(_, roles)| roles[view.id().role() as usize])
    }

    /// The decision that an action in the action space stands for.
    #[inline(always)]
    pub fn read_action(&self, action: &[i64], view: View) -> Decision {
        action::read_action(&action[..self.action_sizes().len()], view)
    }
}

impl Encoding<Game> for Modes {
    fn fields(&self, extent: Extent) -> Vec<Field> {
        let shape = planes::plane_shape(self.obs, [extent.height, extent.width]);
        let features = features::features(self.obs, extent.players);
        Field::observation(action::mask_len(self.talk), features, planes::planes(self.obs), shape)
    }

    #[inline(always)]
    fn action_sizes(&self) -> &'static [i64] {
        action::action_sizes(self.talk)
    }

    #[inline(always)]
    fn observe(&self, view: Option<View>, extent: &Extent, mut into: Row) {
        let Some(view) = view else {
            into.clear();
            return action::write_mask(Actions::default(), false, into.get(MASK));
        };
        match self.obs {
            ObsMode::Board => {
                planes::write_board(view, [extent.height, extent.width], into.get(PLANES))
            }
            ObsMode::Window => planes::write_window(view, into.get(PLANES)),
            ObsMode::Vector => {}
        }
        features::write_features(view, extent.players, into.get(FEATURES));
        action::write_mask(view.legal_actions(), view.can_talk(), into.get(MASK));
    }

    #[inline(always)]
    fn needs_action(&self, view: View) -> bool {
        view.moves_left() > 0 && !self.leaves_to_understudy(view)
    }

    fn assistant(&self) -> Option<&Bot> {
        self.understudy.as_ref().map(|(bot, _)| bot)
    }

    fn advise(&self, asked: Option<(&mut Bot, View)>, into: &mut [i64]) {
        let decision = asked
            .filter(|(_, view)| self.needs_action(*view))
            .map(|(bot, view)| bot.decide_apart(view));
        action::write_action(decision.unwrap_or(Action::Stop.into()), into);
    }
}
