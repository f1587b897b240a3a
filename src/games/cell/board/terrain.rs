use super::surroundings::NO_COLOR;
use crate::games::cell::{Direction, Map};

/// The squares that are surveyed at once. On the largest map, each lane's borders add up to less than 2^16.
const RUN: usize = 32;

/// How the colours of a map are spread.
#[derive(Debug, Default)]
pub(crate) struct Terrain {
    /// The part of the board that each colour covers.
    pub share: [f32; 6],
    /// How many cells of a colour a straight walk meets in a row, on average. 0 for an absent one.
    pub run: [f32; 6],
}

impl Terrain {
    #[inline(always)]
    pub fn survey(map: &Map) -> Self {
        let (pitch, tolls) = (map.hexagon.pitch, map.tolls());
        let (mut cells, mut borders) = ([[0u16; RUN]; 6], [[0u16; RUN]; 6]);
        // Many squares are compared at a time, so that the loop is vectorised. Squares off the board
        // match no colour.
        for start in (pitch + 1..tolls.len() - pitch - 1).step_by(RUN) {
            let run = |shift: isize| {
                let (mut run, from) = ([NO_COLOR; RUN], start.wrapping_add_signed(shift));
                match tolls[from..].first_chunk() {
                    Some(whole) => run = *whole,
                    None => run[..tolls.len() - from].copy_from_slice(&tolls[from..]),
                }
                run
            };
            let (own, mut unlike) = (run(0), [0u8; RUN]);
            for way in Direction::ALL {
                let beside = run(way.stride(pitch));
                for lane in 0..RUN {
                    unlike[lane] += u8::from(beside[lane] != own[lane]);
                }
            }
            for color in 0..6 {
                for lane in 0..RUN {
                    let is_color = u16::from(u16::from(own[lane]) == color as u16);
                    cells[color][lane] += is_color;
                    borders[color][lane] += is_color.wrapping_neg() & u16::from(unlike[lane]);
                }
            }
        }
        let total = |lanes: [u16; RUN]| lanes.into_iter().map(u32::from).sum::<u32>();
        let (cells, borders) = (cells.map(total), borders.map(total));
        Self {
            share: cells.map(|count| count as f32 / map.cells().len() as f32),
            run: std::array::from_fn(|c| (6 * cells[c]) as f32 / borders[c].max(1) as f32),
        }
    }
}
