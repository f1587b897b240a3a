use serde::{Deserialize, Serialize};

use super::Strategy;
use crate::games::pacs::{Decision, View};
use crate::{Options, Result, Rng};

/// Takes any legal action, and says nothing.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Random;

impl Strategy for Random {
    fn new(_: &mut Options) -> Result<Self> {
        Ok(Self)
    }

    fn decide(&mut self, view: View, rng: &mut Rng) -> Decision {
        view.legal_actions().pick(rng).into()
    }
}
