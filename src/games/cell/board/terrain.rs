use crate::games::cell::Map;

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
        let (mut cells, mut borders) = ([0; 6], [0; 6]);
        for &cell in map.cells() {
            let color = map.toll(cell);
            cells[color] += 1;
            borders[color] += 6 - map.neighbours_alike(cell);
        }
        Self {
            share: cells.map(|count| count as f32 / map.cells().len() as f32),
            run: std::array::from_fn(|c| (6 * cells[c]) as f32 / borders[c].max(1) as f32),
        }
    }
}
