use serde::{Deserialize, Serialize};

use super::Strategy;
use crate::games::pacs::{Decision, View};
use crate::{Chance, Options, Result};

/// Any legal action, in silence.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Random;

impl Strategy for Random {
    fn new(_: &mut Options) -> Result<Self> {
        Ok(Self)
    }

    fn decide(&mut self, view: View, chance: &mut Chance) -> Decision {
        view.legal_actions().pick(chance).into()
    }
}
