//! Planes on their way to the caller's memory. A large batch's planes would push its games out of
//! the caches, and each line would be read only to be overwritten. So they are drawn in a small
//! buffer, and then written once, past the caches.

use super::{Columns, Dtype, Layout, PLANES, Row};
use crate::core::processor::{copy_past_caches, finish_copies};

const LINE: usize = 64;
const ROOM: usize = 12 * 1024;
/// Fewer bytes than this, in all, are still in a cache when the caller reads them.
const LEAST_BYTES: usize = 2 << 20;

#[repr(align(64))]
pub(super) struct PlaneStream {
    room: [u8; ROOM],
    /// How many bytes wait in `room`, and how many have gone before them.
    waiting: usize,
    written: usize,
    stride: usize,
}

impl PlaneStream {
    pub fn pays(layout: &Layout, games: usize) -> bool {
        let planes = layout.observation.get(PLANES).filter(|field| field.dtype == Dtype::Uint8);
        planes.is_some_and(|planes| {
            planes.bytes() + LINE <= ROOM && games * layout.agents * planes.bytes() >= LEAST_BYTES
        })
    }

    pub fn new(layout: &Layout) -> Self {
        Self { room: [0; ROOM], waiting: 0, written: 0, stride: layout.observation[PLANES].bytes() }
    }

    /// Every row must be asked for, in order.
    #[inline(always)]
    pub fn row<'r, 'a>(&'r mut self, columns: &'r mut Columns<'a>, index: usize) -> Row<'r, 'a> {
        if self.waiting + self.stride > ROOM {
            self.flush(columns);
        }
        debug_assert_eq!(index * self.stride, self.written + self.waiting);
        self.waiting += self.stride;
        columns.row_with_planes(index, &mut self.room[self.waiting - self.stride..self.waiting])
    }

    pub fn finish(&mut self, columns: &mut Columns) {
        self.write(self.waiting, columns);
        finish_copies();
    }

    /// A part of a line waits for the rest, or it would have to be read.
    #[inline(never)]
    fn flush(&mut self, columns: &mut Columns) {
        let end = columns.bytes(PLANES).as_ptr().addr() + self.written + self.waiting;
        self.write(self.waiting.saturating_sub(end % LINE), columns);
    }

    fn write(&mut self, bytes: usize, columns: &mut Columns) {
        copy_past_caches(&self.room[..bytes], &mut columns.bytes(PLANES)[self.written..][..bytes]);
        self.room.copy_within(bytes..self.waiting, 0);
        (self.written, self.waiting) = (self.written + bytes, self.waiting - bytes);
    }
}
