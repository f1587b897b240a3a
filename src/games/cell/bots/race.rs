//! Who will reach which leprechaun first, colours aside.

use wide::i16x8;

use crate::core::processor::accelerated;
use crate::games::cell::{Access, Cell, View, by_storage};

/// Only this many of the nearest leprechauns and players are considered. Eight 16-bit numbers
/// fill one vector register.
pub const LANES: usize = 8;
pub type Lanes = [i16; LANES];
/// The distance to an unused lane is at least this.
pub const FAR: i16 = 1000;

#[derive(Clone, Copy)]
pub struct Race {
    rows: Lanes,
    cols: Lanes,
    pub targets: usize,
    /// The cells of the players in the race, the viewer's first.
    pub runners: [Cell; LANES],
    pub seats: [usize; LANES],
    pub count: usize,
}

impl Race {
    #[inline(never)]
    pub fn new(view: View) -> Self {
        accelerated(
            #[inline(always)]
            || by_storage!(view => Self::seen_from(view)),
        )
    }

    #[inline(always)]
    fn seen_from(view: View<impl Access>) -> Self {
        let (here, (indices, targets)) = (view.cell(), view.nearest_leprechauns());
        let (seats, rivals) = view.nearest_rivals();
        let mut race = Self {
            rows: [2 * FAR; LANES],
            cols: [0; LANES],
            targets,
            runners: [here; LANES],
            seats: [view.player(); LANES],
            count: LANES.min(1 + rivals),
        };
        for (lane, &index) in indices[..targets].iter().enumerate() {
            race.put(lane, view.leprechaun(index as usize));
        }
        for (runner, seat) in (1..race.count).zip(seats) {
            (race.runners[runner], race.seats[runner]) =
                (view.cell_or_nowhere(seat as usize), seat as usize);
        }
        race
    }

    #[inline(always)]
    pub fn target(&self, lane: usize) -> Cell {
        Cell::new(self.rows[lane], self.cols[lane])
    }

    #[inline(always)]
    pub fn put(&mut self, lane: usize, cell: Cell) {
        (self.rows[lane], self.cols[lane]) = (cell.row, cell.col);
    }

    /// Whether a rival stands on the viewer's cell.
    #[inline(always)]
    pub fn is_crowded(&self) -> bool {
        self.rivals().first() == Some(&self.runners[0])
    }

    /// The rivals' cells, nearest first.
    #[inline(always)]
    pub fn rivals(&self) -> &[Cell] {
        &self.runners[1..self.count]
    }

    #[inline(always)]
    pub fn distances(&self, from: Cell) -> Lanes {
        distances(self.rows.into(), self.cols.into(), from).to_array()
    }

    /// When a rival will first be at each leprechaun, if each goes first to the nearest that it can win.
    #[inline(always)]
    pub fn rival_arrivals(&self) -> Lanes {
        let (mut soonest, mut first) = ([FAR; LANES], [FAR; LANES]);
        for &runner in &self.runners[..self.count] {
            soonest = lowest(soonest, self.distances(runner));
        }
        for &rival in self.rivals() {
            first = lowest(first, self.arrivals(&self.distances(rival), &soonest));
        }
        first
    }

    /// When a runner at these distances gets to each leprechaun, by way of the nearest that it can win.
    #[inline(always)]
    pub fn arrivals(&self, own: &Lanes, soonest: &Lanes) -> Lanes {
        let is_lost = i16x8::from(*own).simd_gt(i16x8::from(*soonest));
        let (steps, lane) =
            least(i16x8::from(*own).max(is_lost & i16x8::splat(FAR)).min(FAR.into()).to_array());
        if steps >= FAR {
            *own
        } else {
            (i16x8::from(self.distances(self.target(lane))) + steps).to_array()
        }
    }
}

/// The distances from a cell to eight others.
#[inline(always)]
pub fn distances(rows: i16x8, cols: i16x8, from: Cell) -> i16x8 {
    let (rows, cols) = (rows - from.row, cols - from.col);
    rows.max(cols).max(i16x8::ZERO) - rows.min(cols).min(i16x8::ZERO)
}

/// The number of rivals for each leprechaun.
#[inline(always)]
pub fn contention(view: View) -> f32 {
    view.rival_count() as f32 / view.leprechauns().len().max(1) as f32
}

/// The typical number of steps to a leprechaun that has yet to appear.
pub fn usual_walk(view: View) -> f32 {
    0.8 * view.map().side() as f32
}

#[inline(always)]
pub fn lowest(a: Lanes, b: Lanes) -> Lanes {
    i16x8::from(a).min(b.into()).to_array()
}

/// The least of some values, which count from 0 up to 4000, and its lane.
#[inline(always)]
pub fn least(values: Lanes) -> (i16, usize) {
    let keys =
        i16x8::from(values).min(4000.into()) * LANES as i16 + i16x8::from([0, 1, 2, 3, 4, 5, 6, 7]);
    // The compiler turns this fold into one instruction where there is one.
    let key = keys.to_array().into_iter().fold(u16::MAX, |least, key| least.min(key as u16)) as i16;
    (key >> 3, key as usize % LANES)
}
