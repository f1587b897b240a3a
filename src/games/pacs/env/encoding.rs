//! How one agent sees the game and acts in it.

use super::observations::destinations::{self, ROWS};
use super::{Guide, ObsMode, action};
use crate::Extent;
use crate::batch::{ActionSpec, Encoding, Field, Rows};
use crate::games::pacs::bots::Walker;
use crate::games::pacs::{Action, Bot, Decision, Game, PlayerId, Team, View};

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

    fn action_sizes(&self) -> &'static [i64] {
        match self.obs {
            ObsMode::Destinations => &[ROWS as i64],
            _ => action::action_sizes(self.talk),
        }
    }

    /// The decision that an action in the action space stands for.
    #[inline(always)]
    pub fn read_action(&self, action: &[i64], guide: Option<&mut Guide>, view: View) -> Decision {
        if self.obs == ObsMode::Destinations {
            return self.walk(action, guide, view);
        }
        action::read_action(&action[..action::action_sizes(self.talk).len()], view)
    }

    #[inline(never)]
    fn walk(&self, action: &[i64], guide: Option<&mut Guide>, view: View) -> Decision {
        let row = |_: &Walker| action[0] as usize;
        match guide.and_then(|guide| guide.walker.as_mut()) {
            Some(walker) => walker.step(view, row),
            None => Walker::without_past(view, self.reports).step(view, row),
        }
    }
}

impl Encoding<Game> for Modes {
    fn fields(&self, extent: Extent) -> Vec<Field> {
        let mask = Field::mask(self.action_sizes().iter().sum::<i64>() as usize);
        [vec![mask], (self.obs.observation().fields)(extent)].concat()
    }

    fn action_spec(&self) -> ActionSpec<Guide> {
        let entry = |id: PlayerId| match id.team() {
            Team::White if self.control[id.role() as usize] => 2,
            team => team as u8,
        };
        let walks = self.obs == ObsMode::Destinations;
        let guide = Guide {
            walker: walks.then(|| Box::new(Walker::new(self.reports))),
            fallback: self.fallback.as_ref().map(|(bot, _)| Box::new(bot.clone())),
        };
        ActionSpec {
            lineup_entries: std::array::from_fn(|player| entry(PlayerId(player as u8))),
            assistant: (walks || self.fallback.is_some()).then_some(guide),
            has_memory: walks,
            ..ActionSpec::new(self.action_sizes())
        }
    }

    #[inline(never)]
    fn observe(
        &self,
        views: &[Option<View>],
        guides: &[Option<&Guide>],
        extent: &Extent,
        into: Rows,
    ) {
        (self.obs.observation().write)(self, views, guides, extent, into);
    }

    #[inline(always)]
    fn needs_action(&self, view: View, guide: Option<&Guide>) -> bool {
        let is_walking =
            guide.and_then(|guide| guide.walker.as_deref()).is_some_and(Walker::is_walking);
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
