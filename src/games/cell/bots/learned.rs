use std::sync::Arc;

use arrayvec::ArrayVec;
use serde::{Deserialize, Serialize};

use super::entities_network::{EntitiesNetwork, MOST_LOGITS};
use super::{Bot, Strategy, auto_trade};
use crate::batch::Field;
use crate::core::error::{Error, ensure};
use crate::core::sharing::Shared;
use crate::games::cell::{
    Direction, Entities, ObsMode, Rates, Runner, Trade, TradeMode, View, read_move,
};
use crate::policy::{Policy, Together, choose_parts, probabilities, shipped};
use crate::{BuiltIn, Extent, Options, Result, Rng};

const SHIPPED: &[u8] = shipped!("cell");

/// At most this many seats decide ahead together. Further seats decide one by one, when they are asked.
const MOST_WAITING: usize = 128;

/// A trained policy: the shipped one, or one from a file.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "(Shared<Policy>, bool)")]
pub struct Learned {
    pub(super) policy: Shared<Policy>,
    /// Draws its actions as in training, instead of taking the likeliest.
    pub(super) sample: bool,
    #[serde(skip)]
    pub(super) trade: TradeMode,
    #[serde(skip)]
    obs: ObsMode,
    /// The network, unless the policy is a perceptron.
    #[serde(skip)]
    entities: Option<Arc<EntitiesNetwork>>,
    /// The strategy that traded for it as it learned. It only ever trades, so it has no memory.
    #[serde(skip)]
    pub(super) trader: Option<Arc<Bot>>,
    /// The move that it is about to be asked for, if it has decided ahead.
    #[serde(skip)]
    decided: Option<Direction>,
}

/// The encoding in a policy file.
#[derive(Deserialize)]
struct Encoding {
    obs: ObsMode,
    trade: TradeMode,
    trader: Option<String>,
}

impl TryFrom<(Shared<Policy>, bool)> for Learned {
    type Error = Error;

    fn try_from((policy, sample): (Shared<Policy>, bool)) -> Result<Self> {
        let file = &*policy.0;
        let Encoding { obs, trade, trader } = file.encoding("cell")?;
        ensure!(trade != TradeMode::Exact, "a policy cannot make exact trades");
        let observation = obs.observation();
        file.check_architecture(obs.name(), observation.architecture())?;
        let entities = match observation.runner {
            Some(Runner::Entities) => Some(EntitiesNetwork::new(file, trade)?),
            _ => {
                let fields = (observation.fields)(Extent::default());
                let inputs: usize = fields.iter().map(Field::size).sum();
                file.check_shape(trade.mask_len() + inputs, trade.mask_len())?;
                None
            }
        };
        // The engine's own rule for trades is greedy's.
        let trader = trader.as_deref().filter(|&name| name != "greedy");
        ensure!(
            trader.is_none_or(|name| !name.contains(".safetensors")),
            "its trader must be a built-in strategy"
        );
        let trader = trader.map(Bot::parse).transpose()?;
        Ok(Self {
            policy,
            sample,
            trade,
            obs,
            entities: entities.map(Arc::new),
            trader: trader.map(Arc::new),
            decided: None,
        })
    }
}

impl Learned {
    /// Hands the logits and the mask to `read`.
    pub(super) fn think<T>(&self, view: View, read: impl FnOnce(&[f32], &[i8]) -> T) -> T {
        if let Some(network) = &self.entities {
            let mut mask = [0; MOST_LOGITS];
            self.trade.write_mask(view, &mut mask[..self.trade.mask_len()]);
            return read(&network.logits(&Entities::of(view), &mask), &mask);
        }
        self.policy.0.think(
            |mask, features| self.observe(view, mask, features),
            |logits, mask| read(logits, mask),
        )
    }

    fn observe(&self, view: View, mask: &mut [i8], features: &mut [f32]) {
        if let Some(Runner::Perceptron(write)) = self.obs.observation().runner {
            write(self.trade, view, mask, features);
        }
    }

    /// The critic's estimate, if the policy is an entities network.
    pub(super) fn value(&self, view: View) -> Option<f32> {
        Some(self.entities.as_ref()?.value(&Entities::describe(view, false)))
    }

    pub(super) fn decides_ahead(&self) -> bool {
        self.entities.is_none() && self.policy.0.can_think_together()
    }

    pub(super) fn act(&self, view: View, rng: Option<&mut Rng>) -> [i64; 7] {
        let mut parts = [0; 7];
        self.think(view, |logits, mask| {
            choose_parts(logits, mask, self.trade.action_sizes(), rng, &mut parts);
        });
        parts
    }
}

/// A perceptron's weights do not fit the nearest cache, so one pass over them serves many seats.
pub(super) fn decide_ahead<'a>(
    seats: impl Iterator<Item = (&'a mut Learned, &'a mut Rng, View<'a>)>,
) {
    let mut waiting: ArrayVec<_, MOST_WAITING> = seats.take(MOST_WAITING).collect();
    if waiting.is_empty() {
        return;
    }
    let mut workspace = Together::default();
    waiting.sort_unstable_by_key(|(learned, ..)| Arc::as_ptr(&learned.policy.0));
    for alike in waiting.chunk_by_mut(|a, b| Arc::ptr_eq(&a.0.policy.0, &b.0.policy.0)) {
        for group in alike.chunks_mut(Together::ROWS) {
            let observe = |row: usize, mask: &mut [i8], features: &mut [f32]| {
                group[row].0.observe(group[row].2, mask, features)
            };
            let (logits, masks) =
                group[0].0.policy.0.think_together(&mut workspace, group.len(), observe);
            for ((learned, rng, _), (logits, mask)) in
                group.iter_mut().zip(logits.iter().zip(masks))
            {
                let mut parts = [0; 7];
                choose_parts(
                    logits,
                    mask,
                    learned.trade.action_sizes(),
                    learned.sample.then_some(rng),
                    &mut parts,
                );
                learned.decided = Some(read_move(&parts));
            }
        }
    }
}

impl Strategy for Learned {
    fn new(options: &mut Options) -> Result<Self> {
        let sample = options.take("sample", true)?;
        Policy::open(options.file(), SHIPPED, |policy| (policy, sample).try_into())
    }

    fn microseconds(&self) -> usize {
        3
    }

    fn choose_move(&mut self, view: View, rng: &mut Rng) -> Direction {
        self.decided
            .take()
            .unwrap_or_else(|| read_move(&self.act(view, self.sample.then_some(rng))))
    }

    fn probabilities(&self, view: View) -> Option<Vec<f32>> {
        Some(self.think(view, |logits, mask| probabilities(&logits[..6], mask)))
    }

    fn choose_trade(&mut self, view: View, rates: &Rates, rng: &mut Rng) -> Trade {
        match &self.trader {
            Some(trader) => Bot::clone(trader).choose_trade(view, rates),
            None if self.trade == TradeMode::Auto => auto_trade(view, rates),
            None => self.trade.read_trade(&self.act(view, self.sample.then_some(rng)), view, rates),
        }
    }
}

/// The logits of an entities network, for a row of all its arrays in the order of their names.
#[cfg(feature = "python")]
pub fn entities_logits(policy: &Policy) -> Result<impl Fn(&[f32]) -> Result<Vec<f32>>> {
    let Encoding { trade, .. } = policy.encoding("cell")?;
    let network = EntitiesNetwork::new(policy, trade)?;
    Ok(move |row: &[f32]| {
        let seen = row.get(trade.mask_len()..).and_then(Entities::from_row);
        let seen = seen.ok_or_else(|| {
            crate::core::error::invalid!(
                "the policy takes observations of obs=\"entities\" and trade=\"{trade}\""
            )
        })?;
        Ok(network.logits(&seen, &[1; 6])[..trade.mask_len()].to_vec())
    })
}
