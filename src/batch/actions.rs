//! The checks of a step's actions, which all come before any game moves.

use super::config::Requirements;
use super::slot::Episode;
use super::{Autoreset, Batch, Encoding, Environment};
use crate::core::error::{Error, Result, ensure, invalid};

/// The index of the first number that lies outside the space, among actions whose parts have these sizes.
pub(super) fn first_outside(actions: &[i64], sizes: &[i64]) -> Option<usize> {
    if let [size] = sizes {
        // The usual case, in which every action is valid, has no branch, so that it is vectorised.
        let signs = actions
            .iter()
            .fold(0, |signs, &action| signs | action | (size - 1).wrapping_sub(action));
        if signs >= 0 {
            return None;
        }
    }
    actions.iter().zip(sizes.iter().cycle()).position(|(action, &size)| !(0..size).contains(action))
}

impl<E: Environment> Batch<E> {
    pub(super) fn check_actions(&self, actions: &[i64], needs: Requirements) -> Result<()> {
        let (sizes, agents) = (self.layout.action_sizes, self.layout.agents);
        let expected = self.games() * agents * sizes.len();
        ensure!(
            actions.len() == expected,
            "expected {expected} numbers as actions, not {}",
            actions.len()
        );
        let place = |game: usize, error: Error| {
            if self.games() == 1 { error } else { error.at(format!("game {game}")) }
        };
        if let Some(index) = first_outside(actions, sizes) {
            let (row, part) = (index / sizes.len(), index % sizes.len());
            let what = if sizes.len() == 1 {
                "the action".into()
            } else {
                format!("part {part} of the action")
            };
            let whose =
                if agents == 1 { String::new() } else { format!(" of agent {}", row % agents) };
            let error = invalid!(
                "{what}{whose} must be from 0 to {}, not {}",
                sizes[part] - 1,
                actions[index]
            );
            return Err(place(row / agents, error));
        }
        if self.autoreset != Autoreset::Disabled && !needs.checks {
            return Ok(());
        }
        for (index, slot) in self.slots.iter().enumerate() {
            let Episode { config, game, seats, progress, .. } = &slot.episode;
            if progress.is_over && self.autoreset == Autoreset::Disabled {
                return Err(place(
                    index,
                    Error::NeedsReset("the game is over: call reset()".into()),
                ));
            }
            let encoding = &config.recipe.encoding;
            let is_checked = config.actions.is_strict && !progress.is_over;
            for agent in (0..agents).filter(|&agent| is_checked && !game.has_ended(agent)) {
                let Some(player) = game.observer(seats.facing(agent), seats) else { continue };
                let action = &actions[(index * agents + agent) * sizes.len()..];
                encoding.check(game.view(player), action).map_err(|error| place(index, error))?;
            }
        }
        Ok(())
    }
}
