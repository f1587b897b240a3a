use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use safetensors::{Dtype, SafeTensors};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize, Serializer};

use super::header::{Architecture, Header};
use super::network::{Layer, Perceptron, WIDEST};
use crate::core::error::{Result, ensure, invalid};
use crate::core::sharing::Shared;
use crate::core::text::{excerpt, read_bytes};

const FILE_LIMIT: usize = 64 << 20;

/// A network from an action mask and an observation to the logits of an action's parts.
#[derive(Debug, Deserialize)]
#[serde(try_from = "Vec<u8>")]
pub struct Policy {
    bytes: Vec<u8>,
    pub header: Header,
    /// The perceptron has no layers with `Architecture::Sets`.
    pub(super) perceptron: Perceptron,
    named: BTreeMap<String, Arc<Layer>>,
}

impl Serialize for Policy {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&self.bytes)
    }
}

impl TryFrom<Vec<u8>> for Policy {
    type Error = crate::Error;

    fn try_from(bytes: Vec<u8>) -> Result<Self> {
        Self::parse(bytes)
    }
}

impl Policy {
    /// The policy in a file or else the shipped one, as `adapt` takes it for its game.
    pub fn open<T>(
        file: Option<&Path>,
        shipped: &[u8],
        adapt: impl FnOnce(Shared<Self>) -> Result<T>,
    ) -> Result<T> {
        match file {
            Some(path) => Self::shared(&read_bytes(path, FILE_LIMIT)?)
                .and_then(adapt)
                .map_err(|error| error.at(path.display())),
            None => adapt(Self::shared(shipped)?),
        }
    }

    /// All bots of one file share its weights, which then take their room in the caches only once.
    fn shared(bytes: &[u8]) -> Result<Shared<Self>> {
        static IN_USE: Mutex<Vec<Weak<Policy>>> = Mutex::new(Vec::new());
        let in_use = || IN_USE.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(same) =
            in_use().iter().filter_map(Weak::upgrade).find(|policy| policy.bytes == bytes)
        {
            return Ok(Shared(same));
        }
        let (policy, mut in_use) = (Arc::new(Self::parse(bytes.into())?), in_use());
        in_use.retain(|policy| policy.strong_count() > 0);
        in_use.push(Arc::downgrade(&policy));
        Ok(Shared(policy))
    }

    #[cfg(feature = "python")]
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
        let header = Header::read(metadata)?;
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
        let layer = |name: &str| {
            let ((shape, weights), (_, biases)) =
                (floats(format!("{name}.weight"))?, floats(format!("{name}.bias"))?);
            let [outputs @ 1..=WIDEST, inputs @ 1..=WIDEST] = shape[..] else {
                return Err(invalid!(
                    "{name}.weight must be a matrix of 1 to {WIDEST} a side, not {shape:?}"
                ));
            };
            ensure!(biases.len() == outputs, "{name}.bias does not fit its weights");
            Ok(Layer::new(inputs, &weights, biases))
        };
        let (mut layers, mut named) = (Vec::<Layer>::new(), BTreeMap::new());
        if header.architecture != Architecture::Sets {
            for depth in 0..tensors.len().div_ceil(2).max(1) {
                let next = layer(&format!("layers.{depth}"))?;
                ensure!(
                    layers.last().is_none_or(|before| before.outputs == next.inputs),
                    "layer {depth} does not fit the one before"
                );
                layers.push(next);
            }
        } else {
            for name in tensors.names().into_iter().filter_map(|name| name.strip_suffix(".weight"))
            {
                named.insert(name.to_owned(), Arc::new(layer(name)?));
            }
        }
        let perceptron = Perceptron::new(layers, header.activation);
        Ok(Self { bytes, header, perceptron, named })
    }

    /// One layer of a network that is no perceptron, which only its game knows how to run.
    pub fn layer(&self, name: &str, inputs: usize) -> Result<Arc<Layer>> {
        let layer =
            self.named.get(name).ok_or_else(|| invalid!("it has no tensor {name}.weight"))?;
        ensure!(layer.inputs == inputs, "{name}.weight has {} inputs, not {inputs}", layer.inputs);
        Ok(Arc::clone(layer))
    }

    /// The bytes that decide how the policy plays. The order of a file's header and its record of
    /// settings do not count.
    #[cfg(feature = "python")]
    pub fn essence(&self) -> Vec<u8> {
        let (header, stored) = SafeTensors::read_metadata(&self.bytes).expect("it was parsed");
        let fields: BTreeMap<_, _> =
            stored.metadata().iter().flatten().filter(|(key, _)| *key != "settings").collect();
        let fields = fields.into_iter().flat_map(|(key, value)| [key.as_bytes(), value.as_bytes()]);
        fields.chain(self.bytes.get(8 + header..)).collect::<Vec<_>>().concat()
    }

    /// The whole file.
    #[cfg(feature = "python")]
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn inputs(&self) -> usize {
        self.perceptron.layers.first().map_or(0, |layer| layer.inputs)
    }

    pub fn outputs(&self) -> usize {
        self.perceptron.layers.last().map_or(0, |layer| layer.outputs)
    }

    /// The settings by which it sees and acts, as `game` reads them.
    pub fn encoding<T: DeserializeOwned>(&self, game: &str) -> Result<T> {
        ensure!(self.header.game == game, "it plays {}, not {game:?}", excerpt(&self.header.game));
        T::deserialize(&self.header.encoding)
            .map_err(|error| invalid!("its encoding: {}", error.to_string().escape_debug()))
    }

    /// `native` is the architecture that runs natively over the observation `obs`, if any does.
    pub fn check_architecture(&self, obs: &str, native: Option<Architecture>) -> Result<()> {
        let own = self.header.architecture;
        ensure!(native == Some(own), "no {own} runs natively over obs={obs:?}");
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
}
