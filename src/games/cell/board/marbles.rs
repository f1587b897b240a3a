//! Colours and sacks.

use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

use crate::core::error::{Result, within};
use crate::core::named;

named! {
    Color "a colour" { Red "red", Green "green", Blue "blue", Yellow "yellow", Purple "purple", Orange "orange" }
}

/// A number of marbles for each colour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sack(pub [i64; 6]);

impl Sack {
    /// The most that a sack holds of a colour: beyond it, floats no longer count single marbles.
    pub const CAPACITY: i64 = 1 << 53;

    pub const fn filled(count: i64) -> Self {
        Self([count; 6])
    }

    /// Refuses counts that no sack can hold.
    pub fn checked(self) -> Result<Self> {
        for count in self.0 {
            within("a number of marbles", count, 0..=Self::CAPACITY)?;
        }
        Ok(self)
    }

    #[inline(always)]
    pub fn total(&self) -> i64 {
        self.0.iter().sum()
    }

    #[inline(always)]
    pub fn least(&self) -> i64 {
        self.0.into_iter().fold(i64::MAX, i64::min)
    }
}

impl Index<Color> for Sack {
    type Output = i64;

    fn index(&self, color: Color) -> &i64 {
        &self.0[color as usize]
    }
}

impl IndexMut<Color> for Sack {
    fn index_mut(&mut self, color: Color) -> &mut i64 {
        &mut self.0[color as usize]
    }
}
