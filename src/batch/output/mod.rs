//! The arrays that a batch fills, and how it fills them.

mod buffers;
mod columns;
mod flags;
mod layout;
mod observe;

pub use buffers::{Buffers, Observed, OutcomeLists, Outcomes};
pub use columns::{Columns, PerColumn, Row, Rows};
pub(crate) use flags::{at_most, bytes_of, flag, floats_of, lane_flag};
pub use layout::{Dtype, FEATURES, Field, Label, Layout, MASK, PLANES, RESULT_FIELDS};
pub(super) use observe::{VIEWS_AT_ONCE, observe};
