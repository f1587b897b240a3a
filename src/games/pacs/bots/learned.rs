use std::cell::RefCell;

use serde::{Deserialize, Serialize};

use super::greedy::Greedy;
use super::{Code, Strategy, Voice, Walker};
use crate::core::clone_in_place;
use crate::core::error::{Error, ensure};
use crate::core::sharing::Shared;
use crate::games::pacs::env::action;
use crate::games::pacs::env::observations::destinations::{MOST_ROWS, width};
use crate::games::pacs::env::observations::vector;
use crate::games::pacs::{Decision, ObsMode, Role, Settings, View};
use crate::policy::{Policy, choose_parts, probabilities, shipped};
use crate::{Options, Result, Rng};

/// The strategy is boxed, so that the cheap ones take less room in a batch.
pub type Learned = Box<Trained>;
pub type Champion = Learned;
pub type ChampionV1 = Learned;

/// A trained policy in the roles that it was trained for, and `greedy` in the others.
#[derive(Debug, Serialize, Deserialize)]
#[serde(try_from = "Stored")]
pub struct Trained {
    pub(super) policy: Shared<Policy>,
    /// Draws its actions as in training, instead of taking the likeliest.
    pub(super) sample: bool,
    /// For a policy that has learned as white, whose homes are usually on top. With this, a team
    /// whose homes lie below the other's sees the maze upside down.
    mirror: bool,
    fallback: Greedy,
    /// The player's memory, if the policy chooses destinations.
    walker: Option<Box<Walker>>,
    #[serde(skip)]
    plays: [bool; 4],
    #[serde(skip)]
    talk: bool,
    /// How many players' messages it was trained to hear.
    #[serde(skip)]
    senders: usize,
}

clone_in_place!(Trained { policy, sample, mirror, fallback, walker, plays, talk, senders });

type Stored = (Shared<Policy>, bool, bool, Greedy, Option<Box<Walker>>);

/// The encoding in a policy file.
#[derive(Deserialize)]
struct Encoding {
    obs: ObsMode,
    control: Vec<Role>,
    #[serde(default)]
    talk: bool,
    #[serde(default)]
    reports: bool,
    #[serde(default)]
    eavesdrop: bool,
    symbols: Option<i64>,
    #[serde(default)]
    code: Code,
    /// How many ghosts of each team it hears.
    max_ghosts: Option<i64>,
}

impl TryFrom<Stored> for Trained {
    type Error = Error;

    fn try_from((policy, sample, mirror, fallback, mut walker): Stored) -> Result<Self> {
        let Encoding { obs, control, talk, reports, eavesdrop, symbols, code, max_ghosts } =
            policy.0.encoding("pacs")?;
        policy.0.check_architecture(obs.name(), obs.observation().runner)?;
        let usual = Settings::default();
        let settings = Settings { max_ghosts: max_ghosts.unwrap_or(usual.max_ghosts), ..usual };
        settings.check()?;
        if obs == ObsMode::Destinations {
            ensure!(!mirror, "mirror does not apply to destinations, which know no compass");
            let voice = Voice::new(reports, eavesdrop, symbols.map(|count| (count, code)))?;
            policy.0.check_shape(width(voice.symbols()), 1)?;
            let walker = walker.get_or_insert_with(|| Box::new(Walker::new(voice)));
            ensure!(
                walker.voice.symbols() == voice.symbols(),
                "the saved team has other symbols than its policy"
            );
        } else {
            let outputs = action::mask_len(talk);
            let inputs = outputs + vector::labels(settings.players()).len();
            policy.0.check_shape(inputs, outputs)?;
            walker = None;
        }
        Ok(Self {
            policy,
            sample,
            mirror,
            fallback,
            walker,
            plays: Role::ALL.map(|role| control.contains(&role)),
            talk,
            senders: settings.players(),
        })
    }
}

impl Strategy for Learned {
    fn new(options: &mut Options) -> Result<Self> {
        let (shipped, sample, mirror): (&[u8], _, _) = match options.name() {
            "champion" => (shipped!("pacs-champion"), true, true),
            "champion-v1" => (shipped!("pacs-champion-v1"), false, false),
            _ => (shipped!("pacs"), true, false),
        };
        let (sample, fallback) = (options.take("sample", sample)?, Greedy::new(options)?);
        let mirror = options.take("mirror", mirror)?;
        let mut team = Policy::open(options.file(), shipped, |policy| {
            Trained::try_from((policy, sample, mirror, fallback, None))
        })?;
        if let Some(Walker { voice: Voice::Reports { eavesdrop }, .. }) = team.walker.as_deref_mut()
        {
            *eavesdrop = options.take("eavesdrop", *eavesdrop)?;
        }
        Ok(Box::new(team))
    }

    fn forget(&mut self) {
        self.fallback.forget();
        self.walker.iter_mut().for_each(|walker| walker.forget());
    }

    fn microseconds(&self) -> usize {
        30
    }

    fn decide(&mut self, view: View, rng: &mut Rng) -> Decision {
        if !self.plays[view.id().role() as usize] {
            return self.fallback.decide(view, rng);
        }
        let (mut parts, mut rng) = ([0; 4], self.sample.then_some(rng));
        if let Some(walker) = &mut self.walker {
            walker.look(view);
            loop {
                let choose =
                    |walker: &Walker| choose_row(&self.policy.0, walker, view, rng.as_deref_mut());
                if let Some(decision) = walker.step(view, choose) {
                    return decision;
                }
            }
        }
        let sizes = action::action_sizes(self.talk);
        self.think(view, |logits, mask| choose_parts(logits, mask, sizes, rng, &mut parts));
        action::read_action(&parts, view)
    }

    fn probabilities(&self, view: View) -> Option<Vec<f32>> {
        let moves = action::mask_len(false);
        (self.plays[view.id().role() as usize] && self.walker.is_none())
            .then(|| self.think(view, |logits, mask| probabilities(&logits[..moves], mask)))
    }
}

fn choose_row(policy: &Policy, walker: &Walker, view: View, rng: Option<&mut Rng>) -> usize {
    thread_local!(static ROWS: RefCell<Vec<f32>> = const { RefCell::new(Vec::new()) });
    let (mut logits, mut mask, mut row) = ([0.0; MOST_ROWS], [0; MOST_ROWS], [0]);
    let width = width(walker.voice.symbols());
    let count = ROWS.with_borrow_mut(|rows| {
        rows.resize(rows.len().max(MOST_ROWS * width), 0.0);
        let count = walker.describe(view, (rows, &mut mask), &mut std::iter::empty());
        policy.score_each(&rows[..count * width], &mut logits);
        count
    });
    choose_parts(&logits, &mask, &[count as i64], rng, &mut row);
    row[0] as usize
}

impl Trained {
    pub(super) fn talks(&self) -> bool {
        self.walker.as_ref().map_or(self.talk, |walker| walker.voice != Voice::Mute)
    }

    /// Hands the logits and the mask to `read`.
    fn think<T>(&self, view: View, read: impl FnOnce(&[f32], &[i8]) -> T) -> T {
        let row_of_home = |team| view.maze().homes(team)[0].row;
        let is_mirrored =
            self.mirror && row_of_home(view.id().team()) > row_of_home(view.id().team().other());
        let observe = |mask: &mut [i8], features: &mut [f32]| {
            action::write_mask(view.legal_actions(), view.can_talk(), mask);
            vector::write_features(view, self.senders, features);
            if is_mirrored {
                action::mirror(mask);
                vector::mirror(self.senders, features);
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
