//! Built-in strategies that say what they would do in the learners' place.

use serde::{Deserialize, Serialize};

use crate::BuiltIn;
use crate::batch::slot::Episode;
use crate::batch::{Batch, Encoding, Environment, Interrupt};
use crate::core::error::{Result, ensure};

#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
struct Adviser<E: Environment> {
    /// A bot for each player.
    bots: Vec<E::Bot>,
    /// The deal and the step that `actions` was computed for. A bot must see each position only once.
    seen: Option<(u32, u32)>,
    actions: Vec<i64>,
}

/// The advisers of one game, in the order in which the batch was first asked for them.
#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub(in crate::batch) struct Advisers<E: Environment>(Vec<Adviser<E>>);

impl<E: Environment> Advisers<E> {
    pub fn new() -> Self {
        Self(Vec::new())
    }

    fn advise(&mut self, index: usize, model: &E::Bot, episode: &Episode<E>, into: &mut [i64]) {
        let Episode { config, game, seats, progress, .. } = episode;
        while self.0.len() <= index {
            self.0.push(Adviser { bots: Vec::new(), seen: None, actions: Vec::new() });
        }
        let Adviser { bots, seen, actions } = &mut self.0[index];
        let before = seen.replace((progress.deals, progress.steps));
        if before == *seen && actions.len() == into.len() {
            return into.copy_from_slice(actions);
        }
        if before.is_some_and(|(deal, _)| deal != progress.deals) {
            bots.iter_mut().enumerate().for_each(|(player, bot)| bot.start(progress.seed, player));
        }
        let encoding = &config.recipe.encoding;
        into.fill(0);
        for (agent, action) in into.chunks_exact_mut(config.actions.sizes.len()).enumerate() {
            let player = game.observer(seats.facing(agent), seats);
            for player in bots.len()..player.map_or(0, |player| player + 1) {
                bots.push(model.clone());
                bots[player].start(progress.seed, player);
            }
            let asked = player.map(|player| (&mut bots[player], game.view(player)));
            encoding.advise(asked, player.and_then(|player| seats.assistant(player)), action);
        }
        actions.clear();
        actions.extend_from_slice(into);
    }
}

impl<E: Environment> Batch<E> {
    /// Describes the part of a strategy's play that the learners' actions cannot express, if there is
    /// one.
    pub fn loss_in_advice(&self, strategy: &str) -> Result<Option<String>> {
        Ok(self.config.recipe.encoding.loss_in_advice(&E::Bot::parse(strategy)?))
    }

    /// Writes what a strategy would do in the learners' place. The strategy keeps a memory for each
    /// game.
    pub fn advise(
        &mut self,
        strategy: &str,
        actions: &mut [i64],
        interrupt: &Interrupt,
    ) -> Result<()> {
        self.check_started()?;
        let width = self.layout.agents * self.layout.action_sizes.len();
        ensure!(
            width > 0 && actions.len() == self.games() * width,
            "the buffer does not fit this batch"
        );
        let index = self
            .advisers
            .iter()
            .position(|(name, _)| name == strategy)
            .unwrap_or(self.advisers.len());
        if index == self.advisers.len() {
            self.advisers.push((strategy.into(), E::Bot::parse(strategy)?));
        }
        let model = &self.advisers[index].1;
        let between_polls = 1 + 1000 / (1 + model.microseconds());
        let advised = self.pool.run(&mut self.slots, actions, |_, slots, actions| {
            for (row, (slot, actions)) in
                slots.iter_mut().zip(actions.chunks_exact_mut(width)).enumerate()
            {
                slot.extras.advisers.advise(index, model, &slot.episode, actions);
                if (row + 1) % between_polls == 0 {
                    interrupt.check()?;
                }
            }
            Ok(())
        });
        advised.map_err(|error| interrupt.explain(error))
    }
}
