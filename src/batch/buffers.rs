//! The caller's memory that a step writes to. Rows are games, and within a game, agents.

use super::{Layout, RESULT_FIELDS, prefetch};

/// One agent's observation. Whoever fills it must write every element.
pub struct Observation<'a> {
    pub planes: &'a mut [u8],
    pub features: &'a mut [f32],
    pub mask: &'a mut [i8],
}

#[derive(Default)]
pub struct Observations<'a> {
    pub planes: &'a mut [u8],
    pub features: &'a mut [f32],
    pub mask: &'a mut [i8],
    /// Whether the agent takes part in the next step.
    pub active: &'a mut [bool],
}

#[derive(Default)]
pub struct Outcomes<'a> {
    pub rewards: &'a mut [f64],
    /// Set on the one step on which the agent leaves its game.
    pub ended: &'a mut [bool],
    /// Zero unless `ended`.
    pub results: &'a mut [[i64; RESULT_FIELDS]],
}

#[derive(Default)]
pub struct Buffers<'a> {
    pub observations: Observations<'a>,
    /// For same-step autoreset only: receives the last observations of games that end.
    pub finals: Observations<'a>,
    pub outcomes: Outcomes<'a>,
    /// For each game, whether it ended in this step.
    pub over: &'a mut [bool],
}

/// Cuts `part` of `whole` equal rows off the front of a slice.
fn front<'a, T>(slice: &mut &'a mut [T], part: usize, whole: usize) -> &'a mut [T] {
    let (head, tail) = {
        let slice = std::mem::take(slice);
        slice.split_at_mut(slice.len() / whole * part)
    };
    *slice = tail;
    head
}

impl<'a> Observations<'a> {
    #[inline(always)]
    pub(crate) fn row(&mut self, row: usize, layout: &Layout) -> Observation<'_> {
        let (planes, features, mask) =
            (layout.planes_len(), layout.features.len(), layout.mask_len);
        Observation {
            planes: &mut self.planes[row * planes..][..planes],
            features: &mut self.features[row * features..][..features],
            mask: &mut self.mask[row * mask..][..mask],
        }
    }

    /// Announces that a game's rows will soon be written.
    #[inline(always)]
    pub(super) fn prefetch(&self, game: usize, layout: &Layout) {
        let [planes, features] =
            [layout.planes_len(), layout.features.len()].map(|len| len * layout.agents);
        prefetch(&self.planes[game * planes..], planes.div_ceil(64).min(48));
        prefetch(&self.features[game * features..], features.div_ceil(16).min(48));
    }

    pub(super) fn fits(&self, rows: usize, layout: &Layout) -> bool {
        [self.planes.len(), self.features.len(), self.mask.len(), self.active.len()]
            == [layout.planes_len(), layout.features.len(), layout.mask_len, 1]
                .map(|len| len * rows)
    }

    fn split_front(&mut self, part: usize, whole: usize) -> Self {
        Self {
            planes: front(&mut self.planes, part, whole),
            features: front(&mut self.features, part, whole),
            mask: front(&mut self.mask, part, whole),
            active: front(&mut self.active, part, whole),
        }
    }
}

impl Outcomes<'_> {
    #[inline(always)]
    pub(super) fn game(&mut self, game: usize, agents: usize) -> Outcomes<'_> {
        Outcomes {
            rewards: &mut self.rewards[game * agents..][..agents],
            ended: &mut self.ended[game * agents..][..agents],
            results: &mut self.results[game * agents..][..agents],
        }
    }

    pub(super) fn clear(&mut self) {
        self.rewards.fill(0.0);
        self.ended.fill(false);
        self.results.fill([0; RESULT_FIELDS]);
    }
}

/// Output that can be shared out among threads by games.
pub(super) trait Split: Send {
    /// Takes away the rows of the first `part` of `whole` games.
    fn split_front(&mut self, part: usize, whole: usize) -> Self;
}

impl<T: Send> Split for &mut [T] {
    fn split_front(&mut self, part: usize, whole: usize) -> Self {
        front(self, part, whole)
    }
}

impl Split for Buffers<'_> {
    fn split_front(&mut self, part: usize, whole: usize) -> Self {
        let Outcomes { rewards, ended, results } = &mut self.outcomes;
        Self {
            observations: self.observations.split_front(part, whole),
            finals: self.finals.split_front(part, whole),
            outcomes: Outcomes {
                rewards: front(rewards, part, whole),
                ended: front(ended, part, whole),
                results: front(results, part, whole),
            },
            over: front(&mut self.over, part, whole),
        }
    }
}
