//! What a batch's arrays hold. Buffers, spaces and names all derive from it.

use serde::Serialize;

use crate::Extent;
use crate::batch::{Config, Encoding, Environment, Recipe, Schema};

/// The numbers that tell an agent how its game ended: a status and two more.
pub const RESULT_FIELDS: usize = 3;

/// The columns of an observation.
pub const MASK: usize = 0;
pub const FEATURES: usize = 1;
pub const PLANES: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Dtype {
    Bool,
    Int8,
    Uint8,
    Int64,
    Float32,
    Float64,
}

impl Dtype {
    pub fn bytes(self) -> usize {
        match self {
            Self::Bool | Self::Int8 | Self::Uint8 => 1,
            Self::Float32 => 4,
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
    /// Along the first axis of planes, and the last of floats.
    pub labels: Vec<Label>,
}

impl Field {
    pub fn new(name: &'static str, dtype: Dtype, shape: &[usize]) -> Self {
        Self { name, dtype, shape: shape.into(), labels: Vec::new() }
    }

    /// Labelled floats, for each member of a set of the shape `members`.
    pub fn floats(name: &'static str, members: &[usize], labels: Vec<Label>) -> Self {
        Self { name, dtype: Dtype::Float32, shape: [members, &[labels.len()]].concat(), labels }
    }

    /// The columns `MASK`, `FEATURES` and, if there are any planes, `PLANES`.
    pub fn observation(
        mask: usize,
        features: Vec<Label>,
        planes: Vec<Label>,
        [height, width]: [usize; 2],
    ) -> Vec<Self> {
        let mask = Self::new("action_mask", Dtype::Int8, &[mask]);
        if planes.is_empty() {
            return vec![mask, Self::floats("observation", &[], features)];
        }
        let shape = vec![planes.len(), height, width];
        let planes = Self { name: "observation", dtype: Dtype::Uint8, shape, labels: planes };
        vec![mask, Self::floats("features", &[], features), planes]
    }

    pub fn bytes(&self) -> usize {
        self.shape.iter().product::<usize>() * self.dtype.bytes()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Layout {
    /// Learners in each game.
    pub agents: usize,
    pub extent: Extent,
    pub observation: Vec<Field>,
    /// Each part of an action is a number below its size.
    pub action_sizes: &'static [i64],
    /// Empty unless the full info is asked for: the result, the counts, and the game's details.
    pub info: Vec<Field>,
    pub state: Field,
    pub arrays: Vec<Field>,
    pub result_names: [&'static str; RESULT_FIELDS],
    pub statuses: &'static [&'static str],
}

impl Layout {
    /// For games of this configuration, in arrays of this extent.
    pub(in crate::batch) fn new<E: Environment>(config: &Config<E>, extent: Extent) -> Self {
        let Recipe { encoding, agents, full_info, .. } = &config.recipe;
        let Schema { members, details, state, arrays } = E::schema(extent, *agents, encoding);
        let results = E::RESULTS.iter().map(|name| Field::new(name, Dtype::Int64, &[]));
        let counts =
            E::COUNTS.iter().map(|name| Field::new(name, Dtype::Int64, members.as_slice()));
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
