//! Cells side by side, so that a few vector instructions ask a question of eight at once.

use std::fmt::Debug;

use wide::{i16x8, i32x8, u16x8};

use super::storage::Array;
use crate::core::processor::look_up_bytes;
use crate::games::cell::{Cell, NOWHERE, Place, Square};

pub(super) const LANES: usize = 8;
/// No two cells of a map are as far apart, and every cell is further from `NOWHERE`.
pub(super) const OUT_OF_REACH: i16 = 1000;

/// Eight places, one in each lane of a vector.
pub(super) trait Lanes: Copy + Debug {
    type Place: Place;
    const EMPTY: Self;

    fn get(&self, lane: usize) -> Self::Place;

    fn set(&mut self, lane: usize, place: Self::Place);

    /// All ones in the lanes that hold `place`.
    fn are_at(self, place: Self::Place) -> i16x8;

    /// The rows and the columns from a place to each.
    fn offsets(self, from: Self::Place) -> (i16x8, i16x8);

    #[inline(always)]
    fn distances(self, from: Self::Place) -> i16x8 {
        let (rows, cols) = self.offsets(from);
        rows.max(cols).max(i16x8::ZERO) - rows.min(cols).min(i16x8::ZERO)
    }

    /// Sort keys: each distance above three bits for its lane, so that the least key is the nearest
    /// place.
    #[inline(always)]
    fn keys(self, from: Self::Place, except: Self::Place) -> i16x8 {
        const LANE_NUMBERS: i16x8 = i16x8::from_array([0, 1, 2, 3, 4, 5, 6, 7]);
        self.distances(from) << 3 | LANE_NUMBERS | self.are_at(except) & i16x8::splat(i16::MAX & !7)
    }

    /// The places in the lanes that these keys name.
    fn reordered(self, keys: i16x8) -> Self;
}

#[derive(Clone, Copy, Debug)]
pub(super) struct CellLanes {
    rows: i16x8,
    cols: i16x8,
}

impl Lanes for CellLanes {
    type Place = Cell;
    const EMPTY: Self = Self { rows: i16x8::splat(NOWHERE.row), cols: i16x8::splat(NOWHERE.col) };

    #[inline(always)]
    fn get(&self, lane: usize) -> Cell {
        Cell::new(self.rows.as_array()[lane], self.cols.as_array()[lane])
    }

    #[inline(always)]
    fn set(&mut self, lane: usize, cell: Cell) {
        (self.rows.as_mut_array()[lane], self.cols.as_mut_array()[lane]) = (cell.row, cell.col);
    }

    #[inline(always)]
    fn are_at(self, cell: Cell) -> i16x8 {
        self.rows.simd_eq(i16x8::splat(cell.row)) & self.cols.simd_eq(i16x8::splat(cell.col))
    }

    #[inline(always)]
    fn offsets(self, from: Cell) -> (i16x8, i16x8) {
        (self.rows - i16x8::splat(from.row), self.cols - i16x8::splat(from.col))
    }

    #[inline(always)]
    fn reordered(self, keys: i16x8) -> Self {
        Self { rows: reordered(self.rows, keys), cols: reordered(self.cols, keys) }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct SquareLanes(u16x8);

impl Lanes for SquareLanes {
    type Place = Square;
    const EMPTY: Self = Self(u16x8::splat(Square::NOWHERE.0));

    #[inline(always)]
    fn get(&self, lane: usize) -> Square {
        Square(self.0.as_array()[lane])
    }

    #[inline(always)]
    fn set(&mut self, lane: usize, square: Square) {
        self.0.as_mut_array()[lane] = square.0;
    }

    #[inline(always)]
    fn are_at(self, square: Square) -> i16x8 {
        bytemuck::cast(self.0.simd_eq(u16x8::splat(square.0)))
    }

    #[inline(always)]
    fn offsets(self, from: Square) -> (i16x8, i16x8) {
        let (from, cols) = (u16x8::splat(from.0), u16x8::splat(Square::PITCH as u16 - 1));
        let rows = (self.0 >> Square::COL_BITS) - (from >> Square::COL_BITS);
        (bytemuck::cast(rows), bytemuck::cast((self.0 & cols) - (from & cols)))
    }

    #[inline(always)]
    fn reordered(self, keys: i16x8) -> Self {
        Self(bytemuck::cast(reordered(bytemuck::cast(self.0), keys)))
    }
}

/// A list of places, with `NOWHERE` for each that is empty. `Rest` holds those after the first eight.
#[derive(Debug)]
pub(super) struct CellList<L, Rest> {
    first: L,
    rest: Rest,
}

impl<L: Lanes, Rest: Array<L>> Clone for CellList<L, Rest> {
    fn clone(&self) -> Self {
        Self { first: self.first, rest: self.rest.clone() }
    }

    fn clone_from(&mut self, source: &Self) {
        self.first = source.first;
        self.rest.clone_from(&source.rest);
    }
}

impl<L: Lanes, Rest: Array<L>> CellList<L, Rest> {
    pub fn new() -> Self {
        Self { first: L::EMPTY, rest: Rest::filled_with(L::EMPTY) }
    }

    /// Resets the list to `len` empty places.
    #[inline(always)]
    pub fn clear(&mut self, len: usize) {
        self.first = L::EMPTY;
        self.rest.refill(len.saturating_sub(1) / LANES, L::EMPTY);
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> L::Place {
        let later = self.rest.as_ref().get((index / LANES).wrapping_sub(1));
        later.unwrap_or(&self.first).get(index % LANES)
    }

    #[inline(always)]
    pub fn set(&mut self, index: usize, place: L::Place) {
        let later = self.rest.as_mut().get_mut((index / LANES).wrapping_sub(1));
        later.unwrap_or(&mut self.first).set(index % LANES, place);
    }

    /// Combines the answers for each eight places. `ask` also gets the index of the first.
    #[inline(always)]
    fn fold<T>(&self, ask: impl Fn(L, u32) -> T, combine: impl Fn(T, T) -> T) -> T {
        let mut answer = ask(self.first, 0);
        let (mut rest, mut start) = (self.rest.as_ref(), 0);
        while let [lanes, later @ ..] = rest {
            (rest, start) = (later, start + LANES as u32);
            answer = combine(answer, ask(*lanes, start));
        }
        answer
    }

    #[inline(always)]
    pub fn count_at(&self, place: L::Place) -> u32 {
        self.fold(|lanes, _| byte_mask(lanes.are_at(place)).count_ones(), |a, b| a + b) / 2
    }

    #[inline(always)]
    pub fn contains(&self, place: L::Place) -> bool {
        byte_mask(self.fold(|lanes, _| lanes.are_at(place), |a, b| a | b)) != 0
    }

    /// The index of a place that occurs exactly once in the list.
    #[inline(always)]
    pub fn index_of(&self, place: L::Place) -> usize {
        let find = |lanes: L, start| match byte_mask(lanes.are_at(place)) {
            0 => 0,
            found => start + found.trailing_zeros() / 2,
        };
        self.fold(find, u32::max) as usize
    }

    #[inline(always)]
    pub fn least_distance(&self, from: L::Place, except: L::Place) -> u32 {
        let distances = |lanes: L, _| lanes.distances(from) | lanes.are_at(except);
        least(self.fold(distances, lowest)).into()
    }

    /// The nearest place but `except`. Of equals, the first counts.
    #[inline(always)]
    pub fn nearest(&self, from: L::Place, except: L::Place) -> Option<L::Place> {
        let nearest = |lanes: L, start: u32| {
            let key = least(lanes.keys(from, except));
            (key >> 3, start as usize + usize::from(key) % LANES)
        };
        let (distance, index) = self.fold(nearest, |a, b| if b.0 < a.0 { b } else { a });
        (distance < OUT_OF_REACH as u16).then(|| self.get(index))
    }

    /// In the first four lanes, the nearest places but `except` and their distances, nearest first and
    /// then in order. A distance of `OUT_OF_REACH` or more marks a lane that is left over.
    #[inline(always)]
    pub fn four_nearest(&self, from: L::Place, except: L::Place) -> (L, i16x8) {
        let mut best = sorted(self.first, from, except);
        for &lanes in self.rest.as_ref() {
            let (mut both, (later, _)) = (best.0, sorted(lanes, from, except));
            (0..LANES / 2).for_each(|lane| both.set(LANES / 2 + lane, later.get(lane)));
            best = sorted(both, from, except);
        }
        best
    }

    /// The indices of the eight nearest places, nearest first and then in order, and how many there are.
    /// `left_out` gets eight places with their indices, and gives all ones for those that do not count.
    #[inline(always)]
    pub fn eight_nearest(
        &self,
        from: L::Place,
        left_out: impl Fn(L, i32x8) -> i32x8,
    ) -> ([u32; LANES], usize) {
        const INDEX_BITS: u32 = 20;
        let beyond = i32x8::splat(i32::from(OUT_OF_REACH) << INDEX_BITS);
        let keys = self.fold(
            #[inline(always)]
            |lanes, start| {
                let indices = i32x8::from([0, 1, 2, 3, 4, 5, 6, 7]) + i32x8::splat(start as i32);
                let steps = i32x8::from_i16x8(lanes.distances(from).min(OUT_OF_REACH.into()));
                let keys = steps << INDEX_BITS | indices | left_out(lanes, indices) & beyond;
                let keys = wide_layer(wide_layer(wide_layer(keys, PAIRS), FOURS), PAIRS);
                wide_layer(wide_layer(wide_layer(keys, MIRROR), TWOS), PAIRS)
            },
            #[inline(always)]
            |best, later| {
                let least = best.min(shuffled(later, MIRROR));
                wide_layer(wide_layer(wide_layer(least, HALVES), TWOS), PAIRS)
            },
        );
        let count = keys.simd_lt(beyond).to_bitmask().count_ones() as usize;
        (bytemuck::cast(keys & i32x8::splat((1 << INDEX_BITS) - 1)), count)
    }
}

// The partner of each lane, in the layers of a bitonic sort.
const PAIRS: [usize; LANES] = [1, 0, 3, 2, 5, 4, 7, 6];
const TWOS: [usize; LANES] = [2, 3, 0, 1, 6, 7, 4, 5];
const FOURS: [usize; LANES] = [3, 2, 1, 0, 7, 6, 5, 4];
const HALVES: [usize; LANES] = [4, 5, 6, 7, 0, 1, 2, 3];
const MIRROR: [usize; LANES] = [7, 6, 5, 4, 3, 2, 1, 0];

#[inline(always)]
fn shuffled(keys: i32x8, [a, b, c, d, e, f, g, h]: [usize; LANES]) -> i32x8 {
    let own = keys.to_array();
    i32x8::from([own[a], own[b], own[c], own[d], own[e], own[f], own[g], own[h]])
}

/// As `layer` in `sorted`, for keys that hold a whole index.
#[inline(always)]
fn wide_layer(keys: i32x8, partners: [usize; LANES]) -> i32x8 {
    let ([a, b, c, d, e, f, g, h], theirs) = (partners, shuffled(keys, partners));
    let is_lower = [a > 0, b > 1, c > 2, d > 3, e > 4, f > 5, g > 6, h > 7];
    i32x8::from(is_lower.map(|is_lower| -i32::from(is_lower)))
        .select(keys.min(theirs), keys.max(theirs))
}

/// The places and their distances, nearest first and then in order. `except` counts as out of reach.
#[inline(always)]
fn sorted<L: Lanes>(places: L, from: L::Place, except: L::Place) -> (L, i16x8) {
    /// One layer of a sorting network: each lane meets its partner, and the lower lane keeps the lesser key.
    #[inline(always)]
    fn layer(keys: i16x8, partners: [usize; LANES]) -> i16x8 {
        let ([a, b, c, d, e, f, g, h], own) = (partners, keys.to_array());
        let theirs = i16x8::from([own[a], own[b], own[c], own[d], own[e], own[f], own[g], own[h]]);
        let is_lower = [a > 0, b > 1, c > 2, d > 3, e > 4, f > 5, g > 6, h > 7];
        i16x8::from(is_lower.map(|is_lower| -i16::from(is_lower)))
            .select(keys.min(theirs), keys.max(theirs))
    }
    let mut keys = places.keys(from, except);
    // A bitonic sort. Searching for the least four times would take twice as long.
    keys = layer(keys, PAIRS);
    keys = layer(keys, FOURS);
    keys = layer(keys, PAIRS);
    keys = layer(keys, MIRROR);
    keys = layer(keys, TWOS);
    keys = layer(keys, PAIRS);
    (places.reordered(keys), keys >> 3)
}

/// The values in the lanes that the low three bits of the keys name.
#[inline(always)]
fn reordered(values: i16x8, keys: i16x8) -> i16x8 {
    let bytes =
        (keys & i16x8::splat(7)) * i16x8::splat(0x0202) + i16x8::splat(i16::from_ne_bytes([0, 1]));
    bytemuck::cast(look_up_bytes(bytemuck::cast(values), bytemuck::cast(bytes)))
}

/// Two bits for each lane that is all ones, which takes an instruction less than one bit does.
#[inline(always)]
fn byte_mask(lanes: i16x8) -> u32 {
    bytemuck::cast::<_, wide::u8x16>(lanes).to_bitmask()
}

/// The unsigned minimum, lane by lane.
#[inline(always)]
fn lowest(a: i16x8, b: i16x8) -> i16x8 {
    use bytemuck::cast;
    cast(cast::<_, u16x8>(a).min(cast(b)))
}

/// The unsigned minimum of all lanes. The compiler turns this fold into one instruction where there is
/// one.
#[inline(always)]
fn least(keys: i16x8) -> u16 {
    keys.to_array().into_iter().fold(u16::MAX, |least, key| least.min(key as u16))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::core::rng::{Rng, Stream};

    fn compare_with_a_plain_list<L: Lanes>(width: usize) {
        let mut rng = Rng::new(0, Stream::Rules);
        for len in 0..40 {
            let mut draw = || Cell::new(rng.below(width) as i16, rng.below(width) as i16);
            let (from, except, mut cells) = (draw(), draw(), CellList::<L, Vec<L>>::new());
            cells.clear(len);
            let mut list: Vec<_> =
                (0..len).filter(|index| index % 5 != 1).map(|index| (index, draw())).collect();
            list.iter().for_each(|&(index, cell)| cells.set(index, Place::of(cell)));
            for &(index, cell) in &list {
                let (count, place) =
                    (list.iter().filter(|other| other.1 == cell).count(), Place::of(cell));
                assert_eq!(
                    (cells.get(index).cell(), cells.count_at(place) as usize),
                    (cell, count)
                );
                assert!(count > 1 || cells.index_of(place) == index);
            }
            list.retain(|&(_, cell)| cell != except);
            list.sort_by_key(|&(_, cell)| from.distance(cell));
            let (from, except) = (Place::of(from), Place::of(except));
            let (indices, count) =
                cells.eight_nearest(from, |lanes, _| i32x8::from_i16x8(lanes.are_at(except)));
            assert!(
                indices[..count]
                    .iter()
                    .map(|&index| index as usize)
                    .eq(list.iter().take(8).map(|entry| entry.0))
            );
            let (places, distances) = cells.four_nearest(from, except);
            let found = (0..4).map(|lane| (places.get(lane).cell(), distances.as_array()[lane]));
            let expected =
                list.iter().take(4).map(|&(_, cell)| (cell, from.cell().distance(cell) as i16));
            assert!(found.filter(|&(_, distance)| distance < OUT_OF_REACH).eq(expected));
            assert_eq!(
                cells.nearest(from, except).map(Place::cell),
                list.first().map(|entry| entry.1)
            );
        }
    }

    #[test]
    fn it_answers_as_a_plain_list_does() {
        [3, 511].into_iter().for_each(compare_with_a_plain_list::<CellLanes>);
        [3, 31].into_iter().for_each(compare_with_a_plain_list::<SquareLanes>);
    }
}
