//! Rewards, and counts of events.

use crate::batch::Count;
use crate::games::cell::{Access, Event, Game, Phase, Status, View};

pub(super) const REWARDS: &[&str] = &["progress", "win", "rank"];
const PROGRESS: usize = 0;
const RANK: usize = 2;

pub(super) const COUNTS: &[&str] = &["trades", "collisions", "marbles_gained"];

#[inline(always)]
pub(super) fn has_ended(view: View<impl Access>) -> bool {
    (view.status(view.player()) != Status::Playing) | (view.phase() == Phase::Over)
}

#[inline(always)]
pub(super) fn reward(game: &Game, view: View<impl Access>, reward: usize) -> f64 {
    let status = view.status(view.player());
    match (reward, status) {
        (PROGRESS, _) => progress(view, status),
        (RANK, _) if view.players() > 1 => {
            1.0 - 2.0 * (game.rank(view.player()) - 1) as f64 / (view.players() - 1) as f64
        }
        (_, Status::Won) => 1.0,
        (_, Status::Playing) => 0.0,
        _ => -1.0,
    }
}

/// The score behind the reward `progress`. Wealth stops counting at the goal, and any win beats it, so
/// waiting never pays.
#[inline(always)]
fn progress(view: View<impl Access>, status: Status) -> f64 {
    let settings = view.settings();
    match status {
        Status::Playing => 0.5 * (view.marbles() as f64 / (6 * settings.goal()) as f64).min(1.0),
        Status::Won => 1.0 - 0.25 * f64::from(view.turn()) / f64::from(settings.max_turns()),
        _ => -0.5,
    }
}

#[inline(always)]
pub(super) fn count(event: Event, mut add: impl FnMut(Count)) {
    let mut add = |agent, kind, amount| add(Count { agent, kind, member: 0, amount });
    match event {
        Event::Traded { player, gained, .. } => {
            add(player, 0, 1);
            add(player, 2, gained);
        }
        Event::Collided { player, .. } => add(player, 1, 1),
        _ => {}
    }
}
