//! Small tools for writing observations.

/// `f32::min` without its care for NaN, which keeps it from being one instruction.
#[inline(always)]
pub(crate) fn at_most(value: f32, limit: f32) -> f32 {
    if value < limit { value } else { limit }
}
