use rand::distr::weighted::WeightedIndex;

use super::error::{Result, ensure, invalid};
use super::rng::{Rng, Stream};

/// A setting that each game draws afresh. A fixed setting has a single choice, and draws nothing.
pub struct OneOf<T> {
    choices: Vec<T>,
    weights: Option<WeightedIndex<f64>>,
}

impl<T> OneOf<T> {
    pub fn new(choices: Vec<T>, weights: &[f64]) -> Result<Self> {
        ensure!(choices.len() == weights.len(), "expected a weight for each choice");
        let weights =
            WeightedIndex::new(weights).map_err(|error| invalid!("bad weights: {error}"))?;
        Ok(Self { weights: (choices.len() > 1).then_some(weights), choices })
    }

    pub fn choices(&self) -> &[T] {
        &self.choices
    }

    pub(crate) fn varies(&self) -> bool {
        self.weights.is_some()
    }

    /// The index of the choice for the game with this seed.
    #[inline]
    pub(crate) fn index(&self, seed: u64, stream: Stream) -> usize {
        self.weights.as_ref().map_or(0, |weights| Rng::new(seed, stream).sample(weights))
    }

    #[inline]
    pub(crate) fn draw(&self, seed: u64, stream: Stream) -> &T {
        &self.choices[self.index(seed, stream)]
    }

    /// The weight of each choice in a draw among those that are `wanted`. Where those all have no weight,
    /// they are equally likely.
    fn weights_among(&self, wanted: impl Fn(&T) -> bool) -> impl Iterator<Item = f64> {
        let given = |index| self.weights.as_ref().and_then(|all| all.weight(index)).unwrap_or(1.0);
        let weight = move |(index, choice)| wanted(choice).then(|| given(index));
        let any = self.choices.iter().enumerate().filter_map(&weight).any(|weight| weight > 0.0);
        let weights = self.choices.iter().enumerate().map(weight);
        weights.map(move |weight| weight.map_or(0.0, |weight| if any { weight } else { 1e-300 }))
    }

    pub(crate) fn index_among(&self, rng: &mut Rng, wanted: impl Fn(&T) -> bool) -> Option<usize> {
        WeightedIndex::new(self.weights_among(wanted)).ok().map(|weights| rng.sample(&weights))
    }

    /// The choices that `index_among` can return. They include every wanted choice that `index` can
    /// return.
    pub(crate) fn drawable_among(&self, wanted: impl Fn(&T) -> bool) -> impl Iterator<Item = &T> {
        let weighted = self.choices.iter().zip(self.weights_among(wanted));
        weighted.filter_map(|(choice, weight)| (weight > 0.0).then_some(choice))
    }
}

impl<T> From<T> for OneOf<T> {
    fn from(choice: T) -> Self {
        Self { choices: vec![choice], weights: None }
    }
}
