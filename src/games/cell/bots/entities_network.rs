//! The forward pass of `learn.networks.EntitiesNetwork`, whose names it uses.

use std::array::from_fn;
use std::sync::Arc;

use super::race::LANES;
use crate::core::error::{Result, ensure};
use crate::games::cell::{Entities, TradeMode};
use crate::policy::{Active, Layer, Policy, relu};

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

/// The memory of a pass: for the layer at hand, and for the outputs of two.
struct Workspace {
    active: Active<ROOM>,
    outer: Values,
    inner: Values,
}

impl Workspace {
    fn new() -> Self {
        Self { active: Active::NONE, outer: [0.0; ROOM], inner: [0.0; ROOM] }
    }

    /// The two hidden layers that each member of a set goes through. `shared` is the same for all members.
    #[inline(always)]
    fn member(&mut self, first: &Layer, second: &Layer, inputs: &[f32], shared: &Values) {
        first.apply(inputs, &mut self.active, &mut self.outer);
        let hidden = &mut self.outer[..first.outputs];
        hidden.iter_mut().zip(shared).for_each(|(value, shared)| *value += shared);
        relu(hidden);
        second.apply(hidden, &mut self.active, &mut self.inner);
        relu(&mut self.inner[..second.outputs]);
    }

    /// The outputs of a layer for what `member` has left.
    #[inline(always)]
    fn head(&mut self, layer: &Layer) -> &Values {
        layer.apply(&self.inner, &mut self.active, &mut self.outer);
        &self.outer
    }
}

/// What the layers that all heads share make of a view.
struct Trunk {
    count: usize,
    scores: [[f32; 1 + ROUTE]; LANES],
    attention: [f32; LANES],
    context: Values,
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

    /// Of the moves, only those that are `wanted` get one.
    pub fn logits(&self, seen: &Entities, wanted: &[i8]) -> [f32; MOST_LOGITS] {
        let (mut work, mut logits) = (Workspace::new(), [0.0; MOST_LOGITS]);
        let Trunk { count, scores, attention, context } = self.trunk(seen, &mut work);
        self.gates.apply(&context, &mut work.active, &mut work.outer);
        let gates = &work.outer;
        let ways = logits[..6].iter_mut().enumerate();
        for (way, logit) in ways.filter(|&(way, _)| wanted[way] != 0) {
            let mut options = [gates[0]; 1 + LANES];
            for (option, (scores, routes)) in
                options[..count].iter_mut().zip(scores.iter().zip(&seen.routes))
            {
                *option =
                    scores[0] + dot((1..1 + ROUTE).map(|k| scores[k] + gates[k]), &routes[way]);
            }
            *logit = log_sum_exp(options[..=count].iter().copied())
                + dot(gates[1 + ROUTE..][..STEP].iter().copied(), &seen.directions[way]);
        }
        if let Some(trades) = self.trades.as_ref().filter(|_| seen.own[0] > 0.0) {
            trades.write(seen, &context, &attention, &mut work, &mut logits[6..]);
        }
        logits
    }

    /// The critic's estimate. It reads no direction and no route.
    pub fn value(&self, seen: &Entities) -> f32 {
        let mut work = Workspace::new();
        let Trunk { context, .. } = self.trunk(seen, &mut work);
        self.critic.apply(&context, &mut work.active, &mut work.outer);
        work.outer[0]
    }

    fn trunk(&self, seen: &Entities, work: &mut Workspace) -> Trunk {
        let (width, own) = (self.width, own_features(seen));
        let count = seen.leprechaun_mask.iter().filter(|&&is_there| is_there != 0).count();
        let (mut hidden, mut scores, mut context) =
            ([[0.0; WIDEST]; LANES], [[0.0; 1 + ROUTE]; LANES], [0.0; ROOM]);
        self.own.apply(&own, &mut work.active, &mut context);
        for lane in 0..count {
            work.member(&self.target, &self.inner, &seen.leprechauns[lane], &context);
            hidden[lane][..width].copy_from_slice(&work.inner[..width]);
            scores[lane].copy_from_slice(&work.head(&self.scores)[..1 + ROUTE]);
        }
        let total = log_sum_exp(scores[..count].iter().map(|scores| scores[0]));
        let attention: [f32; LANES] =
            from_fn(|lane| if lane < count { libm::expf(scores[lane][0] - total) } else { 0.0 });

        let (means, rest) = work.inner.split_at_mut(width);
        let (attended, rest) = rest.split_at_mut(width);
        means.fill(0.0);
        attended.fill(0.0);
        for (values, weight) in hidden[..count].iter().zip(attention) {
            for ((mean, attended), value) in means.iter_mut().zip(&mut *attended).zip(values) {
                *mean += value / count as f32;
                *attended += value * weight;
            }
        }
        rest[..OWN].copy_from_slice(&own);
        self.summary.apply(&work.inner, &mut work.active, &mut context);
        relu(&mut context[..2 * width]);
        Trunk { count, scores, attention, context }
    }
}

impl Trades {
    fn write(
        &self,
        seen: &Entities,
        context: &Values,
        attention: &[f32; LANES],
        work: &mut Workspace,
        logits: &mut [f32],
    ) {
        let mut shared = [0.0; ROOM];
        self.color_context.apply(context, &mut work.active, &mut shared);
        for (color, logits) in logits.chunks_exact_mut(self.levels).take(6).enumerate() {
            let costs: [f32; LANES] = from_fn(|lane| seen.costs[lane][color][0]);
            let mut inputs = [0.0; COLOR];
            inputs[..COLOR - 2].copy_from_slice(&seen.colors[color]);
            inputs[COLOR - 2..]
                .copy_from_slice(&[dot(attention.iter().copied(), &costs), costs[0].max(costs[1])]);
            work.member(&self.color, &self.color_inner, &inputs, &shared);
            let &[centre, sharpness, ..] = work.head(&self.level);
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
    most + libm::logf(
        values.map(|value| if value == most { 1.0 } else { libm::expf(value - most) }).sum(),
    )
}
