//! Flags and bounds without branches, for writing observations.

/// `f32::min` without its handling of NaN, so that it compiles to one instruction.
#[inline(always)]
pub(crate) fn at_most(value: f32, limit: f32) -> f32 {
    if value < limit { value } else { limit }
}

/// Makes a table from each bit set to an array of 0s and 1s, lowest bit first. Computing them compiles
/// to branches.
macro_rules! spread {
    ($type:ty, $bits:literal) => {{
        let (mut sets, mut index) = ([[0 as $type; $bits]; 1 << $bits], 0);
        while index < $bits << $bits {
            sets[index / $bits][index % $bits] = ((index / $bits) >> (index % $bits) & 1) as $type;
            index += 1;
        }
        sets
    }};
}

#[inline(always)]
pub(crate) fn bytes_of(bits: u8) -> &'static [u8; 8] {
    static BYTES: [[u8; 8]; 256] = spread!(u8, 8);
    &BYTES[usize::from(bits)]
}

#[inline(always)]
pub(crate) fn floats_of(bits: u8) -> &'static [f32; 8] {
    #[repr(align(32))]
    struct Aligned([[f32; 8]; 256]);
    static FLOATS: Aligned = Aligned(spread!(f32, 8));
    &FLOATS.0[usize::from(bits)]
}

#[inline(always)]
pub(crate) fn flag(is_set: bool) -> f32 {
    floats_of(is_set.into())[0]
}

/// As `flag`, for a loop that is to be vectorised, which the table behind `flag` would prevent.
#[inline(always)]
pub(crate) fn lane_flag(is_set: bool) -> f32 {
    u8::from(is_set).into()
}
