//! Linear layers, and a perceptron of them. Sums run in a fixed order, so every platform gets the same numbers.

use wide::f32x8;

use crate::Chance;
use crate::core::named;
use crate::core::processor::accelerated;

/// The most inputs or outputs of a layer, so that its numbers fit on the stack.
pub const WIDEST: usize = 1024;

named! {
    Activation "activation" { Relu "relu", Tanh "tanh" }
}

/// Rows are padded to whole vectors of this many.
const LANES: usize = 8;

#[derive(Debug)]
pub struct Layer {
    pub inputs: usize,
    pub outputs: usize,
    /// A padded row for each input, aligned so that no load straddles two cache lines.
    weights: Vec<f32x8>,
    biases: Vec<f32>,
}

impl Layer {
    /// `weights` has a row for each output, as torch stores them.
    pub(super) fn new(inputs: usize, weights: &[f32], mut biases: Vec<f32>) -> Self {
        let (outputs, stride) = (biases.len(), biases.len().next_multiple_of(LANES));
        let weight = |index: usize| {
            weights.get(index % stride * inputs + index / stride).copied().unwrap_or(0.0)
        };
        biases.resize(stride, 0.0);
        let vector = |start: usize| {
            f32x8::from(std::array::from_fn::<_, LANES, _>(|lane| weight(start + lane)))
        };
        Self {
            inputs,
            outputs,
            weights: (0..inputs * stride).step_by(LANES).map(vector).collect(),
            biases,
        }
    }

    /// Writes the outputs, and zeros up to a whole vector. `WIDTH` is at least the size of both sides.
    ///
    /// Half of all inputs are zero, in no pattern that a processor could predict. So those that count
    /// are listed without a branch, and a block of sums then stays in registers while the list goes by.
    #[inline(always)]
    pub fn apply<const WIDTH: usize>(&self, inputs: &[f32], into: &mut [f32; WIDTH]) {
        let (mut places, mut count) = ([0u16; WIDTH], 0);
        for (place, &value) in inputs[..self.inputs].iter().enumerate() {
            places[count % WIDTH] = place as u16;
            count += usize::from(value != 0.0);
        }
        let (places, mut done) = (&places[..count], 0);
        self.add_blocks::<64>(inputs, places, &mut done, into);
        self.add_blocks::<32>(inputs, places, &mut done, into);
        self.add_blocks::<LANES>(inputs, places, &mut done, into);
    }

    #[inline(always)]
    fn add_blocks<const BLOCK: usize>(
        &self,
        inputs: &[f32],
        places: &[u16],
        done: &mut usize,
        into: &mut [f32],
    ) {
        let (stride, weights) = (self.biases.len(), bytemuck::cast_slice::<_, f32>(&self.weights));
        while let Some(&(mut sums)) = self.biases[*done..].first_chunk::<BLOCK>() {
            for &place in places {
                let (value, start) =
                    (inputs[usize::from(place)], usize::from(place) * stride + *done);
                let row = &weights[start..start + BLOCK];
                for lane in 0..BLOCK {
                    sums[lane] += value * row[lane];
                }
            }
            into[*done..][..BLOCK].copy_from_slice(&sums);
            *done += BLOCK;
        }
    }
}

#[inline(always)]
pub fn relu(values: &mut [f32]) {
    values.iter_mut().for_each(|value| *value = if *value > 0.0 { *value } else { 0.0 });
}

#[derive(Debug)]
pub(super) struct Perceptron {
    pub layers: Vec<Layer>,
    pub activation: Activation,
}

impl Perceptron {
    pub fn width(&self) -> usize {
        self.layers.iter().map(|layer| layer.inputs.max(layer.outputs)).max().unwrap_or(0)
    }

    /// Replaces the inputs at the front of `values` with the outputs. `WIDTH` is at least `width`.
    pub fn run<const WIDTH: usize>(&self, values: &mut [f32; WIDTH]) {
        accelerated(
            #[inline(always)]
            || {
                let mut sums = [0.0; WIDTH];
                for (depth, layer) in self.layers.iter().enumerate() {
                    layer.apply(values, &mut sums);
                    let outputs = &mut values[..layer.outputs];
                    outputs.copy_from_slice(&sums[..layer.outputs]);
                    match self.activation {
                        _ if depth + 1 == self.layers.len() => {}
                        Activation::Relu => relu(outputs),
                        Activation::Tanh => {
                            outputs.iter_mut().for_each(|value| *value = libm::tanhf(*value))
                        }
                    }
                }
            },
        );
    }
}

/// Fills `action` part by part, from the logits and the mask of all parts side by side.
pub fn choose_parts(
    logits: &[f32],
    mask: &[i8],
    sizes: &[i64],
    mut chance: Option<&mut Chance>,
    action: &mut [i64],
) {
    let mut start = 0;
    for (part, &size) in action.iter_mut().zip(sizes) {
        let options = start..start + size as usize;
        start = options.end;
        *part = choose(&logits[options.clone()], &mask[options], chance.as_deref_mut()) as i64;
    }
}

/// The softmax of the allowed options' logits.
pub fn probabilities(logits: &[f32], mask: &[i8]) -> Vec<f32> {
    let allowed = || {
        logits
            .iter()
            .zip(mask)
            .map(|(&logit, &flag)| if flag != 0 { logit } else { f32::NEG_INFINITY })
    };
    let most = allowed().fold(f32::MIN, f32::max);
    let total: f32 = allowed().map(|logit| libm::expf(logit - most)).sum();
    allowed().map(|logit| libm::expf(logit - most) / total).collect()
}

/// One of the allowed options: drawn by the softmax of the logits or, without `chance`, the likeliest.
fn choose(logits: &[f32], mask: &[i8], chance: Option<&mut Chance>) -> usize {
    let allowed = || (0..logits.len()).filter(|&option| mask[option] != 0);
    let best = allowed()
        .reduce(|best, option| if logits[option] > logits[best] { option } else { best })
        .unwrap_or(0);
    let Some(chance) = chance else { return best };
    let weight = |option: usize| libm::expf(logits[option] - logits[best]);
    let mut left = chance.unit() as f32 * allowed().map(weight).sum::<f32>();
    let is_drawn = |&option: &usize| {
        left -= weight(option);
        left < 0.0
    };
    allowed().find(is_drawn).unwrap_or(best)
}
