//! The whole game as arrays. What a smaller game lacks is padded as if it were off the board.

use crate::batch::{Dtype, Field, Row};
use crate::games::cell::{Cell, Game, Phase};
use crate::{Extent, Rules};

pub(super) fn state_field(Extent { width, players, pieces, .. }: Extent) -> Field {
    let len = width * width + 8 * players + 2 * pieces + 2;
    Field::new("state", Dtype::Float32, &[len]).within(-1.0, 2.0)
}

pub(super) fn array_fields(Extent { width, players, pieces, .. }: Extent) -> Vec<Field> {
    vec![
        Field::new("colors", Dtype::Int8, &[width, width]),
        Field::new("positions", Dtype::Int64, &[players, 2]),
        Field::new("leprechauns", Dtype::Int64, &[pieces, 2]),
        Field::new("sacks", Dtype::Int64, &[players, 6]),
        Field::new("status", Dtype::Int64, &[players]),
        Field::new("rates", Dtype::Float64, &[players, 6]),
        Field::new("turn", Dtype::Int64, &[]),
        Field::new("marbles", Dtype::Int64, &[]),
        Field::new("max_turns", Dtype::Int64, &[]),
    ]
}

impl Game {
    #[inline(always)]
    fn each_position(&self) -> impl Iterator<Item = Option<Cell>> {
        (0..self.players()).map(|player| self.position(player))
    }
}

#[inline(always)]
fn write_cells<T>(
    into: &mut [T],
    mut cells: impl Iterator<Item = Option<Cell>>,
    convert: impl Fn(i16) -> T,
) {
    for pair in into.as_chunks_mut().0 {
        let Cell { row, col } = cells.next().flatten().unwrap_or(Cell::new(-1, -1));
        *pair = [convert(row), convert(col)];
    }
}

impl Game {
    #[inline(always)]
    pub(super) fn write_state(
        &self,
        &Extent { width, players, pieces, .. }: &Extent,
        into: &mut [f32],
    ) {
        let (colors, rest) = into.split_at_mut(width * width);
        let (positions, rest) = rest.split_at_mut(2 * players);
        let (sacks, rest) = rest.split_at_mut(6 * players);
        let (leprechauns, clock) = rest.split_at_mut(2 * pieces);
        let (scaled, settings) = (|at| f32::from(at) / width as f32, self.settings());
        self.board().write_grid(width, colors, |color| f32::from(color) / 5.0);
        write_cells(positions, self.each_position(), scaled);
        sacks.fill(0.0);
        for (player, sack) in sacks.as_chunks_mut().0.iter_mut().enumerate().take(self.players()) {
            *sack = self
                .sack(player)
                .0
                .map(|count| (count as f64 / (6 * settings.goal()) as f64).min(2.0) as f32);
        }
        write_cells(leprechauns, self.leprechauns().map(Some), scaled);
        clock[0] = self.turn() as f32 / settings.max_turns() as f32;
        clock[1] = (self.phase() == Phase::Trade).into();
    }

    #[inline(always)]
    pub(super) fn write_arrays(&self, extent: &Extent, mut into: Row) {
        self.board().write_grid(extent.width, into.get(0), |color| color);
        write_cells(into.get(1), self.each_position(), i64::from);
        write_cells(into.get(2), self.leprechauns().map(Some), i64::from);
        for (player, sack) in into.get::<[i64; 6]>(3).iter_mut().enumerate() {
            *sack = if player < self.players() { self.sack(player).0 } else { [0; 6] };
        }
        for (player, status) in into.get::<i64>(4).iter_mut().enumerate() {
            *status = if player < self.players() { self.status(player) as i64 } else { -1 };
        }
        let rates = into.get::<[f64; 6]>(5);
        rates.fill([0.0; 6]);
        self.offers().for_each(|offer| rates[offer.player] = *offer.rates.get());
        into.get(6)[0] = i64::from(self.turn());
        into.get(7)[0] = self.settings().marbles();
        into.get(8)[0] = i64::from(self.settings().max_turns());
    }
}
