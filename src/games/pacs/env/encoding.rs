//! How one agent sees the game and acts in it.

use super::observations::destinations::{self, HEIGHTS};
use super::{Guide, ObsMode, action};
use crate::Extent;
use crate::batch::{ActionSpec, Encoding, Field, Rows};
use crate::games::pacs::bots::Walker;
use crate::games::pacs::{Action, Bot, Code, Decision, Game, PlayerId, Team, View, Voice};

#[derive(Clone, Debug, Default)]
pub struct Modes {
    pub obs: ObsMode,
    /// Whether an action has three characters after its move.
    pub talk: bool,
    /// How players that choose destinations talk.
    pub voice: Voice,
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
            ObsMode::Destinations => std::slice::from_ref(&HEIGHTS[self.voice.symbols()]),
            _ => action::action_sizes(self.talk),
        }
    }

    /// The decision that an action in the action space stands for, or `None` if the player has yet to
    /// choose what to say with it. Without a guide, it then says nothing.
    #[inline(always)]
    pub fn read_action(
        &self,
        action: &[i64],
        guide: Option<&mut Guide>,
        view: View,
    ) -> Option<Decision> {
        if self.obs == ObsMode::Destinations {
            return self.walk(action, guide, view);
        }
        Some(action::read_action(&action[..action::action_sizes(self.talk).len()], view))
    }

    #[inline(never)]
    fn walk(&self, action: &[i64], guide: Option<&mut Guide>, view: View) -> Option<Decision> {
        let row = |_: &Walker| action[0] as usize;
        if let Some(walker) = guide.and_then(|guide| guide.walker.as_mut()) {
            return walker.step(view, row);
        }
        let mut walker = Walker::without_past(view, self.voice);
        walker.step(view, row).or_else(|| walker.step(view, |_| 0))
    }
}

impl Encoding<Game> for Modes {
    fn fields(&self, extent: Extent) -> Vec<Field> {
        let mask = Field::mask(self.action_sizes().iter().sum::<i64>() as usize);
        [vec![mask], (self.obs.observation().fields)(self, extent)].concat()
    }

    fn action_spec(&self) -> ActionSpec<Guide> {
        let entry = |id: PlayerId| match id.team() {
            Team::White if self.control[id.role() as usize] => 2,
            team => team as u8,
        };
        let walks = self.obs == ObsMode::Destinations;
        let guide = Guide {
            walker: walks.then(|| Box::new(Walker::new(self.voice))),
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
        let remedy = match (self.obs, self.voice) {
            (ObsMode::Destinations, Voice::Mute) => "Pass reports=True",
            (ObsMode::Destinations, Voice::Symbols { code: Code::Chosen, .. }) => {
                "Pass code='fixed'"
            }
            (ObsMode::Destinations, _) => return None,
            _ if self.talk => return None,
            _ => "Pass talk=True",
        };
        bot.talks().then(|| format!("its messages. {remedy}"))
    }

    /// A player that chooses what to say is advised to be silent.
    fn advise(&self, asked: Option<(&mut Bot, View)>, guide: Option<&Guide>, into: &mut [i64]) {
        let walker = guide.and_then(|guide| guide.walker.as_deref());
        let speaks = walker.is_some_and(|walker| walker.utterance.is_some());
        let decided = asked
            .filter(|(_, view)| !speaks && self.needs_action(*view, None))
            .map(|(bot, view)| (bot.decide_apart(view), view));
        if self.obs == ObsMode::Destinations {
            into[0] =
                decided.map_or(0, |(made, view)| destinations::row_of(made.action, view)) as i64;
        } else {
            action::write_action(decided.map_or(Action::Stop.into(), |(made, _)| made), into);
        }
    }
}
