//! What a batch's arrays hold. Buffers, spaces and names all derive from it.

use serde::Serialize;

use crate::Extent;
use crate::batch::{Config, Encoding, Environment, Recipe, Schema};

/// A result has three numbers: a status, and two that the game defines.
pub const RESULT_FIELDS: usize = 3;

/// The indices of an observation's columns.
pub const MASK: usize = 0;
pub const FEATURES: usize = 1;
pub const PLANES: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Dtype {
    Bool,
    Int8,
    Uint8,
    Int32,
    Int64,
    Float32,
    Float64,
}

impl Dtype {
    pub fn bytes(self) -> usize {
        match self {
            Self::Bool | Self::Int8 | Self::Uint8 => 1,
            Self::Int32 | Self::Float32 => 4,
            Self::Int64 | Self::Float64 => 8,
        }
    }
}

/// The name and the bounds of a feature or a plane.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Label {
    pub name: String,
    pub low: f32,
    pub high: f32,
}

impl Label {
    /// Expands rows of (name, what `{}` in it stands for, low, high).
    pub(crate) fn expand(prefix: &str, rows: &[(&str, &[&str], f32, f32)]) -> Vec<Self> {
        let mut labels = Vec::new();
        for &(name, parts, low, high) in rows {
            let parts = if parts.is_empty() { &[""] } else { parts };
            labels.extend(parts.iter().map(|part| Self {
                name: format!("{prefix}{}", name.replace("{}", part)),
                low,
                high,
            }));
        }
        labels
    }
}

/// One named array, as one agent or one game has it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Field {
    pub name: &'static str,
    pub dtype: Dtype,
    pub shape: Vec<usize>,
    /// The names of the planes, or else of the numbers along the last axis. It may be empty.
    pub labels: Vec<Label>,
    pub has_planes: bool,
    /// The least and the greatest value of a field without labels.
    pub bounds: [f32; 2],
}

impl Field {
    pub fn new(name: &'static str, dtype: Dtype, shape: &[usize]) -> Self {
        let (shape, labels) = (shape.into(), Vec::new());
        Self { name, dtype, shape, labels, has_planes: false, bounds: [0.0, 1.0] }
    }

    pub fn within(self, low: f32, high: f32) -> Self {
        Self { bounds: [low, high], ..self }
    }

    /// Describes the column `MASK`.
    pub fn mask(len: usize) -> Self {
        Self::new("action_mask", Dtype::Int8, &[len])
    }

    /// Labelled floats, for each member of a set of the shape `members`.
    pub fn floats(name: &'static str, members: &[usize], labels: Vec<Label>) -> Self {
        let field = Self::new(name, Dtype::Float32, &[members, &[labels.len()]].concat());
        Self { labels, ..field }
    }

    /// Describes the column `PLANES`.
    pub fn planes(dtype: Dtype, labels: Vec<Label>, [height, width]: [usize; 2]) -> Self {
        let field = Self::new("observation", dtype, &[labels.len(), height, width]);
        Self { labels, has_planes: true, ..field }
    }

    /// The number of elements in the array.
    pub fn size(&self) -> usize {
        self.shape.iter().product()
    }

    pub fn bytes(&self) -> usize {
        self.size() * self.dtype.bytes()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Layout {
    /// The number of learners in each game.
    pub agents: usize,
    pub extent: Extent,
    pub observation: Vec<Field>,
    /// The size of each part of an action.
    pub action_sizes: &'static [i64],
    /// Empty unless the full info is asked for: the result, the counts, the game's details and,
    /// with the players' own reward, what each player was paid and whether it has left.
    pub info: Vec<Field>,
    pub state: Field,
    pub arrays: Vec<Field>,
    pub result_names: [&'static str; RESULT_FIELDS],
    pub statuses: &'static [&'static str],
}

impl Layout {
    /// Lays out arrays of this extent for the games of this configuration.
    pub(in crate::batch) fn new<E: Environment>(config: &Config<E>, extent: Extent) -> Self {
        let Recipe { encoding, agents, full_info, .. } = &config.recipe;
        let Schema { members, details, state, arrays } = E::schema(extent, &config.recipe);
        let results = E::RESULTS.iter().map(|name| Field::new(name, Dtype::Int64, &[]));
        let counts =
            E::COUNTS.iter().map(|name| Field::new(name, Dtype::Int64, members.as_slice()));
        let own = [("player_rewards", Dtype::Float32), ("player_terminated", Dtype::Bool)]
            .map(|(name, dtype)| Field::new(name, dtype, members.as_slice()));
        let details = details.into_iter().chain(own.into_iter().filter(|_| config.pays_own));
        Self {
            agents: *agents,
            extent,
            observation: if *agents == 0 { Vec::new() } else { encoding.fields(extent) },
            action_sizes: config.actions.sizes,
            info: results.chain(counts).chain(details).filter(|_| *full_info).collect(),
            state,
            arrays,
            result_names: E::RESULTS,
            statuses: E::STATUSES,
        }
    }

    pub(in crate::batch) fn bytes_per_game(&self) -> usize {
        let arrays: usize = self.observation.iter().chain(&self.info).map(Field::bytes).sum();
        self.agents * (arrays + 8 * (self.action_sizes.len() + RESULT_FIELDS + 2))
    }
}
