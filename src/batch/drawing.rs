//! Small tools for writing observations.

/// `f32::min` without its care for NaN, which keeps it from being one instruction.
#[inline]
pub(crate) fn at_most(value: f32, limit: f32) -> f32 {
    if value < limit { value } else { limit }
}

/// Copies what a window with this top left corner covers of `grid`. They must overlap.
#[inline]
pub(crate) fn cut_window<T: Copy, const N: usize>(
    grid: &[T],
    width: usize,
    corner: (isize, isize),
    window: &mut [[T; N]; N],
) {
    let (first, indent) = (corner.1.max(0) as usize, (-corner.1).max(0) as usize);
    let len = (N - indent).min(width - first);
    for (row, cells) in (corner.0..).zip(window) {
        let start = (row as usize).wrapping_mul(width).wrapping_add(first);
        if row >= 0 && start < grid.len() {
            cells[indent..][..len].copy_from_slice(&grid[start..][..len]);
        }
    }
}
