use serde::{Deserialize, Serialize};

use super::learned::Learned;
use super::{Strategy, endgame};
use crate::games::cell::{Direction, Rates, Trade, View, read_move, read_reserves};
use crate::policy::Policy;
use crate::{Chance, Options, Result};

const SHIPPED: &[u8] =
    include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/agents/cell-champion.safetensors"));

/// An entities network that was trained in a league, by `agents/champion.py`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Champion(Learned, u8);

impl Strategy for Champion {
    fn new(options: &mut Options) -> Result<Self> {
        let dev = std::env::var_os("CHAMP").map(std::path::PathBuf::from);
        let mode = options.take("mode", 3)?;
        Policy::open(dev.as_deref(), SHIPPED, |policy| (policy, false).try_into())
            .map(|l| Self(l, mode))
    }

    fn microseconds(&self) -> usize {
        10
    }

    fn choose_move(&mut self, view: View, chance: &mut Chance) -> Direction {
        // A twin on this cell would make the same moves for ever, so chance parts them.
        read_move(
            &self.0.act(
                view,
                (self.1 & 1 == 1 && view.is_crowded() || self.1 & 4 == 4).then_some(chance),
            ),
        )
    }

    fn probabilities(&self, view: View) -> Option<Vec<f32>> {
        self.0.probabilities(view)
    }

    /// The network says what to keep. Near the goal, arithmetic spreads the rest more finely than its levels can.
    fn choose_trade(&mut self, view: View, rates: &Rates, _: &mut Chance) -> Trade {
        let mut keep = read_reserves(&self.0.act(view, None), view);
        if self.1 & 8 == 8 {
            keep.0 = keep.0.map(|n| n.min(10));
        }
        if self.1 & 2 == 0 {
            return crate::games::cell::best_trade(
                view.sack(),
                rates,
                &keep,
                view.settings().goal(),
            );
        }
        endgame::trade(view, rates, &keep)
    }
}
