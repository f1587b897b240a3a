//! The caller's memory that a batch writes to. Rows are games, and within a game, agents.

use arrayvec::ArrayVec;
use bytemuck::Pod;

use super::{Field, PLANES, RESULT_FIELDS, prefetch};

pub const MOST_COLUMNS: usize = 12;

/// An array for each of a list of fields, as its bytes and the bytes of one row.
#[derive(Default)]
pub struct Columns<'a>(ArrayVec<(&'a mut [u8], usize), MOST_COLUMNS>);

/// One row of all columns. Whoever fills it must write every element.
pub struct Row<'r, 'a> {
    columns: &'r mut Columns<'a>,
    index: usize,
    /// Where its planes go, if not to their column.
    planes: Option<&'r mut [u8]>,
}

impl Row<'_, '_> {
    #[inline(always)]
    pub fn get<T: Pod>(&mut self, column: usize) -> &mut [T] {
        if column == PLANES
            && let Some(planes) = &mut self.planes
        {
            return bytemuck::cast_slice_mut(planes);
        }
        let (bytes, stride) = &mut self.columns.0[column];
        bytemuck::cast_slice_mut(&mut bytes[self.index * *stride..][..*stride])
    }

    pub fn clear(&mut self) {
        (0..self.columns.0.len()).for_each(|column| self.get::<u8>(column).fill(0));
    }
}

impl<'a> Columns<'a> {
    /// Each array must be aligned for its field's type.
    pub fn new(fields: &[Field], arrays: impl IntoIterator<Item = &'a mut [u8]>) -> Self {
        Self(arrays.into_iter().zip(fields.iter().map(Field::bytes)).collect())
    }

    #[inline(always)]
    pub fn row(&mut self, index: usize) -> Row<'_, 'a> {
        Row { columns: self, index, planes: None }
    }

    #[inline(always)]
    pub(super) fn row_with_planes<'r>(
        &'r mut self,
        index: usize,
        planes: &'r mut [u8],
    ) -> Row<'r, 'a> {
        Row { columns: self, index, planes: Some(planes) }
    }

    pub(super) fn bytes(&mut self, column: usize) -> &mut [u8] {
        self.0[column].0
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Zeroes those of the columns that there are.
    pub(super) fn clear(&mut self, columns: std::ops::Range<usize>) {
        self.0.get_mut(columns).into_iter().flatten().for_each(|(bytes, _)| bytes.fill(0));
    }

    pub(super) fn fits(&self, rows: usize, fields: &[Field]) -> bool {
        self.0
            .iter()
            .map(|(bytes, _)| bytes.len())
            .eq(fields.iter().map(|field| rows * field.bytes()))
    }

    /// Announces that these rows of an observation will soon be written. Masks are too small to need it.
    #[inline(always)]
    pub(super) fn prefetch(&self, first: usize, rows: usize, with_planes: bool) {
        let end = if with_planes { self.0.len() } else { PLANES };
        for (bytes, stride) in self.0.iter().take(end).skip(1) {
            prefetch(&bytes[first * stride..], (rows * stride).div_ceil(64).min(48));
        }
    }
}

/// What the agents are shown of a position.
#[derive(Default)]
pub struct Observed<'a> {
    pub observations: Columns<'a>,
    pub info: Columns<'a>,
    /// Whether the agent takes part in the next step.
    pub active: &'a mut [bool],
}

#[derive(Default)]
pub struct Outcomes<'a> {
    pub rewards: &'a mut [f64],
    /// Set on the one step on which the agent leaves its game.
    pub terminated: &'a mut [bool],
    pub truncated: &'a mut [bool],
    /// Zero unless `terminated`.
    pub results: &'a mut [[i64; RESULT_FIELDS]],
    /// For each game, whether it ended in this step.
    pub over: &'a mut [bool],
}

impl Outcomes<'_> {
    pub(super) fn clear(&mut self) {
        self.rewards.fill(0.0);
        self.terminated.fill(false);
        self.truncated.fill(false);
        self.results.fill([0; RESULT_FIELDS]);
        self.over.fill(false);
    }
}

#[derive(Default)]
pub struct Buffers<'a> {
    pub observed: Observed<'a>,
    /// For same-step autoreset only: receives the last positions of games that end.
    pub finals: Observed<'a>,
    pub outcomes: Outcomes<'a>,
}

/// Output that can be shared out among threads by games.
pub(super) trait Split: Send {
    type Part<'p>: Split
    where
        Self: 'p;

    /// All of it, for a shorter time.
    fn reborrow(&mut self) -> Self::Part<'_>;

    /// Takes away the rows of the first `part` of `whole` games.
    fn split_front(&mut self, part: usize, whole: usize) -> Self;
}

impl<T: Send> Split for &mut [T] {
    type Part<'p>
        = &'p mut [T]
    where
        Self: 'p;

    fn reborrow(&mut self) -> &mut [T] {
        self
    }

    fn split_front(&mut self, part: usize, whole: usize) -> Self {
        self.split_off_mut(..self.len() / whole * part).unwrap_or_default()
    }
}

impl Split for Columns<'_> {
    type Part<'p>
        = Columns<'p>
    where
        Self: 'p;

    fn reborrow(&mut self) -> Columns<'_> {
        Columns(self.0.iter_mut().map(|(bytes, stride)| (&mut **bytes, *stride)).collect())
    }

    fn split_front(&mut self, part: usize, whole: usize) -> Self {
        Self(
            self.0
                .iter_mut()
                .map(|(bytes, stride)| (bytes.split_front(part, whole), *stride))
                .collect(),
        )
    }
}

macro_rules! split_by_field {
    ($type:ident { $($field:ident),+ }) => {
        impl $crate::batch::buffers::Split for $type<'_> {
            type Part<'p> = $type<'p> where Self: 'p;

            fn reborrow(&mut self) -> $type<'_> {
                $type { $($field: self.$field.reborrow()),+ }
            }

            fn split_front(&mut self, part: usize, whole: usize) -> Self {
                Self { $($field: self.$field.split_front(part, whole)),+ }
            }
        }
    };
}

pub(super) use split_by_field;

split_by_field!(Observed { observations, info, active });
split_by_field!(Outcomes { rewards, terminated, truncated, results, over });
split_by_field!(Buffers { observed, finals, outcomes });
