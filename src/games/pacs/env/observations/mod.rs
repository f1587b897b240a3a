//! What a player can be shown. A new observation is a file here, and a name in the two lists below.

pub(crate) mod destinations;
mod planes;
mod raw;
pub(crate) mod vector;

use super::{Modes, action};
use crate::Extent;
use crate::batch::{Field, MASK, Row, Rows};
use crate::core::named;
use crate::core::processor::accelerated;
use crate::games::pacs::{Actions, Guide, View};
use crate::policy::Architecture;

named! {
    ObsMode "obs" {
        Board "board",
        Window "window",
        Vector "vector",
        Destinations "destinations",
        Raw "raw",
    }
}

impl ObsMode {
    pub(crate) fn observation(self) -> &'static Observation {
        match self {
            Self::Board => &planes::BOARD,
            Self::Window => &planes::WINDOW_PLANES,
            Self::Vector => &vector::VECTOR,
            Self::Destinations => &destinations::DESTINATIONS,
            Self::Raw => &raw::RAW,
        }
    }
}

/// Gets the views, and the assistant of each viewer that has a memory.
type Writer = fn(&Modes, &[Option<View>], &[Option<&Guide>], &Extent, Rows);

pub(crate) struct Observation {
    /// The arrays that follow the mask.
    pub fields: fn(&Modes, Extent) -> Vec<Field>,
    /// Writes the mask and those arrays for each row.
    pub write: Writer,
    /// The class in `learn.networks` that the trainer takes by default.
    #[cfg_attr(not(feature = "python"), expect(dead_code))]
    pub network: Option<&'static str>,
    /// What kind of trained network runs natively over it.
    pub runner: Option<Architecture>,
}

/// For observations whose actions are single moves: writes each mask, and lets `write` do the rest.
#[inline(always)]
fn write_each(views: &[Option<View>], mut into: Rows, write: impl Fn(View, &mut Row)) {
    accelerated(
        #[inline(always)]
        || {
            for (row, view) in views.iter().enumerate() {
                let mut into = into.row(row);
                let Some(view) = *view else {
                    into.clear();
                    action::write_mask(Actions::default(), false, into.get(MASK));
                    continue;
                };
                write(view, &mut into);
                action::write_mask(view.legal_actions(), view.can_talk(), into.get(MASK));
            }
        },
    );
}
