use serde::{Deserialize, Serialize};

use super::Strategy;
use crate::games::cell::{Direction, Rates, Trade, View};
use crate::{Options, Result, Rng};

/// Makes any legal move, and no trades.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Random;

impl Strategy for Random {
    fn new(_: &mut Options) -> Result<Self> {
        Ok(Self)
    }

    fn choose_move(&mut self, view: View, rng: &mut Rng) -> Direction {
        view.legal_moves().pick(rng)
    }

    fn choose_trade(&mut self, _: View, _: &Rates, _: &mut Rng) -> Trade {
        Trade::default()
    }
}
