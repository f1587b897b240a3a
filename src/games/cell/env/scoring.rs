//! Rewards, results and counts of events.

use crate::batch::{Count, Dtype, Field, RESULT_FIELDS, Row, Scoring, Seats};
use crate::games::cell::{Event, Game, Status};
use crate::{Extent, Rules};

const PROGRESS: usize = 0;
const RANK: usize = 2;

impl Scoring for Game {
    const REWARDS: &[&str] = &["progress", "win", "rank"];
    const COUNTS: &[&str] = &["trades", "collisions", "marbles_gained"];
    const RESULTS: [&str; RESULT_FIELDS] = ["status", "rank", "turn"];
    const STATUSES: &[&str] = &Status::NAMES;

    #[inline(always)]
    fn has_ended(&self, agent: usize) -> bool {
        (self.status(agent) != Status::Playing) | self.is_over()
    }

    #[inline(always)]
    fn earned(&self, reward: usize, agent: usize) -> f64 {
        let settings = self.settings();
        match (reward, self.status(agent)) {
            // Wealth stops counting at the goal, and any win beats it: waiting never pays.
            (PROGRESS, Status::Playing) => {
                0.5 * (self.sack(agent).total() as f64 / (6 * settings.goal()) as f64).min(1.0)
            }
            (PROGRESS, Status::Won) => {
                1.0 - 0.25 * f64::from(self.turn()) / f64::from(settings.max_turns())
            }
            (PROGRESS, _) => -0.5,
            _ if !self.has_ended(agent) => 0.0,
            (RANK, _) if self.players() > 1 => {
                1.0 - 2.0 * (self.rank(agent) - 1) as f64 / (self.players() - 1) as f64
            }
            (_, Status::Won) => 1.0,
            (_, Status::Playing) => 0.0,
            _ => -1.0,
        }
    }

    fn result(&self, agent: usize) -> [i64; RESULT_FIELDS] {
        let turn = self.exit_turn(agent).unwrap_or(self.turn());
        [self.status(agent) as i64, self.rank(agent) as i64, turn.into()]
    }

    #[inline(always)]
    fn count(event: Event, mut add: impl FnMut(Count)) {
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

    fn detail_fields(extent: Extent, agents: usize) -> Vec<Field> {
        vec![Field::new("opponents", Dtype::Int64, &[extent.players - agents])]
    }

    fn write_details(&self, agents: usize, seats: &Seats<Self>, first: usize, mut into: Row) {
        let drawn = &seats.drawn()[agents..];
        for (seat, choice) in into.get::<i64>(first).iter_mut().enumerate() {
            *choice = drawn.get(seat).map_or(-1, |&index| index.into());
        }
    }
}
