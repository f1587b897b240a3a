use std::collections::HashMap;
use std::path::Path;

use safetensors::{Dtype, SafeTensors};

use super::network::{Layer, Network, WIDEST, choose};
use crate::Chance;
use crate::error::{Result, ensure, invalid};
use crate::text::{excerpt, read_bytes};

const FORMAT: &str = "leprechaun-policy";
const VERSION: &str = "1";
/// The `-v0` of the environments whose observations this release makes.
const OBSERVATION_VERSION: &str = "0";
const FILE_LIMIT: usize = 64 << 20;

/// A network from an action mask and a `"vector"` observation to the logits of an action's parts.
#[derive(Debug)]
pub struct Policy {
    pub(super) bytes: Vec<u8>,
    metadata: HashMap<String, String>,
    network: Network,
    inputs: usize,
}

impl Policy {
    pub fn load(path: &Path) -> Result<Self> {
        Self::parse(read_bytes(path, FILE_LIMIT)?).map_err(|error| error.at(path.display()))
    }

    pub fn parse(bytes: Vec<u8>) -> Result<Self> {
        let unreadable = |error| {
            invalid!("this is not a whole safetensors file ({})", format!("{error}").escape_debug())
        };
        let metadata = SafeTensors::read_metadata(&bytes)
            .map_err(unreadable)?
            .1
            .metadata()
            .clone()
            .unwrap_or_default();
        let field = |key: &str| metadata.get(key).map_or("", String::as_str);
        ensure!(field("format") == FORMAT, "this is not a policy that leprechaun.learn exported");
        for (key, known) in
            [("version", VERSION), ("observation_version", OBSERVATION_VERSION), ("obs", "vector")]
        {
            ensure!(
                field(key) == known,
                "its {key} is {}, and this release reads {known:?}",
                excerpt(field(key))
            );
        }
        let tensors = SafeTensors::deserialize(&bytes).map_err(unreadable)?;
        let floats = |name: String| -> Result<(Vec<usize>, Vec<f32>)> {
            let tensor = tensors.tensor(&name).map_err(|_| invalid!("it has no tensor {name}"))?;
            let values: Vec<f32> = tensor
                .data()
                .as_chunks()
                .0
                .iter()
                .map(|&bytes| f32::from_le_bytes(bytes))
                .collect();
            ensure!(
                tensor.dtype() == Dtype::F32 && values.iter().all(|value| value.is_finite()),
                "{name} must be finite float32"
            );
            Ok((tensor.shape().into(), values))
        };
        let (mut layers, mut widths) = (Vec::new(), Vec::new());
        for depth in 0..tensors.len().div_ceil(2).max(1) {
            let ((shape, weights), (_, biases)) = (
                floats(format!("layers.{depth}.weight"))?,
                floats(format!("layers.{depth}.bias"))?,
            );
            let [outputs @ 1..=WIDEST, inputs @ 1..=WIDEST] = shape[..] else {
                return Err(invalid!(
                    "layers.{depth}.weight must be a matrix of 1 to {WIDEST} a side, not {shape:?}"
                ));
            };
            ensure!(
                biases.len() == outputs
                    && widths.last().is_none_or(|&(_, before)| before == inputs),
                "layer {depth} does not fit the one before"
            );
            let weights = (0..inputs * outputs)
                .map(|index| weights[index % outputs * inputs + index / outputs])
                .collect();
            layers.push(Layer { weights, biases });
            widths.push((inputs, outputs));
        }
        let network = Network { layers, activation: field("activation").parse()? };
        Ok(Self { inputs: widths[0].0, bytes, metadata, network })
    }

    pub fn field(&self, key: &str) -> &str {
        self.metadata.get(key).map_or("", String::as_str)
    }

    pub fn inputs(&self) -> usize {
        self.inputs
    }

    pub fn outputs(&self) -> usize {
        self.network.layers.last().map_or(0, |layer| layer.biases.len())
    }

    pub fn check_game(&self, game: &str) -> Result<()> {
        ensure!(
            self.field("game") == game,
            "it plays {}, not {game:?}",
            excerpt(self.field("game"))
        );
        Ok(())
    }

    pub fn check_shape(&self, inputs: usize, outputs: usize) -> Result<()> {
        let found = (self.inputs(), self.outputs());
        ensure!(
            found == (inputs, outputs),
            "it has {} inputs and {} outputs, not the {inputs} and {outputs} of its settings",
            found.0,
            found.1
        );
        Ok(())
    }

    /// Replaces the inputs at the front of `values` with the logits.
    pub fn run(&self, values: &mut [f32; WIDEST]) {
        self.network.run(values);
    }

    /// Fills `action` part by part. `observe` writes the mask, and the features.
    pub fn act(
        &self,
        sizes: &[i64],
        mut chance: Option<&mut Chance>,
        observe: impl FnOnce(&mut [i8], &mut [f32]),
        action: &mut [i64],
    ) {
        let (mut mask, mut values) = ([0; WIDEST], [0.0; WIDEST]);
        let (flags, features) = values[..self.inputs].split_at_mut(self.outputs());
        observe(&mut mask[..flags.len()], features);
        flags.iter_mut().zip(mask).for_each(|(flag, allowed)| *flag = allowed.into());
        self.run(&mut values);
        let mut start = 0;
        for (part, &size) in action.iter_mut().zip(sizes) {
            let options = start..start + size as usize;
            start = options.end;
            *part = choose(&values[options.clone()], &mask[options], chance.as_deref_mut()) as i64;
        }
    }
}
