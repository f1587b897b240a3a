//! Who decides for each player of one game.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::policies::MOST_PARTS;
use super::{Config, Encoding, Episode, Player, Policy, prefetch_all};
use crate::BuiltIn;
use crate::core::chance::{Chance, Stream};
use crate::core::clone_in_place;
use crate::core::error::{Result, ensure, invalid};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Kind {
    Learner,
    Bot,
    /// A guest or a policy.
    Outsider,
}

#[derive(Serialize, Deserialize)]
struct Seat<B> {
    kind: Kind,
    /// In the lineup.
    entry: u16,
    /// How often a policy has decided for it in this game.
    decisions: u32,
    /// The player itself, or the assistant of a learner or a policy.
    bot: Option<B>,
}

clone_in_place!(Seat<B: Clone> { kind, entry, decisions, bot });

#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Seats<E: Episode> {
    /// By player.
    seats: Vec<Seat<E::Bot>>,
    /// Stands in for illegal actions.
    substitute: Chance,
    last_learner: Option<u8>,
    /// A bit for each of the first players that is a learner with no assistant, whose seat need not be read.
    plain_learners: u32,
    /// For each entry of the lineup, the index of its choice.
    drawn: Vec<u32>,
}

clone_in_place!(Seats<E: Episode> { seats, substitute, last_learner, plain_learners, drawn });

impl<E: Episode> Seats<E> {
    pub(super) fn new() -> Self {
        let substitute = Chance::new(0, Stream::Substitute);
        Self {
            seats: Vec::new(),
            substitute,
            last_learner: None,
            plain_learners: 0,
            drawn: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn is_learner(&self, player: usize) -> bool {
        self.is_plain_learner(player) || self.seats[player].kind == Kind::Learner
    }

    #[inline(always)]
    fn is_plain_learner(&self, player: usize) -> bool {
        self.plain_learners.unbounded_shr(player as u32) & 1 == 1
    }

    /// Those of these players that are bots.
    pub(super) fn bots(
        &mut self,
        players: Range<usize>,
    ) -> impl Iterator<Item = (usize, &mut E::Bot)> {
        let seats = players
            .clone()
            .zip(&mut self.seats[players])
            .filter(|(_, seat)| seat.kind == Kind::Bot);
        seats.filter_map(|(player, seat)| Some((player, seat.bot.as_mut()?)))
    }

    /// The player that a learner last acted for.
    #[inline(always)]
    pub fn last_learner(&self) -> Option<usize> {
        self.last_learner.map(usize::from)
    }

    /// For each entry of the lineup, the index of its choice.
    pub fn drawn(&self) -> &[u32] {
        &self.drawn
    }

    fn filled<'a>(
        drawn: &'a [u32],
        config: &'a Config<E>,
    ) -> impl Iterator<Item = (usize, &'a Player<E>)> {
        let chosen = config
            .recipe
            .lineup
            .iter()
            .zip(drawn)
            .map(|(entry, &choice)| &entry.choices()[choice as usize]);
        chosen.enumerate().filter(|(_, player)| !player.is_empty())
    }

    /// Draws the lineup, and returns how many of its entries are filled.
    pub(super) fn draw(&mut self, config: &Config<E>, seed: u64) -> usize {
        let lineup = config.recipe.lineup.iter().enumerate();
        self.drawn.clear();
        self.drawn.extend(
            lineup.map(|(entry, choices)| choices.index(seed, Stream::PlayerChoice(entry)) as u32),
        );
        Self::filled(&self.drawn, config).count()
    }

    /// Draws a lineup for a game that has been dealt. Entries are emptied or filled, last first, to suit it.
    pub(super) fn draw_for(&mut self, config: &Config<E>, game: &E, seed: u64) -> Result<()> {
        let mut filled = self.draw(config, seed);
        let (lineup, most) = (&config.recipe.lineup, config.sample.sides());
        let spare =
            lineup.iter().filter(|entry| !entry.choices().iter().all(Player::is_empty)).count()
                - most;
        let wanted = game.sides() + spare;
        for (entry, choices) in lineup.iter().enumerate().rev() {
            let is_empty = choices.choices()[self.drawn[entry] as usize].is_empty();
            let mut chance = Chance::new(seed, Stream::PlayerChoice(entry));
            if filled != wanted
                && is_empty == (filled < wanted)
                && let Some(choice) =
                    choices.index_among(&mut chance, |other| other.is_empty() != is_empty)
            {
                self.drawn[entry] = choice as u32;
                filled = if is_empty { filled + 1 } else { filled - 1 };
            }
        }
        ensure!(
            filled == wanted,
            "it has {} players, and the seats here are for {}",
            game.sides(),
            filled - spare
        );
        Ok(())
    }

    /// Seats the lineup that was drawn. Bots that are displaced wait in `spares`, so that their memory
    /// can be used again.
    pub(super) fn fill(&mut self, config: &Config<E>, players: usize, spares: &mut Vec<E::Bot>) {
        spares.extend(self.seats.drain(..).filter_map(|seat| seat.bot));
        let filled: arrayvec::ArrayVec<_, 256> =
            Self::filled(&self.drawn, config).take(256).collect();
        self.plain_learners = 0;
        for player in 0..players {
            let (entry, chosen) = filled[E::entry_of(&config.recipe.encoding, player)];
            let (kind, model) = match chosen {
                Player::Bot(bot) => (Kind::Bot, Some(bot)),
                Player::Learner => (Kind::Learner, config.recipe.encoding.assistant()),
                Player::Policy(policy) => (Kind::Outsider, policy.encoding.assistant()),
                Player::Guest(_) | Player::Empty => (Kind::Outsider, None),
            };
            let bot = model.map(|model| {
                match spares.iter().position(|spare| spare.name() == model.name()) {
                    Some(index) => {
                        let mut spare = spares.swap_remove(index);
                        spare.clone_from(model);
                        spare
                    }
                    None => model.clone(),
                }
            });
            self.plain_learners |=
                u32::from(kind == Kind::Learner && bot.is_none()).unbounded_shl(player as u32);
            self.seats.push(Seat { kind, entry: entry as u16, decisions: 0, bot });
        }
    }

    #[inline]
    pub(super) fn start(&mut self, seed: u64) {
        (self.substitute, self.last_learner) = (Chance::new(seed, Stream::Substitute), None);
        for (player, seat) in self.seats.iter_mut().enumerate() {
            seat.decisions = 0;
            if let Some(bot) = &mut seat.bot {
                bot.start(seed, player);
            }
        }
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, players: Range<usize>) {
        let first = players.start
            + self.plain_learners.unbounded_shr(players.start as u32).trailing_ones() as usize;
        if let Some(seats @ [_, ..]) = self.seats.get(first..players.end) {
            prefetch_all(seats, 12);
        }
    }

    #[inline(always)]
    fn outsider<'a>(&self, config: &'a Config<E>, player: usize) -> &'a Player<E> {
        let entry = usize::from(self.seats[player].entry);
        &config.recipe.lineup[entry].choices()[self.drawn[entry] as usize]
    }

    #[inline(always)]
    pub(super) fn policy<'a>(&self, config: &'a Config<E>, player: usize) -> Option<&'a Policy<E>> {
        match (self.seats[player].kind == Kind::Outsider).then(|| self.outsider(config, player)) {
            Some(Player::Policy(policy)) => Some(policy),
            _ => None,
        }
    }

    pub(super) fn decisions(&self, player: usize) -> u32 {
        self.seats[player].decisions
    }

    /// Refuses saved seats that this configuration could not have dealt for the game.
    pub(super) fn check(&self, config: &Config<E>, game: &E) -> Result<()> {
        let (lineup, players) = (&config.recipe.lineup, game.extent().players);
        let is_choice =
            |(entry, &choice): (&crate::OneOf<_>, &u32)| (choice as usize) < entry.choices().len();
        let fits = self.drawn.len() == lineup.len()
            && lineup.iter().zip(&self.drawn).all(is_choice)
            && (0..players).all(|player| {
                E::entry_of(&config.recipe.encoding, player)
                    < Self::filled(&self.drawn, config).count()
            })
            && self.last_learner().is_none_or(|player| player < players)
            && {
                let mut dealt = Self { drawn: self.drawn.clone(), ..Self::new() };
                dealt.fill(config, players, &mut Vec::new());
                let outline = |seat: &Seat<E::Bot>| {
                    (seat.kind, seat.entry, seat.bot.as_ref().map(BuiltIn::name))
                };
                dealt.seats.iter().map(outline).eq(self.seats.iter().map(outline))
                    && dealt.plain_learners == self.plain_learners
            };
        ensure!(fits, "the saved game has other players");
        Ok(())
    }
}

/// Tells a guest's games apart.
#[derive(Clone, Copy)]
pub struct Place {
    /// The index in the batch.
    pub game: usize,
    /// How many games have been dealt there.
    pub deal: u32,
}

/// Where a player's next decision comes from.
pub enum Decider<'a, E: Episode> {
    Bot(&'a mut E::Bot),
    /// A learner's or a policy's. It lies in the action space, and other numbers may follow it.
    Action {
        action: &'a [i64],
        encoding: &'a E::Encoding,
        assistant: Option<&'a mut E::Bot>,
        substitute: &'a mut Chance,
    },
    Guest(&'a E::Guest, Place),
}

/// Everybody who decides in one round of one game.
pub struct Round<'a, E: Episode> {
    pub(super) config: &'a Config<E>,
    pub(super) seats: &'a mut Seats<E>,
    /// The learners', side by side.
    pub(super) actions: &'a [i64],
    /// The policies', by player.
    pub(super) answers: &'a [[i64; MOST_PARTS]],
    pub(super) place: Place,
}

impl<E: Episode> Round<'_, E> {
    /// `agent` is the learner that plays it, if one does.
    #[inline(always)]
    pub fn decider(&mut self, player: usize, agent: usize) -> Result<Decider<'_, E>> {
        let is_plain = self.seats.is_plain_learner(player);
        let (action, encoding) = match if is_plain {
            Kind::Learner
        } else {
            self.seats.seats[player].kind
        } {
            Kind::Bot => {
                let bot = self.seats.seats[player].bot.as_mut();
                return bot.map(Decider::Bot).ok_or_else(|| nobody(player));
            }
            Kind::Learner => {
                self.seats.last_learner = Some(player as u8);
                let encoding = &self.config.recipe.encoding;
                (
                    self.actions.get(agent * encoding.action_sizes().len()..).unwrap_or_default(),
                    encoding,
                )
            }
            Kind::Outsider => match self.seats.outsider(self.config, player) {
                Player::Guest(guest) => return Ok(Decider::Guest(&**guest, self.place)),
                Player::Policy(policy) => {
                    let decisions = &mut self.seats.seats[player].decisions;
                    *decisions = decisions.saturating_add(self.answers[player][0].ge(&0).into());
                    (&self.answers[player][..], &policy.encoding)
                }
                _ => return Err(nobody(player)),
            },
        };
        let Seats { seats, substitute, .. } = &mut *self.seats;
        let assistant = if is_plain { None } else { seats[player].bot.as_mut() };
        Ok(Decider::Action { action, encoding, assistant, substitute })
    }
}

#[cold]
fn nobody(player: usize) -> crate::Error {
    invalid!("nobody plays seat {player}")
}
