//! Linear layers, and a perceptron of them. Sums run in a fixed order, so every platform gets the same numbers.

use std::array::from_fn;

use wide::{f32x8, u16x8};

use crate::Rng;
use crate::core::named;
use crate::core::processor::accelerated;

/// The most inputs or outputs of a layer, so that its numbers fit on the stack.
pub const WIDEST: usize = 1024;

named! {
    Activation "activation" { Relu "relu", Tanh "tanh" }
}

/// Outputs are padded to whole vectors of this many.
const LANES: usize = 8;
/// The sizes of the blocks that a layer's outputs are cut into, each of whose sums fit in registers.
const BLOCKS: [usize; 3] = [64, 32, LANES];

#[derive(Debug)]
pub struct Layer {
    pub inputs: usize,
    pub outputs: usize,
    /// The weights by block and input, aligned so that no load straddles two cache lines.
    weights: Vec<f32x8>,
    biases: Vec<f32>,
}

/// The places of a row's inputs that are not zero. About half are, in no pattern that a processor
/// could predict, so they are listed without a branch.
#[derive(Clone, Copy)]
pub struct Active<const WIDTH: usize> {
    places: [u16; WIDTH],
    count: usize,
}

impl<const WIDTH: usize> Active<WIDTH> {
    pub const NONE: Self = Self { places: [0; WIDTH], count: 0 };

    #[inline(always)]
    fn list(&mut self, inputs: &[f32]) {
        /// For each byte, the places of its set bits.
        static SET_BITS: [[u16; LANES]; 256] = {
            let (mut lists, mut index) = ([[0; LANES]; 256], 0);
            while index < 256 * LANES {
                let (byte, bit) = (index / LANES, index % LANES);
                lists[byte][(byte % (1 << bit)).count_ones() as usize] = bit as u16;
                index += 1;
            }
            lists
        };
        let ((vectors, rest), mut count, mut first) = (inputs.as_chunks::<LANES>(), 0, 0);
        for &vector in vectors {
            let bits = !f32x8::from(vector).simd_eq(f32x8::ZERO).to_bitmask() as u8;
            let places = u16x8::from(SET_BITS[usize::from(bits)]) + u16x8::splat(first);
            self.places[count..count + LANES].copy_from_slice(places.as_array());
            (count, first) = (count + bits.count_ones() as usize, first + LANES as u16);
        }
        for (&value, place) in rest.iter().zip(first..) {
            self.places[count] = place;
            count += usize::from(value != 0.0);
        }
        self.count = count;
    }
}

impl Layer {
    /// `weights` has a row for each output, as torch stores them.
    pub(super) fn new(inputs: usize, weights: &[f32], mut biases: Vec<f32>) -> Self {
        let (outputs, mut vectors, mut done) = (biases.len(), Vec::new(), 0);
        biases.resize(outputs.next_multiple_of(LANES), 0.0);
        while let Some(block) = BLOCKS.into_iter().find(|block| done + block <= biases.len()) {
            for input in 0..inputs {
                let weight =
                    |output: usize| weights.get(output * inputs + input).copied().unwrap_or(0.0);
                let vector =
                    |start: usize| f32x8::from(from_fn::<_, LANES, _>(|lane| weight(start + lane)));
                vectors.extend((done..done + block).step_by(LANES).map(vector));
            }
            done += block;
        }
        Self { inputs, outputs, weights: vectors, biases }
    }

    /// Writes each row's outputs, and zeros up to a whole vector. `WIDTH` is at least the size of both sides.
    #[inline(never)]
    pub fn apply<const WIDTH: usize>(
        &self,
        rows: &[impl AsRef<[f32]>],
        active: &mut [Active<WIDTH>],
        into: &mut [[f32; WIDTH]],
    ) {
        accelerated(
            #[inline(always)]
            || self.apply_to_rows(rows, active, into),
        );
    }

    #[inline(always)]
    fn apply_to_rows<const WIDTH: usize>(
        &self,
        rows: &[impl AsRef<[f32]>],
        active: &mut [Active<WIDTH>],
        into: &mut [[f32; WIDTH]],
    ) {
        for (row, active) in rows.iter().zip(&mut *active) {
            active.list(&row.as_ref()[..self.inputs]);
        }
        let mut done = 0;
        self.add_blocks::<{ BLOCKS[0] }, WIDTH>(rows, active, &mut done, into);
        self.add_blocks::<{ BLOCKS[1] }, WIDTH>(rows, active, &mut done, into);
        self.add_blocks::<{ BLOCKS[2] }, WIDTH>(rows, active, &mut done, into);
    }

    /// A block's weights stay in the nearest cache while the rows go by.
    #[inline(always)]
    fn add_blocks<const BLOCK: usize, const WIDTH: usize>(
        &self,
        rows: &[impl AsRef<[f32]>],
        active: &[Active<WIDTH>],
        done: &mut usize,
        into: &mut [[f32; WIDTH]],
    ) {
        while let Some(biases) = self.biases[*done..].first_chunk::<BLOCK>() {
            let weights = &bytemuck::cast_slice::<_, f32>(&self.weights)[*done * self.inputs..];
            let weights = &weights.as_chunks::<BLOCK>().0[..self.inputs];
            for ((row, active), into) in rows.iter().zip(active).zip(&mut *into) {
                let (inputs, mut sums) = (&row.as_ref()[..weights.len()], *biases);
                for &place in &active.places[..active.count] {
                    let (value, weights) =
                        (inputs[usize::from(place)], &weights[usize::from(place)]);
                    for lane in 0..BLOCK {
                        sums[lane] += value * weights[lane];
                    }
                }
                into[*done..][..BLOCK].copy_from_slice(&sums);
            }
            *done += BLOCK;
        }
    }
}

#[inline(always)]
pub fn relu(values: &mut [f32]) {
    // A plain comparison compiles to masked stores, which are slow on some processors.
    for value in values {
        *value = f32::from_bits((value.to_bits() as i32).max(0) as u32);
    }
}

/// A perceptron's working memory. Each layer reads one half of `values`, and writes the other.
#[repr(C, align(64))]
pub(super) struct Rows<const WIDTH: usize, const ROWS: usize> {
    values: [[[f32; WIDTH]; ROWS]; 2],
    active: [Active<WIDTH>; ROWS],
}

impl<const WIDTH: usize, const ROWS: usize> Default for Rows<WIDTH, ROWS> {
    #[inline(always)]
    fn default() -> Self {
        Self { values: [[[0.0; WIDTH]; ROWS]; 2], active: [Active::NONE; ROWS] }
    }
}

impl<const WIDTH: usize, const ROWS: usize> Rows<WIDTH, ROWS> {
    pub fn input(&mut self, row: usize) -> &mut [f32; WIDTH] {
        &mut self.values[0][row]
    }
}

#[derive(Debug)]
pub(super) struct Perceptron {
    pub layers: Vec<Layer>,
    /// The most inputs or outputs of a layer.
    pub width: usize,
    activation: Activation,
}

impl Perceptron {
    pub fn new(layers: Vec<Layer>, activation: Activation) -> Self {
        let width = layers.iter().map(|layer| layer.inputs.max(layer.outputs)).max().unwrap_or(0);
        Self { layers, width, activation }
    }

    /// The outputs for the first `count` rows of inputs. `WIDTH` is at least `width`.
    pub fn run<'r, const WIDTH: usize, const ROWS: usize>(
        &self,
        rows: &'r mut Rows<WIDTH, ROWS>,
        count: usize,
    ) -> &'r mut [[f32; WIDTH]] {
        accelerated(
            #[inline(always)]
            || {
                let [inputs, outputs] = &mut rows.values;
                let (mut inputs, mut outputs) = (&mut inputs[..count], &mut outputs[..count]);
                for (depth, layer) in self.layers.iter().enumerate() {
                    layer.apply_to_rows(inputs, &mut rows.active, outputs);
                    for row in outputs.iter_mut().filter(|_| depth + 1 < self.layers.len()) {
                        match self.activation {
                            Activation::Relu => relu(&mut row[..layer.outputs]),
                            Activation::Tanh => row[..layer.outputs]
                                .iter_mut()
                                .for_each(|value| *value = libm::tanhf(*value)),
                        }
                    }
                    (inputs, outputs) = (outputs, inputs);
                }
                inputs
            },
        )
    }
}

/// Fills `action` part by part, from the logits and the mask of all parts side by side. Returns
/// the action's probability, or 1 without `rng`.
pub fn choose_parts(
    logits: &[f32],
    mask: &[i8],
    sizes: &[i64],
    mut rng: Option<&mut Rng>,
    action: &mut [i64],
) -> f32 {
    let (mut start, mut probability) = (0, 1.0);
    for (part, &size) in action.iter_mut().zip(sizes) {
        let options = start..start + size as usize;
        start = options.end;
        let (option, share) = choose(&logits[options.clone()], &mask[options], rng.as_deref_mut());
        (*part, probability) = (option as i64, probability * share);
    }
    probability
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

/// One of the allowed options with its probability: drawn by the softmax of the logits or, without
/// `rng`, the likeliest.
fn choose(logits: &[f32], mask: &[i8], rng: Option<&mut Rng>) -> (usize, f32) {
    let allowed = || (0..logits.len()).filter(|&option| mask[option] != 0);
    let best = allowed()
        .reduce(|best, option| if logits[option] > logits[best] { option } else { best })
        .unwrap_or(0);
    let Some(rng) = rng else { return (best, 1.0) };
    let weight =
        |option| if option == best { 1.0 } else { libm::expf(logits[option] - logits[best]) };
    let total: f32 = allowed().map(weight).sum();
    let mut left = rng.unit() as f32 * total;
    let is_drawn = |&(_, weight): &(usize, f32)| {
        left -= weight;
        left < 0.0
    };
    let drawn = allowed().map(|option| (option, weight(option))).find(is_drawn);
    drawn.map_or((best, 1.0 / total), |(option, weight)| (option, weight / total))
}
