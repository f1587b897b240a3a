//! Who will reach which leprechaun first, colours aside.

use std::array::from_fn;

use crate::games::cell::keep_least;
use crate::games::cell::{Cell, View};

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
    /// The viewer first.
    pub runners: [Cell; LANES],
    pub seats: [usize; LANES],
    pub count: usize,
}

/// The nearest of `items`, nearest first.
fn nearest<const N: usize>(
    here: Cell,
    items: impl Iterator<Item = (usize, Cell)>,
) -> impl Iterator<Item = usize> {
    let mut best = [u32::MAX; N];
    for (index, cell) in items {
        keep_least(&mut best, here.distance(cell) << 20 | index as u32);
    }
    best.into_iter().take_while(|&key| key != u32::MAX).map(|key| key as usize & 0xf_ffff)
}

impl Race {
    /// Leprechauns that somebody stands on are about to leave, and are left out.
    pub fn new(view: View) -> Self {
        let here = view.cell();
        let mut race = Self {
            rows: [2 * FAR; LANES],
            cols: [0; LANES],
            targets: 0,
            runners: [here; LANES],
            seats: [view.player(); LANES],
            count: 1,
        };
        let trading = view.phase() == crate::games::cell::Phase::Trade;
        let is_staying =
            |&(_, cell): &(usize, Cell)| cell != here && (!trading || view.rivals_at(cell) == 0);
        for index in nearest::<LANES>(
            here,
            view.leprechauns().iter().copied().enumerate().filter(is_staying),
        ) {
            race.put(race.targets, view.leprechauns()[index]);
            race.targets += 1;
        }
        let rivals = (0..view.players())
            .filter(|&seat| seat != view.player())
            .filter_map(|seat| Some((seat, view.position(seat)?)));
        for seat in nearest::<{ LANES - 1 }>(here, rivals) {
            (race.runners[race.count], race.seats[race.count]) =
                (view.position(seat).unwrap_or(here), seat);
            race.count += 1;
        }
        race
    }

    #[inline]
    pub fn target(&self, lane: usize) -> Cell {
        Cell::new(self.rows[lane], self.cols[lane])
    }

    #[inline]
    pub fn put(&mut self, lane: usize, cell: Cell) {
        (self.rows[lane], self.cols[lane]) = (cell.row, cell.col);
    }

    pub fn rivals(&self) -> &[Cell] {
        &self.runners[1..self.count]
    }

    #[inline]
    pub fn distances(&self, from: Cell) -> Lanes {
        from_fn(|lane| {
            let (rows, cols) = (self.rows[lane] - from.row, self.cols[lane] - from.col);
            rows.max(cols).max(0) - rows.min(cols).min(0)
        })
    }

    /// When a rival will first be at each leprechaun, if each goes first to the nearest that it can win.
    pub fn rival_arrivals(&self) -> Lanes {
        let distances: [Lanes; LANES] = from_fn(|runner| {
            if runner < self.count { self.distances(self.runners[runner]) } else { [FAR; LANES] }
        });
        let soonest = distances.iter().fold([FAR; LANES], |soonest, own| lowest(soonest, *own));
        distances[1..self.count]
            .iter()
            .fold([FAR; LANES], |first, own| lowest(first, self.arrivals(own, &soonest)))
    }

    /// When a runner at these distances gets to each leprechaun, by way of the nearest that it can win.
    #[inline]
    pub fn arrivals(&self, own: &Lanes, soonest: &Lanes) -> Lanes {
        let (steps, lane) =
            least(from_fn(|lane| if own[lane] <= soonest[lane] { own[lane] } else { FAR }));
        if steps >= FAR {
            *own
        } else {
            self.distances(self.target(lane)).map(|onward| steps + onward)
        }
    }
}

/// Rivals for each leprechaun.
#[inline(always)]
pub fn contention(view: View) -> f32 {
    view.rival_count() as f32 / view.leprechauns().len().max(1) as f32
}

/// The steps to a leprechaun that has yet to appear.
pub fn usual_walk(view: View) -> f32 {
    0.8 * view.map().side() as f32
}

#[inline]
pub fn lowest(a: Lanes, b: Lanes) -> Lanes {
    from_fn(|lane| a[lane].min(b[lane]))
}

/// The least value, counted up to 4000, and its lane.
#[inline]
pub fn least(values: Lanes) -> (i16, usize) {
    let key = from_fn::<_, LANES, _>(|lane| values[lane].min(4000) * LANES as i16 + lane as i16)
        .into_iter()
        .fold(i16::MAX, i16::min);
    (key >> 3, key as usize % LANES)
}
