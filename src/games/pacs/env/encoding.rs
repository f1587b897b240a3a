//! How one agent sees the game and acts in it.

use super::{action, features, planes};
use crate::Extent;
use crate::batch::{ActionSpec, Encoding, FEATURES, Field, MASK, PLANES, Row, Rows};
use crate::core::named;
use crate::core::processor::accelerated;
use crate::games::pacs::{Action, Actions, Bot, Decision, Game, PlayerId, Team, View};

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
    pub fallback: Option<(Bot, [bool; 4])>,
}

impl Modes {
    #[inline(always)]
    pub(super) fn leaves_to_fallback(&self, view: View) -> bool {
        self.fallback.as_ref().is_some_and(|(_, roles)| roles[view.id().role() as usize])
    }

    #[inline(always)]
    fn observe_one(&self, view: Option<View>, extent: &Extent, mut into: Row) {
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

    /// The decision that an action in the action space stands for.
    #[inline(always)]
    pub fn read_action(&self, action: &[i64], view: View) -> Decision {
        action::read_action(&action[..action::action_sizes(self.talk).len()], view)
    }
}

impl Encoding<Game> for Modes {
    fn fields(&self, extent: Extent) -> Vec<Field> {
        let shape = planes::plane_shape(self.obs, [extent.height, extent.width]);
        let features = features::features(self.obs, extent.players);
        Field::observation(action::mask_len(self.talk), features, planes::planes(self.obs), shape)
    }

    fn action_spec(&self) -> ActionSpec<Bot> {
        let entry = |id: PlayerId| match id.team() {
            Team::White if self.control[id.role() as usize] => 2,
            team => team as u8,
        };
        ActionSpec {
            sizes: action::action_sizes(self.talk),
            lineup_entries: std::array::from_fn(|player| entry(PlayerId(player as u8))),
            assistant: self.fallback.as_ref().map(|(bot, _)| bot.clone()),
            acts_only_first: false,
            is_strict: false,
        }
    }

    #[inline(never)]
    fn observe(&self, views: &[Option<View>], extent: &Extent, mut into: Rows) {
        accelerated(
            #[inline(always)]
            || {
                for (row, view) in views.iter().enumerate() {
                    self.observe_one(*view, extent, into.row(row));
                }
            },
        );
    }

    #[inline(always)]
    fn needs_action(&self, view: View) -> bool {
        view.moves_left() > 0 && !self.leaves_to_fallback(view)
    }

    fn loss_in_advice(&self, bot: &Bot) -> Option<String> {
        (bot.talks() && !self.talk).then(|| "its messages. Pass talk=True".into())
    }

    fn advise(&self, asked: Option<(&mut Bot, View)>, into: &mut [i64]) {
        let decision = asked
            .filter(|(_, view)| self.needs_action(*view))
            .map(|(bot, view)| bot.decide_apart(view));
        action::write_action(decision.unwrap_or(Action::Stop.into()), into);
    }
}
