use serde::{Deserialize, Serialize};

use super::{Strategy, auto_trade};
use crate::batch::ObsMode;
use crate::cell::{Direction, Rates, Trade, TradeMode, View, action, features};
use crate::error::{Error, ensure};
use crate::policy::Shared;
use crate::{Chance, Options, Result};

const SHIPPED: &[u8] =
    include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/agents/cell.safetensors"));

/// A trained policy: the shipped one, or one from a file.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "(Shared, bool)")]
pub struct Learned {
    policy: Shared,
    /// Draws its actions as in training, instead of taking the likeliest.
    sample: bool,
    #[serde(skip)]
    trade: TradeMode,
}

impl TryFrom<(Shared, bool)> for Learned {
    type Error = Error;

    fn try_from((policy, sample): (Shared, bool)) -> Result<Self> {
        policy.0.check_game("cell")?;
        let trade: TradeMode = policy.0.field("trade").parse()?;
        ensure!(trade != TradeMode::Exact, "a policy cannot make exact trades");
        policy.0.check_shape(
            trade.mask_len() + features::features(ObsMode::Vector).len(),
            trade.mask_len(),
        )?;
        Ok(Self { policy, sample, trade })
    }
}

impl Learned {
    fn act(&self, view: View, chance: &mut Chance) -> [i64; 7] {
        let mut parts = [0; 7];
        let observe = |mask: &mut [i8], features: &mut [f32]| {
            action::write_mask(view, mask);
            features::write_features(view, features);
        };
        self.policy.0.act(
            self.trade.action_sizes(),
            self.sample.then_some(chance),
            observe,
            &mut parts,
        );
        parts
    }
}

impl Strategy for Learned {
    fn new(options: &mut Options) -> Result<Self> {
        let sample = options.take("sample", true)?;
        Shared::open(options.file(), SHIPPED, |policy| (policy, sample).try_into())
    }

    fn choose_move(&mut self, view: View, chance: &mut Chance) -> Direction {
        action::read_move(&self.act(view, chance))
    }

    fn choose_trade(&mut self, view: View, rates: &Rates, chance: &mut Chance) -> Trade {
        if self.trade == TradeMode::Auto {
            auto_trade(view, rates)
        } else {
            self.trade.read_trade(&self.act(view, chance), view, rates)
        }
    }
}
