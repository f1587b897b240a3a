//! A multi-layer perceptron. Sums run in a fixed order, so every platform gets the same numbers.

use crate::Chance;
use crate::error::named;

/// The most inputs or outputs of a layer, so that its numbers fit on the stack.
pub const WIDEST: usize = 1024;

named! {
    Activation "activation" { Relu "relu", Tanh "tanh" }
}

#[derive(Debug)]
pub(super) struct Layer {
    /// A row for each input.
    pub weights: Vec<f32>,
    pub biases: Vec<f32>,
}

#[derive(Debug)]
pub(super) struct Network {
    pub layers: Vec<Layer>,
    pub activation: Activation,
}

impl Network {
    /// Replaces the inputs at the front of `values` with the outputs.
    pub fn run(&self, values: &mut [f32; WIDEST]) {
        let mut sums = [0.0; WIDEST];
        for (depth, Layer { weights, biases }) in self.layers.iter().enumerate() {
            let sums = &mut sums[..biases.len()];
            sums.copy_from_slice(biases);
            for (row, &value) in
                weights.chunks_exact(biases.len()).zip(&*values).filter(|(_, value)| **value != 0.0)
            {
                sums.iter_mut().zip(row).for_each(|(sum, weight)| *sum += value * weight);
            }
            for (value, &sum) in values.iter_mut().zip(&*sums) {
                *value = match self.activation {
                    _ if depth + 1 == self.layers.len() => sum,
                    Activation::Relu => sum.max(0.0),
                    Activation::Tanh => libm::tanhf(sum),
                };
            }
        }
    }
}

/// One of the allowed options: drawn by the softmax of the logits or, without `chance`, the likeliest.
pub(super) fn choose(logits: &[f32], mask: &[i8], chance: Option<&mut Chance>) -> usize {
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
