/// The numbers that tell an agent how its game ended: a status and two more.
pub const RESULT_FIELDS: usize = 3;

#[derive(Clone, Debug)]
pub struct Plane {
    pub name: String,
    pub high: u8,
}

#[derive(Clone, Debug)]
pub struct Feature {
    pub name: String,
    pub low: f32,
    pub high: f32,
}

impl Feature {
    /// Expands rows of (name, what `{}` in it stands for, low, high).
    pub(crate) fn table(prefix: &str, rows: &[(&str, &[&str], f32, f32)]) -> Vec<Self> {
        let mut features = Vec::new();
        for &(name, parts, low, high) in rows {
            let parts = if parts.is_empty() { &[""] } else { parts };
            features.extend(parts.iter().map(|part| Self {
                name: format!("{prefix}{}", name.replace("{}", part)),
                low,
                high,
            }));
        }
        features
    }
}

/// What one agent sees and does. Buffers, spaces and names all derive from it.
#[derive(Clone, Debug)]
pub struct Layout {
    /// Learners in each game.
    pub agents: usize,
    /// Empty for a flat observation.
    pub planes: Vec<Plane>,
    pub plane_shape: [usize; 2],
    pub features: Vec<Feature>,
    pub mask_len: usize,
    /// Each part of an action is a number below its size.
    pub action_sizes: Vec<i64>,
    pub result_names: [&'static str; RESULT_FIELDS],
    /// What the first number of a result stands for.
    pub statuses: &'static [&'static str],
}

impl Layout {
    pub fn planes_len(&self) -> usize {
        self.planes.len() * self.plane_shape[0] * self.plane_shape[1]
    }

    pub(super) fn bytes_per_game(&self) -> usize {
        let observation = self.planes_len() + 4 * self.features.len() + self.mask_len;
        self.agents * (observation + 8 * (self.action_sizes.len() + RESULT_FIELDS + 2))
    }
}
