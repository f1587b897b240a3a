//! From observations to a perceptron's logits, in memory on the stack.

use super::Policy;
use super::network::{Rows, WIDEST};

/// The width of a usual network. Clearing memory for the widest would take a fifth of a usual one's
/// time.
const USUAL: usize = 256;

/// Memory for several observations to go through a usual perceptron at once.
pub type Together = Workspace<USUAL, 12>;

pub struct Workspace<const WIDTH: usize, const ROWS: usize> {
    masks: [[i8; WIDTH]; ROWS],
    rows: Rows<WIDTH, ROWS>,
}

impl<const WIDTH: usize, const ROWS: usize> Workspace<WIDTH, ROWS> {
    pub const ROWS: usize = ROWS;
}

impl<const WIDTH: usize, const ROWS: usize> Default for Workspace<WIDTH, ROWS> {
    #[inline(always)]
    fn default() -> Self {
        Self { masks: [[0; WIDTH]; ROWS], rows: Rows::default() }
    }
}

impl Policy {
    /// Replaces the perceptron's inputs at the front of `values` with the logits.
    #[cfg(feature = "python")]
    pub fn run(&self, values: &mut [f32; WIDEST]) {
        let mut rows = Rows::<WIDEST, 1>::default();
        *rows.input(0) = *values;
        *values = self.perceptron.run(&mut rows, 1)[0];
    }

    /// Hands the perceptron's logits and the mask to `read`. `observe` writes the mask, and the features.
    pub fn think<T>(
        &self,
        mut observe: impl FnMut(&mut [i8], &mut [f32]),
        read: impl FnOnce(&mut [f32], &mut [i8]) -> T,
    ) -> T {
        let observe = |_, mask: &mut [i8], features: &mut [f32]| observe(mask, features);
        if self.can_think_together() {
            self.think_alone::<USUAL, T>(observe, read)
        } else {
            self.think_alone::<WIDEST, T>(observe, read)
        }
    }

    fn think_alone<const WIDTH: usize, T>(
        &self,
        observe: impl FnMut(usize, &mut [i8], &mut [f32]),
        read: impl FnOnce(&mut [f32], &mut [i8]) -> T,
    ) -> T {
        let mut workspace = Workspace::<WIDTH, 1>::default();
        let (logits, masks) = self.think_together(&mut workspace, 1, observe);
        read(&mut logits[0], &mut masks[0])
    }

    /// The first output for each of some rows of inputs, which lie end to end.
    pub fn score_each(&self, rows: &[f32], scores: &mut [f32]) {
        if self.can_think_together() {
            self.score_in::<USUAL, 8>(rows, scores);
        } else {
            self.score_in::<WIDEST, 1>(rows, scores);
        }
    }

    fn score_in<const WIDTH: usize, const ROWS: usize>(&self, rows: &[f32], scores: &mut [f32]) {
        let (mut memory, inputs) = (Rows::<WIDTH, ROWS>::default(), self.inputs());
        for (rows, scores) in rows.chunks(ROWS * inputs).zip(scores.chunks_mut(ROWS)) {
            for (index, row) in rows.chunks(inputs).enumerate() {
                memory.input(index)[..inputs].copy_from_slice(row);
            }
            let outputs = self.perceptron.run(&mut memory, rows.len() / inputs);
            scores.iter_mut().zip(outputs).for_each(|(score, outputs)| *score = outputs[0]);
        }
    }

    pub fn can_think_together(&self) -> bool {
        self.perceptron.width <= USUAL
    }

    /// The logits and the mask of each of `count` rows.
    pub fn think_together<'r, const WIDTH: usize, const ROWS: usize>(
        &self,
        workspace: &'r mut Workspace<WIDTH, ROWS>,
        count: usize,
        mut observe: impl FnMut(usize, &mut [i8], &mut [f32]),
    ) -> (&'r mut [[f32; WIDTH]], &'r mut [[i8; WIDTH]]) {
        for (row, mask) in workspace.masks[..count].iter_mut().enumerate() {
            let (flags, features) =
                workspace.rows.input(row)[..self.inputs()].split_at_mut(self.outputs());
            observe(row, &mut mask[..flags.len()], features);
            flags.iter_mut().zip(mask).for_each(|(flag, allowed)| *flag = (*allowed).into());
        }
        (self.perceptron.run(&mut workspace.rows, count), &mut workspace.masks)
    }
}
