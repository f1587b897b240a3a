//! How one agent sees the game and acts in it.

use super::destinations::{self, ROWS};
use super::{action, features, planes};
use crate::Extent;
use crate::batch::{ActionSpec, Dtype, Encoding, FEATURES, Field, MASK, PLANES, Row, Rows};
use crate::core::named;
use crate::core::processor::accelerated;
use crate::games::pacs::bots::Walker;
use crate::games::pacs::{Action, Actions, Bot, Decision, Game, PlayerId, Team, View};

named! {
    ObsMode "obs" {
        /// Planes of the whole board, and features.
        Board "board",
        /// Planes centred on the agent, and features.
        Window "window",
        /// Features alone.
        Vector "vector",
        /// Features of each cell in reach, of which an action chooses one.
        Destinations "destinations",
    }
}

#[derive(Clone, Debug, Default)]
pub struct Modes {
    pub obs: ObsMode,
    /// Whether an action has three characters after its move.
    pub talk: bool,
    /// Whether players that choose destinations send and hear reports.
    pub reports: bool,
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
            ObsMode::Vector | ObsMode::Destinations => {}
        }
        features::write_features(view, extent.players, into.get(FEATURES));
        action::write_mask(view.legal_actions(), view.can_talk(), into.get(MASK));
    }

    #[inline(never)]
    fn observe_destinations(
        &self,
        views: &[Option<View>],
        guides: &[Option<&Bot>],
        mut into: Rows,
    ) {
        for (row, view) in views.iter().enumerate() {
            let mut into = into.row(row);
            let rows = into.get::<f32>(FEATURES).as_chunks_mut().0;
            let rows = rows.first_chunk_mut().expect("the rows of this layout");
            let walker = guides.get(row).copied().flatten().and_then(Bot::walker);
            let count = match (*view, walker) {
                (None, _) => 0,
                (Some(view), Some(walker)) => walker.describe(view, rows),
                (Some(view), None) => Walker::without_past(view, self.reports).describe(view, rows),
            };
            rows[count..].as_flattened_mut().fill(0.0);
            let (there, padding) = into.get::<i8>(MASK).split_at_mut(count.max(1));
            there.fill(1);
            padding.fill(0);
        }
    }

    /// The decision that an action in the action space stands for.
    #[inline(always)]
    pub fn read_action(&self, action: &[i64], guide: Option<&mut Bot>, view: View) -> Decision {
        if self.obs == ObsMode::Destinations {
            return self.walk(action, guide, view);
        }
        action::read_action(&action[..action::action_sizes(self.talk).len()], view)
    }

    #[inline(never)]
    fn walk(&self, action: &[i64], guide: Option<&mut Bot>, view: View) -> Decision {
        let row = |_: &Walker| action[0] as usize;
        match guide.and_then(Bot::walker_mut) {
            Some(walker) => walker.step(view, row),
            None => Walker::without_past(view, self.reports).step(view, row),
        }
    }
}

impl Encoding<Game> for Modes {
    fn fields(&self, extent: Extent) -> Vec<Field> {
        if self.obs == ObsMode::Destinations {
            let rows = Field::floats("observation", &[ROWS], destinations::labels());
            return vec![Field::new("action_mask", Dtype::Int8, &[ROWS]), rows];
        }
        let shape = planes::plane_shape(self.obs, [extent.height, extent.width]);
        let features = features::features(self.obs, extent.players);
        Field::observation(action::mask_len(self.talk), features, planes::planes(self.obs), shape)
    }

    fn action_spec(&self) -> ActionSpec<Bot> {
        let entry = |id: PlayerId| match id.team() {
            Team::White if self.control[id.role() as usize] => 2,
            team => team as u8,
        };
        let walks = self.obs == ObsMode::Destinations;
        let fallback = || self.fallback.as_ref().map(|(bot, _)| bot.clone());
        ActionSpec {
            sizes: if walks { &[ROWS as i64] } else { action::action_sizes(self.talk) },
            lineup_entries: std::array::from_fn(|player| entry(PlayerId(player as u8))),
            assistant: walks.then(|| Bot::guide(self.reports)).or_else(fallback),
            has_memory: walks,
            acts_only_first: false,
            is_strict: false,
        }
    }

    #[inline(never)]
    fn observe(
        &self,
        views: &[Option<View>],
        guides: &[Option<&Bot>],
        extent: &Extent,
        mut into: Rows,
    ) {
        if self.obs == ObsMode::Destinations {
            return self.observe_destinations(views, guides, into);
        }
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
    fn needs_action(&self, view: View, guide: Option<&Bot>) -> bool {
        let is_walking = guide.and_then(Bot::walker).is_some_and(Walker::is_walking);
        view.moves_left() > 0 && !self.leaves_to_fallback(view) && !is_walking
    }

    fn loss_in_advice(&self, bot: &Bot) -> Option<String> {
        let (setting, is_on) = match self.obs {
            ObsMode::Destinations => ("reports", self.reports),
            _ => ("talk", self.talk),
        };
        (bot.talks() && !is_on).then(|| format!("its messages. Pass {setting}=True"))
    }

    fn advise(&self, asked: Option<(&mut Bot, View)>, into: &mut [i64]) {
        let decided = asked
            .filter(|(_, view)| self.needs_action(*view, None))
            .map(|(bot, view)| (bot.decide_apart(view), view));
        if self.obs == ObsMode::Destinations {
            into[0] =
                decided.map_or(0, |(made, view)| destinations::row_of(made.action, view)) as i64;
        } else {
            action::write_action(decided.map_or(Action::Stop.into(), |(made, _)| made), into);
        }
    }
}
