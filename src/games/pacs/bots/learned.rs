use serde::{Deserialize, Serialize};

use super::Strategy;
use super::greedy::Greedy;
use crate::core::error::Error;
use crate::core::sharing::Shared;
use crate::games::pacs::env::{action, features};
use crate::games::pacs::{Decision, ObsMode, Role, Settings, View};
use crate::policy::{Policy, choose_parts, probabilities};
use crate::{Chance, Options, Result};

const SHIPPED: &[u8] =
    include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/agents/pacs.safetensors"));
const CHAMPION: &[u8] =
    include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/agents/pacs-champion.safetensors"));

pub type Champion = Learned;

/// A trained policy in the roles that it was trained for, and `greedy` in the others.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "(Shared<Policy>, bool, bool, Greedy)")]
pub struct Learned {
    policy: Shared<Policy>,
    /// Draws its actions as in training, instead of taking the likeliest.
    pub(super) sample: bool,
    /// Training always plays white, whose homes are usually on top. With this, a team whose homes
    /// lie below the other's sees the maze upside down.
    mirror: bool,
    fallback: Greedy,
    #[serde(skip)]
    plays: [bool; 4],
    #[serde(skip)]
    pub(super) talk: bool,
    /// How many players' messages it was trained to hear.
    #[serde(skip)]
    senders: usize,
}

impl TryFrom<(Shared<Policy>, bool, bool, Greedy)> for Learned {
    type Error = Error;

    fn try_from(
        (policy, sample, mirror, fallback): (Shared<Policy>, bool, bool, Greedy),
    ) -> Result<Self> {
        policy.0.check_game("pacs")?;
        let roles =
            policy.0.field("roles").split(',').map(str::parse).collect::<Result<Vec<Role>>>()?;
        let settings = Settings {
            max_ghosts: policy.0.field("ghost_slots").parse().unwrap_or(0),
            ..Settings::default()
        };
        settings.check()?;
        let talk = policy.0.field("talk") == "true";
        let outputs = action::mask_len(talk);
        policy.0.check_shape(
            outputs + features::features(ObsMode::Vector, settings.players()).len(),
            outputs,
        )?;
        Ok(Self {
            policy,
            sample,
            mirror,
            fallback,
            plays: Role::ALL.map(|role| roles.contains(&role)),
            talk,
            senders: settings.players(),
        })
    }
}

impl Strategy for Learned {
    fn new(options: &mut Options) -> Result<Self> {
        let (sample, fallback) = (options.take("sample", true)?, Greedy::new(options)?);
        let is_champion = options.name() == "champion";
        let (mirror, shipped) =
            (options.take("mirror", is_champion)?, if is_champion { CHAMPION } else { SHIPPED });
        Policy::open(options.file(), shipped, |policy| {
            (policy, sample, mirror, fallback).try_into()
        })
    }

    fn forget(&mut self) {
        self.fallback.forget();
    }

    fn microseconds(&self) -> usize {
        30
    }

    fn decide(&mut self, view: View, chance: &mut Chance) -> Decision {
        if !self.plays[view.id().role() as usize] {
            return self.fallback.decide(view, chance);
        }
        let (mut parts, sizes, chance) =
            ([0; 4], action::action_sizes(self.talk), self.sample.then_some(chance));
        self.think(view, |logits, mask| choose_parts(logits, mask, sizes, chance, &mut parts));
        action::read_action(&parts, view)
    }

    fn probabilities(&self, view: View) -> Option<Vec<f32>> {
        let moves = action::mask_len(false);
        self.plays[view.id().role() as usize]
            .then(|| self.think(view, |logits, mask| probabilities(&logits[..moves], mask)))
    }
}

impl Learned {
    /// Hands the logits and the mask to `read`.
    fn think<T>(&self, view: View, read: impl FnOnce(&[f32], &[i8]) -> T) -> T {
        let row_of_home = |team| view.maze().homes(team)[0].row;
        let is_mirrored =
            self.mirror && row_of_home(view.id().team()) > row_of_home(view.id().team().other());
        let observe = |mask: &mut [i8], features: &mut [f32]| {
            action::write_mask(view.legal_actions(), view.can_talk(), mask);
            features::write_features(view, self.senders, features);
            if is_mirrored {
                action::mirror(mask);
                features::mirror(self.senders, features);
            }
        };
        self.policy.0.think(observe, |logits, mask| {
            if is_mirrored {
                action::mirror(logits);
                action::mirror(mask);
            }
            read(logits, mask)
        })
    }
}
