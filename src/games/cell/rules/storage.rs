//! The two ways to store a position. The rules are written once, over either.

use std::fmt::Debug;

use super::cell_list::{CellLanes, CellList, LANES, Lanes, SquareLanes};
use super::pieces::Player;
use super::position::Position;
use super::replay::Tape;
use super::sacks::{NarrowSack, StoredSack, WideSack};
use super::{Game, MOST_PLAYERS, Settings};
use crate::games::cell::{Cell, Direction, Map, Place, Square};

pub(super) trait Storage: Debug + Sized + 'static {
    type Place: Place;
    type Sack: StoredSack;
    type Players: Array<Player<Self::Sack, Self::Place>>;
    type Lanes: Lanes<Place = Self::Place>;
    /// Holds the places of the players, or of the leprechauns, after the first eight.
    type MoreLanes: Array<Self::Lanes>;
    /// A bit for each square, or nothing where one comparison finds any leprechaun.
    type SquareBits: Array<u64>;
    /// A bit for each seat.
    type SeatBits: Copy + Debug + Default + AsRef<[u32]> + AsMut<[u32]>;
    type Moves: AsMut<[Option<Direction>]>;
    const NO_MOVES: Self::Moves;

    /// The position of a game that uses this storage.
    fn position(game: &Game) -> &Position<Self>;

    /// As `position`, but mutable, and with the other parts that the rules need.
    fn parts(game: &mut Game) -> (&mut Position<Self>, &Map, Option<&mut Tape>);
}

pub(super) type Places<S> = CellList<<S as Storage>::Lanes, <S as Storage>::MoreLanes>;

/// The storage of a usual game: one small record with no pointer.
#[derive(Clone, Copy, Debug)]
pub struct Flat;

impl Storage for Flat {
    type Place = Square;
    type Sack = NarrowSack;
    type Players = [Player<NarrowSack, Square>; LANES];
    type Lanes = SquareLanes;
    type MoreLanes = [SquareLanes; 0];
    type SquareBits = [u64; 0];
    type SeatBits = [u32; 1];
    type Moves = [Option<Direction>; LANES];
    const NO_MOVES: Self::Moves = [None; _];

    #[inline(always)]
    fn position(game: &Game) -> &Position<Self> {
        &game.flat
    }

    #[inline(always)]
    fn parts(game: &mut Game) -> (&mut Position<Self>, &Map, Option<&mut Tape>) {
        (&mut game.flat, &game.map, game.tape.as_deref_mut())
    }
}

impl Flat {
    /// Whether the record has room for such a game, up to a sack that just wins.
    #[inline(always)]
    pub(super) fn fits(map: &Map, settings: Settings, players: usize) -> bool {
        Square::suits(map)
            && players <= LANES
            && settings.leprechauns() <= LANES
            && 6 * settings.goal() <= NarrowSack::MOST_MARBLES
    }
}

/// The storage of any game, in lists on the heap.
#[derive(Clone, Copy, Debug)]
pub struct Wide;

impl Storage for Wide {
    type Place = Cell;
    type Sack = WideSack;
    type Players = Vec<Player<WideSack, Cell>>;
    type Lanes = CellLanes;
    type MoreLanes = Vec<CellLanes>;
    type SquareBits = Vec<u64>;
    type SeatBits = [u32; MOST_PLAYERS / 32];
    type Moves = [Option<Direction>; MOST_PLAYERS];
    const NO_MOVES: Self::Moves = [None; _];

    #[inline(always)]
    fn position(game: &Game) -> &Position<Self> {
        game.wide.as_deref().expect("a wide game has a wide position")
    }

    #[inline(always)]
    fn parts(game: &mut Game) -> (&mut Position<Self>, &Map, Option<&mut Tape>) {
        (game.wide.get_or_insert_default(), &game.map, game.tape.as_deref_mut())
    }
}

/// What a piece of code knows of a game's storage. Code that takes one of these is compiled for it, so
/// with `Flat` or `Wide` it never asks, and with `Either` it asks each time.
pub trait Access: Copy + 'static {
    fn is_flat(game: &Game) -> bool;
}

#[derive(Clone, Copy)]
pub struct Either;

impl Access for Either {
    #[inline(always)]
    fn is_flat(game: &Game) -> bool {
        game.is_flat
    }
}

impl Access for Flat {
    #[inline(always)]
    fn is_flat(game: &Game) -> bool {
        debug_assert!(game.is_flat);
        true
    }
}

impl Access for Wide {
    #[inline(always)]
    fn is_flat(game: &Game) -> bool {
        debug_assert!(!game.is_flat);
        false
    }
}

/// Evaluates an expression that is written once and compiled for each storage. It gets the game's
/// position, or with `mut` all that `Storage::parts` gives.
macro_rules! with_position {
    ($access:ty, $game:expr, mut $parts:pat => $body:expr) => {
        $crate::games::cell::rules::storage::with_position!($access, $game, parts, $parts => $body)
    };
    ($access:ty, $game:expr, $position:ident => $body:expr) => {
        $crate::games::cell::rules::storage::with_position!($access, $game, position, $position => $body)
    };
    ($access:ty, $game:expr, $get:ident, $found:pat => $body:expr) => {{
        use $crate::games::cell::rules::storage as storage;
        if <$access as storage::Access>::is_flat($game) {
            let $found = <storage::Flat as storage::Storage>::$get($game);
            $body
        } else {
            let $found = <storage::Wide as storage::Storage>::$get($game);
            $body
        }
    }};
}

pub(super) use with_position;

/// An array of a fixed length, or a `Vec`.
pub(super) trait Array<T>: Clone + Debug + AsRef<[T]> + AsMut<[T]> {
    /// Fills an array with `value`. A `Vec` starts empty instead.
    fn filled_with(value: T) -> Self;

    /// Sets the first `len` entries. A `Vec` takes that length, and an array keeps its own.
    fn refill(&mut self, len: usize, value: T);
}

impl<T: Copy + Debug, const N: usize> Array<T> for [T; N] {
    fn filled_with(value: T) -> Self {
        [value; N]
    }

    #[inline(always)]
    fn refill(&mut self, len: usize, value: T) {
        self[..len.min(N)].fill(value);
    }
}

impl<T: Copy + Debug> Array<T> for Vec<T> {
    fn filled_with(_: T) -> Self {
        Self::new()
    }

    fn refill(&mut self, len: usize, value: T) {
        self.clear();
        self.resize(len, value);
    }
}

/// A set of seats. It iterates in their order.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct SeatSet<Bits>(Bits);

impl<Bits: AsRef<[u32]> + AsMut<[u32]>> SeatSet<Bits> {
    /// Inserts the seat if the condition holds, without a branch, which would often be mispredicted.
    #[inline(always)]
    pub fn insert_if(&mut self, seat: usize, condition: bool) {
        let words = self.0.as_mut();
        words[seat / 32 % words.len()] |= u32::from(condition) << (seat % 32);
    }

    #[inline(always)]
    pub fn remove(&mut self, seat: usize) {
        let words = self.0.as_mut();
        words[seat / 32 % words.len()] &= !(1 << (seat % 32));
    }

    #[inline(always)]
    pub fn without(mut self, others: Self) -> Self {
        self.0.as_mut().iter_mut().zip(others.0.as_ref()).for_each(|(word, other)| *word &= !other);
        self
    }

    #[inline(always)]
    pub fn len(&self) -> u32 {
        self.0.as_ref().iter().map(|word| word.count_ones()).sum()
    }

    #[inline(always)]
    pub fn contains(&self, seat: usize) -> bool {
        let words = self.0.as_ref();
        words[seat / 32 % words.len()] >> (seat % 32) & 1 == 1
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.as_ref().iter().fold(0, |any, word| any | word) == 0
    }
}

impl<Bits: AsRef<[u32]> + AsMut<[u32]>> Iterator for SeatSet<Bits> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let (index, word) = self.0.as_mut().iter_mut().enumerate().find(|(_, word)| **word != 0)?;
        let seat = 32 * index + word.trailing_zeros() as usize;
        *word &= *word - 1;
        Some(seat)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::games::cell::{Bot, Phase};
    use crate::{Board, BuiltIn, Rules};

    /// Plays half a turn, and returns all that can be known of the game then.
    fn advance(game: &mut Game, bots: &mut [Bot]) -> (Vec<u8>, String, Vec<usize>) {
        match game.phase() {
            Phase::Move => game.make_moves(|view| Ok(bots[view.player()].choose_move(view))),
            _ => game.make_trades(|view, rates| Ok(bots[view.player()].choose_trade(view, rates))),
        }
        .unwrap();
        let mut events = Vec::new();
        game.events(|event| events.push(event));
        (game.to_bytes().unwrap(), format!("{events:?}"), game.ranks())
    }

    #[test]
    fn a_game_goes_on_alike_whenever_it_is_widened() {
        let names = ["greedy", "planner", "random", "spoiler", "learned", "gambler", "champion"];
        for seed in 0..48 {
            let map = Map::load(["pond", "meadow", "steppe"][seed % 3]).unwrap();
            let settings = Settings::new([3, 20, 100][seed / 3 % 3], seed as i64 % 9, 40).unwrap();
            let seats = names.iter().cycle().skip(seed).take(1 + seed % LANES);
            let mut bots: Vec<_> = seats.map(|name| Bot::parse(name).unwrap()).collect();
            let mut flat = Game::new(map, settings, bots.len(), seed as u64).unwrap();
            let (mut wide, mut twins) = (flat.clone(), bots.clone());
            assert!(flat.is_flat());
            for step in 0.. {
                if flat.phase() == Phase::Over {
                    break;
                }
                if step == seed % 7 {
                    wide.widen();
                }
                assert_eq!(advance(&mut flat, &mut bots), advance(&mut wide, &mut twins), "{seed}");
            }
        }
    }
}
