//! Cells side by side, so that a few vector instructions ask a question of eight at once.

use std::array::from_fn;

use wide::i16x8;

use crate::core::clone_in_place;
use crate::games::cell::Cell;

const LANES: usize = 8;
const LANE_NUMBERS: i16x8 = i16x8::from_array([0, 1, 2, 3, 4, 5, 6, 7]);
/// Fills an empty place. It is further from every cell than any two cells are from each other.
pub(crate) const NOWHERE: Cell = Cell::new(2000, 0);
const OUT_OF_REACH: u32 = 1000;
/// A key is a distance above this many bits of an index, so that the least key is the nearest cell.
const INDEX_BITS: u32 = 20;

#[derive(Clone, Copy, Debug)]
struct Lanes {
    rows: i16x8,
    cols: i16x8,
}

impl Lanes {
    const EMPTY: Self = Self::splat(NOWHERE);

    #[inline(always)]
    const fn splat(cell: Cell) -> Self {
        Self { rows: i16x8::splat(cell.row), cols: i16x8::splat(cell.col) }
    }

    #[inline(always)]
    fn offsets(self, from: Cell) -> Self {
        let from = Self::splat(from);
        Self { rows: self.rows - from.rows, cols: self.cols - from.cols }
    }

    #[inline(always)]
    fn distances(self, from: Cell) -> i16x8 {
        let Self { rows, cols } = self.offsets(from);
        rows.max(cols).max(i16x8::ZERO) - rows.min(cols).min(i16x8::ZERO)
    }

    #[inline(always)]
    fn are_at(self, cell: Cell) -> i16x8 {
        self.rows.simd_eq(i16x8::splat(cell.row)) & self.cols.simd_eq(i16x8::splat(cell.col))
    }

    /// Distances above three bits for the lane, to be compared without a sign.
    #[inline(always)]
    fn keys(self, from: Cell, except: Cell) -> i16x8 {
        self.distances(from) << 3 | LANE_NUMBERS | self.are_at(except)
    }

    #[inline(always)]
    fn least_keys<const N: usize>(self, from: Cell, except: Cell) -> [u32; N] {
        let (mut keys, mut best) = (self.keys(from, except), [0; N]);
        for best in &mut best {
            let key = least(keys);
            keys |= keys.simd_eq(i16x8::splat(key as i16));
            *best = key.into();
        }
        best
    }
}

/// A cell, or `NOWHERE`, for each of a row of places. Most games need only the first eight.
#[derive(Debug)]
pub(super) struct CellList {
    first: Lanes,
    rest: Vec<Lanes>,
}

clone_in_place!(CellList { first, rest });

impl Default for CellList {
    fn default() -> Self {
        Self { first: Lanes::EMPTY, rest: Vec::new() }
    }
}

impl CellList {
    /// Leaves so many empty places.
    #[inline(always)]
    pub fn clear(&mut self, places: usize) {
        self.first = Lanes::EMPTY;
        self.rest.clear();
        self.rest.resize(places.saturating_sub(1) / LANES, Lanes::EMPTY);
    }

    #[inline(always)]
    pub fn set(&mut self, place: usize, cell: Cell) {
        let lanes = if place < LANES { &mut self.first } else { &mut self.rest[place / LANES - 1] };
        // Writing one lane alone would stall the next load of them all.
        let (chosen, new) =
            (LANE_NUMBERS.simd_eq(i16x8::splat((place % LANES) as i16)), Lanes::splat(cell));
        lanes.rows = chosen.select(new.rows, lanes.rows);
        lanes.cols = chosen.select(new.cols, lanes.cols);
    }

    /// Combines the answers for each eight places. `ask` also gets the number of the first.
    #[inline(always)]
    fn survey<T>(&self, ask: impl Fn(Lanes, u32) -> T, combine: impl Fn(T, T) -> T) -> T {
        let mut answer = ask(self.first, 0);
        let (mut rest, mut start) = (&self.rest[..], 0);
        while let [lanes, later @ ..] = rest {
            (rest, start) = (later, start + LANES as u32);
            answer = combine(answer, ask(*lanes, start));
        }
        answer
    }

    #[inline(always)]
    pub fn count_at(&self, cell: Cell) -> u32 {
        self.survey(|lanes, _| lanes.are_at(cell).to_bitmask().count_ones(), |a, b| a + b)
    }

    /// Rounded up to whole vectors.
    #[inline(always)]
    pub fn places(&self) -> usize {
        (1 + self.rest.len()) * LANES
    }

    /// The place of a cell that is there just once.
    #[inline(always)]
    pub fn place_of(&self, cell: Cell) -> usize {
        let find = |lanes: Lanes, start| match lanes.are_at(cell).to_bitmask() {
            0 => 0,
            found => start + found.trailing_zeros(),
        };
        self.survey(find, u32::max) as usize
    }

    #[inline(always)]
    pub fn least_distance(&self, from: Cell, except: Cell) -> u32 {
        self.survey(|lanes, _| least(lanes.keys(from, except)), u16::min) as u32 >> 3
    }

    /// From each of four cells to the nearest that is not in this place.
    #[inline(always)]
    pub fn least_distances(&self, from: [Cell; 4], except: usize) -> [u16; 4] {
        self.survey(
            #[inline(always)]
            |lanes, start| {
                let left_out = LANE_NUMBERS.simd_eq(i16x8::splat(except as i16 - start as i16));
                let mut distances = [0; 4];
                for (distance, cell) in distances.iter_mut().zip(from) {
                    *distance = least(lanes.distances(cell) | left_out);
                }
                distances
            },
            |a, b| from_fn(|index| a[index].min(b[index])),
        )
    }

    /// The places of the nearest cells, nearest first and then in order. Missing ones are `usize::MAX`.
    #[inline(always)]
    pub fn nearest<const N: usize>(&self, from: Cell, except: Cell) -> [usize; N] {
        if self.rest.is_empty() {
            return self.first.least_keys(from, except).map(|key| {
                std::hint::select_unpredictable(
                    key >> 3 < OUT_OF_REACH,
                    key as usize % LANES,
                    usize::MAX,
                )
            });
        }
        let widened = |key: u32, start: u32| key >> 3 << INDEX_BITS | (start + key % LANES as u32);
        let keys = self.survey(
            |lanes, start| lanes.least_keys(from, except).map(|key| widened(key, start)),
            merge,
        );
        keys.map(|key| {
            let place = key as usize % (1 << INDEX_BITS);
            std::hint::select_unpredictable(key >> INDEX_BITS < OUT_OF_REACH, place, usize::MAX)
        })
    }
}

/// Spelt so, it becomes one instruction where the processor has it.
#[inline(always)]
fn least(keys: i16x8) -> u16 {
    keys.to_array().into_iter().fold(u16::MAX, |least, key| least.min(key as u16))
}

/// The least of two sorted rows of keys.
#[inline(always)]
fn merge<const N: usize>(mut best: [u32; N], others: [u32; N]) -> [u32; N] {
    for key in others {
        keep_least(&mut best, key);
    }
    best
}

/// Puts a key in its place in a sorted row, and drops the greatest.
#[inline(always)]
pub(crate) fn keep_least<const N: usize>(best: &mut [u32; N], mut key: u32) {
    for best in best {
        (*best, key) = (key.min(*best), key.max(*best));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::core::chance::{Chance, Stream};

    #[test]
    fn it_answers_as_a_plain_list_does() {
        let mut chance = Chance::new(0, Stream::Rules);
        for (places, width) in (0..40).flat_map(|places| [(places, 3), (places, 511)]) {
            let mut draw = || Cell::new(chance.below(width) as i16, chance.below(width) as i16);
            let (from, except, mut cells) = (draw(), draw(), CellList::default());
            cells.clear(places);
            let mut list: Vec<_> =
                (0..places).filter(|place| place % 5 != 1).map(|place| (place, draw())).collect();
            list.iter().for_each(|&(place, cell)| cells.set(place, cell));
            for &(place, cell) in &list {
                let count = list.iter().filter(|other| other.1 == cell).count();
                assert_eq!(cells.count_at(cell) as usize, count);
                assert!(count > 1 || cells.place_of(cell) == place);
            }
            list.retain(|&(_, cell)| cell != except);
            list.sort_by_key(|&(_, cell)| from.distance(cell));
            let nearest = from_fn(|rank| list.get(rank).map_or(usize::MAX, |entry| entry.0));
            assert_eq!(cells.nearest::<4>(from, except), nearest);
        }
    }
}
