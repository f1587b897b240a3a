//! Arrays with a row for each agent or game, whose types only their writers know.

use std::ops::Range;

use bytemuck::Pod;
use smallvec::SmallVec;

use super::Field;
use crate::batch::threads::Split;
use crate::core::processor::prefetch;

/// A value for each column. A usual number of columns needs no allocation.
pub type PerColumn<T> = SmallVec<[T; 14]>;

struct Column<'a> {
    bytes: &'a mut [u8],
    /// The bytes of one row.
    stride: usize,
}

impl Column<'_> {
    #[inline(always)]
    fn rows<T: Pod>(&mut self, first: usize, count: usize) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.bytes[first * self.stride..][..count * self.stride])
    }
}

/// An array for each of a list of fields.
pub struct Columns<'a>(PerColumn<Column<'a>>);

impl<'a> Columns<'a> {
    /// Each array must be aligned for its field's type.
    pub fn new(fields: &[Field], arrays: impl IntoIterator<Item = &'a mut [u8]>) -> Self {
        let column = |(bytes, field): (_, &Field)| Column { bytes, stride: field.bytes() };
        Self(arrays.into_iter().zip(fields).map(column).collect())
    }

    #[inline(always)]
    pub fn rows(&mut self, rows: Range<usize>) -> Rows<'_, 'a> {
        Rows { columns: &mut self.0, first: rows.start, count: rows.len() }
    }

    #[inline(always)]
    pub fn row(&mut self, index: usize) -> Row<'_, 'a> {
        Row { columns: &mut self.0, index }
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(in crate::batch) fn fits(&self, rows: usize, fields: &[Field]) -> bool {
        let sizes = self.0.iter().map(|column| column.bytes.len());
        sizes.eq(fields.iter().map(|field| rows * field.bytes()))
    }
}

impl<'a> Split for Columns<'a> {
    type Part<'p>
        = Columns<'p>
    where
        Self: 'p;

    fn reborrow(&mut self) -> Columns<'_> {
        let columns = self.0.iter_mut();
        Columns(columns.map(|Column { bytes, stride }| Column { bytes, stride: *stride }).collect())
    }

    fn split_front(&mut self, part: usize, whole: usize) -> Self {
        let front = |column: &mut Column<'a>| Column {
            bytes: column.bytes.split_front(part, whole),
            stride: column.stride,
        };
        Self(self.0.iter_mut().map(front).collect())
    }
}

/// Some neighbouring rows of all columns.
pub struct Rows<'r, 'a> {
    columns: &'r mut [Column<'a>],
    first: usize,
    count: usize,
}

impl<'a> Rows<'_, 'a> {
    /// All these rows of one column, side by side.
    #[inline(always)]
    pub fn flat<T: Pod>(&mut self, column: usize) -> &mut [T] {
        self.columns[column].rows(self.first, self.count)
    }

    /// As `flat`, for two columns at once.
    #[inline(always)]
    pub fn flat_pair<A: Pod, B: Pod>(
        &mut self,
        first: usize,
        second: usize,
    ) -> (&mut [A], &mut [B]) {
        let [a, b] =
            self.columns.get_disjoint_mut([first, second]).expect("two columns of this layout");
        (a.rows(self.first, self.count), b.rows(self.first, self.count))
    }

    /// Each of these rows of one column, whose rows are not empty.
    #[inline(always)]
    pub fn each<T: Pod>(&mut self, column: usize) -> std::slice::ChunksExactMut<'_, T> {
        let len = self.columns[column].stride / size_of::<T>();
        self.flat(column).chunks_exact_mut(len)
    }

    /// `index` counts from the first of these rows.
    #[inline(always)]
    pub fn row(&mut self, index: usize) -> Row<'_, 'a> {
        Row { columns: self.columns, index: self.first + index }
    }
}

/// One row of all columns.
pub struct Row<'r, 'a> {
    columns: &'r mut [Column<'a>],
    index: usize,
}

impl Row<'_, '_> {
    #[inline(always)]
    pub fn get<T: Pod>(&mut self, column: usize) -> &mut [T] {
        self.columns[column].rows(self.index, 1)
    }

    #[inline(always)]
    pub fn columns(&self) -> usize {
        self.columns.len()
    }

    /// Prefetches the row. Call this well before writing to it.
    #[inline(always)]
    pub fn prefetch(&self) {
        for Column { bytes, stride } in &*self.columns {
            prefetch(bytes.as_ptr().wrapping_add(self.index * stride), *stride);
        }
    }

    pub fn clear(&mut self) {
        (0..self.columns.len()).for_each(|column| self.get::<u8>(column).fill(0));
    }
}
