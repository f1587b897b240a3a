//! Who decides for each player of one game.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::agents::ExternalState;
use super::occupant::Occupant;
use crate::batch::{Config, Environment, Player};
use crate::core::clone_in_place;
use crate::core::error::{Result, ensure};
use crate::core::processor::prefetch;
use crate::core::rng::{Rng, Stream};

#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub(super) struct Seat<E: Environment> {
    pub occupant: Occupant<E>,
    /// The index of the seat's entry in the lineup.
    entry: u16,
    /// How often a policy has decided for this seat in this game.
    pub decisions: u32,
    /// Where its policy's answer for the next round begins, among the answers to the whole batch.
    #[serde(skip)]
    pub answer: Option<u32>,
}

clone_in_place!(Seat<E: Environment> { occupant, entry, decisions, answer });

impl<E: Environment> Seat<E> {
    /// The player that was drawn for this seat, which must be the seat of `player`.
    #[inline(always)]
    pub fn chosen<'a>(
        &self,
        config: &'a Config<E>,
        drawn: &[u32],
        player: usize,
    ) -> (&'a Player<E>, E::MemberOption) {
        let entry = usize::from(self.entry);
        config.recipe.lineup[entry].choices()[drawn[entry] as usize].member(player)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Seats<E: Environment> {
    /// A seat for each player.
    pub(super) seats: Vec<Seat<E>>,
    /// The RNG that replaces illegal actions and scrambles messages.
    pub(super) substitute: Rng,
    pub(super) last_learner: Option<u8>,
    is_swapped: bool,
    /// A bit for each of the first players that is a learner, so that its seat need not be fetched.
    learners: u32,
    /// As `learners`, for those that have no assistant.
    plain_learners: u32,
    /// For each entry of the lineup, the index of its choice.
    pub(super) drawn: Vec<u32>,
    #[serde(skip)]
    pub(in crate::batch) external_state: Option<Box<ExternalState<E>>>,
}

clone_in_place!(Seats<E: Environment> { seats, substitute, last_learner, is_swapped, learners, plain_learners, drawn, external_state });

impl<E: Environment> Seats<E> {
    pub(in crate::batch) fn new() -> Self {
        let substitute = Rng::new(0, Stream::Substitute);
        Self {
            seats: Vec::new(),
            substitute,
            last_learner: None,
            is_swapped: false,
            learners: 0,
            plain_learners: 0,
            drawn: Vec::new(),
            external_state: None,
        }
    }

    pub(in crate::batch) fn reserve(&mut self, players: usize) {
        self.seats.reserve_exact(players);
    }

    #[inline(always)]
    pub fn is_learner(&self, player: usize) -> bool {
        match self.learners.checked_shr(player as u32) {
            Some(bits) => bits & 1 == 1,
            None => matches!(self.seats[player].occupant, Occupant::Learner(_)),
        }
    }

    #[inline(always)]
    pub(super) fn is_plain_learner(&self, player: usize) -> bool {
        self.plain_learners.unbounded_shr(player as u32) & 1 == 1
    }

    /// Maps an agent to its side, and a player to the one whose lineup entry it has. The mapping is its
    /// own inverse.
    #[inline(always)]
    pub fn facing(&self, index: usize) -> usize {
        index ^ usize::from(E::TEAMS && self.is_swapped)
    }

    /// The assistant of a player that a learner or a policy controls.
    #[inline(always)]
    pub fn assistant(&self, player: usize) -> Option<&E::Assistant> {
        self.seats[player].occupant.assistant()
    }

    #[inline(always)]
    pub fn assistant_mut(&mut self, player: usize) -> Option<&mut E::Assistant> {
        self.seats[player].occupant.assistant_mut()
    }

    /// Those of these players that are bots.
    pub(in crate::batch) fn bots(
        &mut self,
        players: Range<usize>,
    ) -> impl Iterator<Item = (usize, &mut E::Bot)> {
        let seats = players.clone().zip(&mut self.seats[players]);
        seats.filter_map(|(player, seat)| match &mut seat.occupant {
            Occupant::Bot(bot) => Some((player, bot)),
            _ => None,
        })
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
    pub(in crate::batch) fn draw(&mut self, config: &Config<E>, seed: u64) -> usize {
        let lineup = config.recipe.lineup.iter().enumerate();
        self.is_swapped = *config.recipe.swapped.draw(seed, Stream::SideChoice);
        self.drawn.clear();
        self.drawn.extend(
            lineup.map(|(entry, choices)| choices.index(seed, Stream::PlayerChoice(entry)) as u32),
        );
        Self::filled(&self.drawn, config).count()
    }

    /// Draws a lineup for a game that has been dealt. Entries are emptied or filled, last first, to
    /// match its number of sides.
    pub(in crate::batch) fn draw_for(
        &mut self,
        config: &Config<E>,
        game: &E,
        seed: u64,
    ) -> Result<()> {
        let mut filled = self.draw(config, seed);
        let (lineup, most) = (&config.recipe.lineup, config.sample.sides());
        let spare =
            lineup.iter().filter(|entry| !entry.choices().iter().all(Player::is_empty)).count()
                - most;
        let wanted = game.sides() + spare;
        for (entry, choices) in lineup.iter().enumerate().rev() {
            let is_empty = choices.choices()[self.drawn[entry] as usize].is_empty();
            let mut rng = Rng::new(seed, Stream::PlayerChoice(entry));
            if filled != wanted
                && is_empty == (filled < wanted)
                && let Some(choice) =
                    choices.index_among(&mut rng, |other| other.is_empty() != is_empty)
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

    /// Seats the lineup that was drawn. Those who are displaced wait in `spares`, so that their memory
    /// can be used again.
    pub(in crate::batch) fn fill(
        &mut self,
        config: &Config<E>,
        players: usize,
        spares: &mut Vec<Occupant<E>>,
    ) {
        spares.extend(self.seats.drain(..).map(|seat| seat.occupant).filter(Occupant::has_memory));
        let filled: arrayvec::ArrayVec<_, 256> =
            Self::filled(&self.drawn, config).take(256).collect();
        (self.learners, self.plain_learners) = (0, 0);
        for player in 0..players {
            let (entry, chosen) =
                filled[usize::from(config.actions.lineup_entries[self.facing(player)])];
            let assistant = config.actions.assistant.as_ref();
            let occupant = Occupant::new(chosen.member(player).0, assistant, spares);
            let bit = |is_set: bool| u32::from(is_set).unbounded_shl(player as u32);
            self.learners |= bit(matches!(occupant, Occupant::Learner(_)));
            self.plain_learners |= bit(matches!(occupant, Occupant::Learner(None)));
            self.seats.push(Seat { occupant, entry: entry as u16, decisions: 0, answer: None });
        }
    }

    #[inline]
    pub(in crate::batch) fn start(&mut self, seed: u64) {
        (self.substitute, self.last_learner) = (Rng::new(seed, Stream::Substitute), None);
        self.external_state = None;
        for (player, seat) in self.seats.iter_mut().enumerate() {
            (seat.decisions, seat.answer) = (0, None);
            seat.occupant.start(seed, player);
        }
    }

    /// The agent or policy that decides for this player, unless its side has forfeited.
    #[inline(always)]
    pub(super) fn external<'a>(
        &self,
        config: &'a Config<E>,
        player: usize,
    ) -> Option<&'a Player<E>> {
        let seat = &self.seats[player];
        let is_asked = matches!(seat.occupant, Occupant::External(_))
            && !self
                .external_state
                .as_ref()
                .is_some_and(|so_far| so_far.has_forfeited(config.side_of(player)));
        is_asked.then(|| seat.chosen(config, &self.drawn, player).0)
    }

    /// Prefetches the first seats, except those of plain learners.
    #[inline(always)]
    pub fn prefetch(&self) {
        if let Some(seats @ [_, ..]) =
            self.seats.get(self.plain_learners.trailing_ones() as usize..)
        {
            prefetch(seats.as_ptr(), 4 * 64);
        }
    }

    /// Refuses saved seats that this configuration could not have dealt for the game.
    pub(in crate::batch) fn check(&self, config: &Config<E>, game: &E) -> Result<()> {
        let (lineup, players) = (&config.recipe.lineup, game.extent().players);
        let is_choice =
            |(entry, &choice): (&crate::OneOf<_>, &u32)| (choice as usize) < entry.choices().len();
        let fits = self.drawn.len() == lineup.len()
            && lineup.iter().zip(&self.drawn).all(is_choice)
            && config.recipe.swapped.choices().contains(&self.is_swapped)
            && (0..players).all(|player| {
                usize::from(config.actions.lineup_entries[player])
                    < Self::filled(&self.drawn, config).count()
            })
            && self.last_learner().is_none_or(|player| player < players)
            && {
                let mut dealt =
                    Self { drawn: self.drawn.clone(), is_swapped: self.is_swapped, ..Self::new() };
                dealt.fill(config, players, &mut Vec::new());
                let is_like = |(dealt, saved): (&Seat<E>, &Seat<E>)| {
                    dealt.entry == saved.entry && dealt.occupant.is_like(&saved.occupant)
                };
                self.seats.len() == players
                    && dealt.seats.iter().zip(&self.seats).all(is_like)
                    && (dealt.learners, dealt.plain_learners)
                        == (self.learners, self.plain_learners)
            };
        ensure!(fits, "the saved game has other players");
        Ok(())
    }
}
