//! The forward pass of `learn.networks.EntitiesNetwork`, whose names it uses.

use std::array::from_fn;
use std::cell::RefCell;
use std::slice::{from_mut, from_ref};
use std::sync::Arc;

use super::race::LANES;
use crate::core::error::{Result, ensure};
use crate::core::processor::accelerated;
use crate::games::cell::{Entities, TradeMode};
use crate::policy::{Active, Layer, Policy, relu};

/// A buffer of this length holds any layer's inputs or outputs.
const ROOM: usize = 232;
const WIDEST: usize = 96;
/// How many features the network reads of the player, a leprechaun, a route, a direction and a colour.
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

/// The buffers of a forward pass. The members of a set go through each layer together, a row for each.
struct Workspace {
    active: [Active<ROOM>; LANES],
    outer: [Values; LANES],
    inner: [Values; LANES],
    pooled: Values,
    context: Values,
}

thread_local! {
    /// The workspace is reused, since clearing a new one would take a tenth of a pass.
    static WORKSPACE: RefCell<Box<Workspace>> = RefCell::new(Box::new(Workspace {
        active: [Active::NONE; LANES],
        outer: [[0.0; ROOM]; LANES],
        inner: [[0.0; ROOM]; LANES],
        pooled: [0.0; ROOM],
        context: [0.0; ROOM],
    }));
}

impl Workspace {
    /// Two hidden layers and a head for each member. `pooled` is added to the first layer of all. It leaves
    /// the second layer's values in `inner`, and the head's in `outer`.
    #[inline(always)]
    fn members(&mut self, [first, second, head]: [&Layer; 3], inputs: &[&[f32]]) {
        let Self { active, outer, inner, pooled, .. } = self;
        let (outer, inner) = (&mut outer[..inputs.len()], &mut inner[..inputs.len()]);
        first.apply(inputs, active, outer);
        for hidden in outer.iter_mut().map(|row| &mut row[..first.outputs]) {
            hidden.iter_mut().zip(&*pooled).for_each(|(value, shared)| *value += shared);
            relu(hidden);
        }
        second.apply(outer, active, inner);
        for row in &mut *inner {
            relu(&mut row[..second.outputs]);
        }
        head.apply(inner, active, outer);
    }

    /// A layer's outputs for `context`.
    #[inline(always)]
    fn head(&mut self, layer: &Layer) -> &Values {
        layer.apply(from_ref(&self.context), &mut self.active, from_mut(&mut self.pooled));
        &self.pooled
    }
}

/// What the layers that all heads share make of a view, beside the workspace's `context`.
struct Trunk {
    count: usize,
    scores: [[f32; 1 + ROUTE]; LANES],
    attention: [f32; LANES],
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

    /// The logits of an action. Of the moves, only those that are `wanted` get one.
    pub fn logits(&self, seen: &Entities, wanted: &[i8]) -> [f32; MOST_LOGITS] {
        WORKSPACE.with_borrow_mut(|work| self.logits_in(work, seen, wanted))
    }

    fn logits_in(
        &self,
        work: &mut Workspace,
        seen: &Entities,
        wanted: &[i8],
    ) -> [f32; MOST_LOGITS] {
        let Trunk { count, scores, attention } = self.trunk(seen, work);
        let (gates, mut logits) = (work.head(&self.gates), [0.0; MOST_LOGITS]);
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
            trades.write(seen, &attention, work, &mut logits[6..]);
        }
        logits
    }

    /// The critic's estimate. It reads no direction and no route.
    pub fn value(&self, seen: &Entities) -> f32 {
        WORKSPACE.with_borrow_mut(|work| {
            self.trunk(seen, work);
            work.head(&self.critic)[0]
        })
    }

    #[inline(never)]
    fn trunk(&self, seen: &Entities, work: &mut Workspace) -> Trunk {
        accelerated(
            #[inline(always)]
            || self.run_trunk(seen, work),
        )
    }

    #[inline(always)]
    fn run_trunk(&self, seen: &Entities, work: &mut Workspace) -> Trunk {
        let (width, own) = (self.width, own_features(seen));
        let count = seen.leprechaun_mask.iter().filter(|&&is_there| is_there != 0).count();
        self.own.apply(&[&own[..]], &mut work.active, from_mut(&mut work.pooled));
        let inputs: [&[f32]; LANES] = from_fn(|lane| &seen.leprechauns[lane][..]);
        work.members([&self.target, &self.inner, &self.scores], &inputs[..count]);
        let scores: [[f32; 1 + ROUTE]; LANES] = from_fn(|lane| from_fn(|at| work.outer[lane][at]));
        let total = log_sum_exp(scores[..count].iter().map(|scores| scores[0]));
        let mut attention = [0.0; LANES];
        for (weight, scores) in attention[..count].iter_mut().zip(&scores) {
            *weight = libm::expf(scores[0] - total);
        }

        work.pooled[..2 * width].fill(0.0);
        let (means, rest) = work.pooled.split_at_mut(width);
        let (attended, rest) = rest.split_at_mut(width);
        for (values, weight) in work.inner[..count].iter().zip(attention) {
            for ((mean, attended), value) in means.iter_mut().zip(&mut *attended).zip(values) {
                *mean += value / count as f32;
                *attended += value * weight;
            }
        }
        rest[..OWN].copy_from_slice(&own);
        self.summary.apply(from_ref(&work.pooled), &mut work.active, from_mut(&mut work.context));
        relu(&mut work.context[..2 * width]);
        Trunk { count, scores, attention }
    }
}

impl Trades {
    fn write(
        &self,
        seen: &Entities,
        attention: &[f32; LANES],
        work: &mut Workspace,
        logits: &mut [f32],
    ) {
        work.head(&self.color_context);
        let inputs: [[f32; COLOR]; 6] = from_fn(|color| {
            let costs: [f32; LANES] = from_fn(|lane| seen.costs[lane][color][0]);
            let [a, b, c, d, e, f, g] = seen.colors[color];
            [a, b, c, d, e, f, g, dot(attention.iter().copied(), &costs), costs[0].max(costs[1])]
        });
        let layers = [&*self.color, &self.color_inner, &self.level];
        work.members(layers, &inputs.each_ref().map(|row| &row[..]));
        for (logits, &[centre, sharpness, ..]) in
            logits.chunks_exact_mut(self.levels).zip(&work.outer[..6])
        {
            let steepness = -2.0 * libm::expf(sharpness.clamp(-4.0, 4.0));
            for (level, logit) in logits.iter_mut().enumerate() {
                let offset = level as f32 / (self.levels as f32 / 4.0) - 1.5 - centre;
                *logit = steepness * offset * offset;
            }
        }
    }
}

#[inline(always)]
fn own_features(seen: &Entities) -> [f32; OWN] {
    let colors = || seen.colors.iter().map(|&[share, .., supply, _]| (share, supply));
    let scarcest = colors()
        .map(|(share, supply)| supply + if share == 0.0 { 4.0 } else { 0.0 })
        .fold(f32::MAX, f32::min);
    let usual = colors().map(|(share, supply)| share * supply).sum();
    let mut own = [scarcest; OWN];
    own[..OWN - 6].copy_from_slice(&seen.own);
    own[OWN - 6..OWN - 2].copy_from_slice(&seen.rivals[0][..4]);
    own[OWN - 1] = usual;
    own
}

fn log_sum_exp(values: impl Iterator<Item = f32> + Clone) -> f32 {
    let most = values.clone().fold(f32::MIN, f32::max);
    most + libm::logf(
        values.map(|value| if value == most { 1.0 } else { libm::expf(value - most) }).sum(),
    )
}
