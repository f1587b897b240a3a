//! What a player can be shown. A new observation is a file here, and a name in the two lists below.

mod centered;
mod entities;
mod planes;
mod raw;
mod vector;

pub(crate) use entities::Entities;

use super::TradeMode;
use crate::Extent;
use crate::batch::{Field, Rows};
use crate::core::named;
use crate::games::cell::View;
use crate::policy::Architecture;

named! {
    ObsMode "obs" {
        Board "board",
        Window "window",
        Vector "vector",
        Entities "entities",
        Centered "centered",
        Raw "raw",
    }
}

impl ObsMode {
    pub(crate) fn observation(self) -> &'static Observation {
        match self {
            Self::Board => &planes::BOARD,
            Self::Window => &planes::WINDOW,
            Self::Vector => &vector::VECTOR,
            Self::Entities => &entities::ENTITIES,
            Self::Centered => &centered::CENTERED,
            Self::Raw => &raw::RAW,
        }
    }
}

pub(crate) struct Observation {
    /// The arrays that follow the mask.
    pub fields: fn(Extent) -> Vec<Field>,
    /// Writes the mask and those arrays for each view that is there.
    pub write: fn(TradeMode, &[Option<View>], &Extent, Rows),
    /// The class in `learn.networks` that the trainer takes by default.
    #[cfg_attr(not(feature = "python"), expect(dead_code))]
    pub network: Option<&'static str>,
    pub runner: Option<Runner>,
}

/// How a trained network runs natively over an observation.
#[derive(Clone, Copy)]
pub(crate) enum Runner {
    /// A perceptron. The function writes one view's mask, and the perceptron's other inputs.
    Perceptron(fn(TradeMode, View, &mut [i8], &mut [f32])),
    Entities,
}

impl Observation {
    pub fn architecture(&self) -> Option<Architecture> {
        self.runner.map(|runner| match runner {
            Runner::Perceptron(_) => Architecture::Perceptron,
            Runner::Entities => Architecture::Sets,
        })
    }
}
