//! The whole game as arrays. What a smaller game lacks is padded with zeros, or with -1 for a position.

use crate::batch::{Dtype, Field, Row, at_most};
use crate::games::pacs::{Element, Game, Message, PlayerId, Role};
use crate::{Extent, Rules};

/// Four for walls and two for homes. Those of the elements follow.
const TERRAIN_PLANES: usize = 6;

pub(super) fn state_field(Extent { height, width, players, .. }: Extent) -> Field {
    Field::new("state", Dtype::Float32, &[9 * height * width + 3 * players + 2]).within(-1.0, 1.0)
}

pub(super) fn array_fields(Extent { height, width, players, .. }: Extent) -> Vec<Field> {
    vec![
        Field::new("terrain", Dtype::Uint8, &[height, width]),
        Field::new("apples", Dtype::Bool, &[height, width]),
        Field::new("bonuses", Dtype::Bool, &[height, width]),
        Field::new("mines", Dtype::Bool, &[height, width]),
        Field::new("positions", Dtype::Int64, &[players, 2]),
        Field::new("loads", Dtype::Int64, &[players]),
        Field::new("messages", Dtype::Uint8, &[players, 3]),
        Field::new("score", Dtype::Int64, &[2]),
        Field::new("to_act", Dtype::Int64, &[]),
        Field::new("moves_left", Dtype::Int64, &[]),
        Field::new("turn", Dtype::Int64, &[]),
    ]
}

impl Game {
    /// Writes what `convert` makes of each square's walls and homes. Squares that the maze lacks get zero.
    #[inline(always)]
    fn write_terrain<T: Copy + Default>(
        &self,
        width: usize,
        into: &mut [T],
        convert: impl Fn(u8) -> T,
    ) {
        let maze = self.board();
        let copy = |into: &mut [T], squares: &[u8]| {
            into.iter_mut().zip(squares).for_each(|(value, &square)| *value = convert(square))
        };
        if maze.grid().len() == into.len() {
            return copy(into, maze.grid());
        }
        into.fill(T::default());
        into.chunks_mut(width)
            .zip(maze.grid().chunks(maze.width()))
            .for_each(|(row, squares)| copy(row, squares));
    }

    /// `(row, col)` and load, for so many places.
    #[inline(always)]
    fn places(&self, count: usize) -> impl Iterator<Item = ([i64; 2], u32)> {
        let known = self.extent().players;
        PlayerId::all(count).map(move |id| {
            match (id.index() < known).then(|| self.position(id)).flatten() {
                Some(spot) => ([spot.row.into(), spot.col.into()], self.load(id)),
                None => ([-1, -1], 0),
            }
        })
    }
}

impl Game {
    #[inline(always)]
    pub(super) fn write_state(
        &self,
        &Extent { height, width, players, .. }: &Extent,
        into: &mut [f32],
    ) {
        let cells = height * width;
        let (terrain, rest) = into.split_at_mut(TERRAIN_PLANES * cells);
        let (elements, rest) = rest.split_at_mut(Element::ALL.len() * cells);
        let (positions, rest) = rest.split_at_mut(2 * players);
        let (loads, clock) = rest.split_at_mut(players);
        for (bit, plane) in terrain.chunks_exact_mut(cells).enumerate() {
            self.write_terrain(width, plane, |square| f32::from(square >> bit & 1));
        }
        elements.fill(0.0);
        for (element, plane) in Element::ALL.into_iter().zip(elements.chunks_exact_mut(cells)) {
            self.elements(element).for_each(|spot| {
                plane[usize::from(spot.row) * width + usize::from(spot.col)] = 1.0
            });
        }
        for ((position, load), ([row, col], count)) in
            positions.as_chunks_mut().0.iter_mut().zip(loads).zip(self.places(players))
        {
            *position = [row as f32 / height as f32, col as f32 / width as f32];
            *load = at_most(count as f32 / Role::MOST_APPLES as f32, 1.0);
        }
        clock[0] = self.turn() as f32 / self.settings().max_turns as f32;
        clock[1] = (self.score()[0] - self.score()[1]).clamp(-32, 32) as f32 / 32.0;
    }

    #[inline(always)]
    pub(super) fn write_arrays(&self, &Extent { width, players, .. }: &Extent, mut into: Row) {
        self.write_terrain(width, into.get(0), |square| square);
        for element in Element::ALL {
            let plane = into.get::<u8>(1 + element as usize);
            plane.fill(0);
            self.elements(element)
                .for_each(|spot| plane[usize::from(spot.row) * width + usize::from(spot.col)] = 1);
        }
        into.get(4)
            .iter_mut()
            .zip(self.places(players))
            .for_each(|(value, (position, _))| *value = position);
        into.get::<i64>(5)
            .iter_mut()
            .zip(self.places(players))
            .for_each(|(value, (_, load))| *value = load.into());
        let messages = into.get::<[u8; 3]>(6);
        messages.fill([0; 3]);
        for (value, id) in messages.iter_mut().zip(self.ids()) {
            *value = self.message(id).map_or([0; 3], Message::bytes);
        }
        into.get(7)[0] = self.score();
        into.get(8)[0] = self.to_act().map_or(-1, |id| id.index() as i64);
        into.get(9)[0] = self.to_act().map_or(0, |id| i64::from(self.view_of(id).moves_left()));
        into.get(10)[0] = i64::from(self.turn());
    }
}
