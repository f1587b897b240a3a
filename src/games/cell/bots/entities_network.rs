//! The forward pass of `learn.networks.EntitiesNetwork`, whose names it uses.

use std::array::from_fn;
use std::sync::Arc;

use super::race::LANES;
use crate::core::error::{Result, ensure};
use crate::core::processor::accelerated;
use crate::games::cell::{Entities, TradeMode};
use crate::policy::{Layer, Policy, relu};

/// Holds any layer's inputs or outputs.
const ROOM: usize = 256;
const WIDEST: usize = 96;
/// How many numbers it reads of the player, a leprechaun, a route, a direction and a colour.
const OWN: usize = 29;
const TARGET: usize = 27;
const ROUTE: usize = 3;
const STEP: usize = 6;
const COLOR: usize = 9;
pub const MOST_LOGITS: usize = 128;
/// The place after all logits that holds the critic's value.
pub const VALUE: usize = MOST_LOGITS - 1;

type Values = [f32; ROOM];

#[derive(Debug)]
pub struct EntitiesNetwork {
    width: usize,
    own: Arc<Layer>,
    target: Arc<Layer>,
    inner: Arc<Layer>,
    scores: Arc<Layer>,
    summary: Arc<Layer>,
    gates: Arc<Layer>,
    critic: Arc<Layer>,
    trades: Option<Trades>,
}

#[derive(Debug)]
struct Trades {
    levels: usize,
    color: Arc<Layer>,
    color_context: Arc<Layer>,
    color_inner: Arc<Layer>,
    level: Arc<Layer>,
}

#[inline(always)]
fn apply(layer: &Layer, inputs: &[f32]) -> Values {
    let mut outputs = [0.0; ROOM];
    layer.apply(inputs, &mut outputs);
    outputs
}

/// The two hidden layers that each member of a set goes through. `shared` is the same for all members.
#[inline(always)]
fn member(first: &Layer, inner: &Layer, inputs: &[f32], shared: &Values) -> Values {
    let mut values = apply(first, inputs);
    let hidden = &mut values[..first.outputs];
    hidden.iter_mut().zip(shared).for_each(|(value, shared)| *value += shared);
    relu(hidden);
    let mut values = apply(inner, hidden);
    relu(&mut values[..inner.outputs]);
    values
}

fn dot(weights: impl Iterator<Item = f32>, values: &[f32]) -> f32 {
    weights.zip(values).map(|(weight, value)| weight * value).sum()
}

impl EntitiesNetwork {
    pub fn new(policy: &Policy, trade: TradeMode) -> Result<Self> {
        let own = policy.layer("own", OWN)?;
        let width = own.outputs;
        ensure!(width <= WIDEST, "an entities network is at most {WIDEST} wide, not {width}");
        let layer = |name: &str, inputs, outputs| {
            let layer = policy.layer(name, inputs)?;
            ensure!(
                layer.outputs == outputs,
                "{name}.weight has {} outputs, not {outputs}",
                layer.outputs
            );
            Ok::<_, crate::Error>(layer)
        };
        let trades = |&levels: &i64| -> Result<Trades> {
            Ok(Trades {
                levels: levels as usize,
                color: layer("color", COLOR, width)?,
                color_context: layer("color_context", 2 * width, width)?,
                color_inner: layer("color_inner", width, width)?,
                level: layer("level", width, 2)?,
            })
        };
        Ok(Self {
            width,
            own,
            target: layer("target", TARGET, width)?,
            inner: layer("inner", width, width)?,
            scores: layer("scores", width, 1 + ROUTE)?,
            summary: layer("summary", 2 * width + OWN, 2 * width)?,
            gates: layer("gates", 2 * width, 1 + ROUTE + STEP)?,
            critic: layer("critic", 2 * width, 1)?,
            trades: trade.action_sizes().get(1).map(trades).transpose()?,
        })
    }

    pub fn logits(&self, seen: &Entities) -> [f32; MOST_LOGITS] {
        accelerated(
            #[inline(always)]
            || self.forward(seen),
        )
    }

    #[inline(always)]
    fn forward(&self, seen: &Entities) -> [f32; MOST_LOGITS] {
        let (width, own) = (self.width, own_features(seen));
        let count = seen.leprechaun_mask.iter().filter(|&&is_there| is_there != 0).count();
        let (shared, mut hidden, mut scores) =
            (apply(&self.own, &own), [[0.0; WIDEST]; LANES], [[0.0; 1 + ROUTE]; LANES]);
        for lane in 0..count {
            let values = member(&self.target, &self.inner, &seen.leprechauns[lane], &shared);
            hidden[lane][..width].copy_from_slice(&values[..width]);
            scores[lane].copy_from_slice(&apply(&self.scores, &values)[..1 + ROUTE]);
        }
        let total = log_sum_exp(scores[..count].iter().map(|scores| scores[0]));
        let attention: [f32; LANES] =
            from_fn(|lane| if lane < count { libm::expf(scores[lane][0] - total) } else { 0.0 });

        let mut pooled = [0.0; ROOM];
        for lane in 0..count {
            for (unit, value) in hidden[lane][..width].iter().enumerate() {
                pooled[unit] += value / count as f32;
                pooled[width + unit] += value * attention[lane];
            }
        }
        pooled[2 * width..][..OWN].copy_from_slice(&own);
        let mut context = apply(&self.summary, &pooled);
        relu(&mut context[..2 * width]);
        let gates = apply(&self.gates, &context);

        let mut logits = [0.0; MOST_LOGITS];
        logits[VALUE] = apply(&self.critic, &context)[0];
        for (way, logit) in logits[..6].iter_mut().enumerate() {
            let towards = |lane: usize| {
                scores[lane][0]
                    + dot((1..=ROUTE).map(|k| scores[lane][k] + gates[k]), &seen.routes[lane][way])
            };
            *logit = log_sum_exp((0..count).map(towards).chain([gates[0]]))
                + dot(gates[1 + ROUTE..][..STEP].iter().copied(), &seen.directions[way]);
        }
        if let Some(trades) = self.trades.as_ref().filter(|_| seen.own[0] > 0.0) {
            trades.write(seen, &context, &attention, &mut logits[6..]);
        }
        logits
    }
}

impl Trades {
    #[inline(always)]
    fn write(
        &self,
        seen: &Entities,
        context: &Values,
        attention: &[f32; LANES],
        logits: &mut [f32],
    ) {
        let shared = apply(&self.color_context, context);
        for (color, logits) in logits.chunks_exact_mut(self.levels).take(6).enumerate() {
            let costs = seen.costs.map(|costs| costs[color][0]);
            let mut inputs = [0.0; COLOR];
            inputs[..COLOR - 2].copy_from_slice(&seen.colors[color]);
            inputs[COLOR - 2..]
                .copy_from_slice(&[dot(attention.iter().copied(), &costs), costs[0].max(costs[1])]);
            let [centre, sharpness, ..] =
                apply(&self.level, &member(&self.color, &self.color_inner, &inputs, &shared));
            let steepness = -2.0 * libm::expf(sharpness.clamp(-4.0, 4.0));
            for (level, logit) in logits.iter_mut().enumerate() {
                let offset = level as f32 / (self.levels as f32 / 4.0) - 1.5 - centre;
                *logit = steepness * offset * offset;
            }
        }
    }
}

fn own_features(seen: &Entities) -> [f32; OWN] {
    let colors = || seen.colors.iter().map(|&[share, .., supply, _]| (share, supply));
    let scarcest = colors()
        .map(|(share, supply)| supply + if share == 0.0 { 4.0 } else { 0.0 })
        .fold(f32::MAX, f32::min);
    let usual = colors().map(|(share, supply)| share * supply).sum();
    let mut all = seen.own.iter().chain(&seen.rivals[0][..4]).copied().chain([scarcest, usual]);
    from_fn(|_| all.next().unwrap_or(0.0))
}

fn log_sum_exp(values: impl Iterator<Item = f32> + Clone) -> f32 {
    let most = values.clone().fold(f32::MIN, f32::max);
    most + libm::logf(values.map(|value| libm::expf(value - most)).sum())
}
