//! Rewards, results and counts of events. An agent is a team: white is 0.

use crate::batch::{Count, Dtype, Field, RESULT_FIELDS, Row, Scoring, Seats};
use crate::games::pacs::{Element, Event, Game, PlayerId};
use crate::{Extent, Rules};

impl Scoring for Game {
    const REWARDS: &[&str] = &["lead"];
    const COUNTS: &[&str] =
        &["apples_taken", "apples_delivered", "bonuses", "kills", "deaths", "mines_laid"];
    const RESULTS: [&str; RESULT_FIELDS] = ["status", "score", "opponent_score"];
    const STATUSES: &[&str] = &["playing", "lost", "drawn", "won"];

    #[inline(always)]
    fn has_ended(&self, _: usize) -> bool {
        self.is_over()
    }

    #[inline(always)]
    fn earned(&self, _: usize, agent: usize) -> f64 {
        (self.score()[agent % 2] - self.score()[1 - agent % 2]) as f64
    }

    fn result(&self, agent: usize) -> [i64; RESULT_FIELDS] {
        let (own, other) = (self.score()[agent], self.score()[1 - agent]);
        [if self.is_over() { 2 + (own - other).signum() } else { 0 }, own, other]
    }

    #[inline(always)]
    fn count(event: Event, mut add: impl FnMut(Count)) {
        let mut add = |id: PlayerId, kind, amount| {
            add(Count { agent: id.0 % 2, kind, member: id.0 / 2, amount })
        };
        match event {
            Event::Picked { player, element: Element::Apple, .. } => add(player, 0, 1),
            Event::Delivered { player, apples } => add(player, 1, apples.into()),
            Event::Picked { player, .. } => add(player, 2, 1),
            Event::Killed { player, killer, .. } => {
                killer.into_iter().for_each(|killer| add(killer, 3, 1));
                add(player, 4, 1);
            }
            Event::MineLaid { player, .. } => add(player, 5, 1),
            _ => {}
        }
    }

    fn members(extent: Extent) -> Option<usize> {
        Some(extent.players / 2)
    }

    fn detail_fields(_: Extent, _: usize) -> Vec<Field> {
        ["opponent", "player"].map(|name| Field::new(name, Dtype::Int64, &[])).into()
    }

    /// The index of a player counts white's players, then black's.
    fn write_details(&self, _: usize, seats: &Seats<Self>, first: usize, mut into: Row) {
        let team = into.get::<i64>(RESULT_FIELDS).len();
        let player = self.to_act().map(PlayerId::index).or(seats.last_learner()).unwrap_or(0);
        into.get(first)[0] = i64::from(seats.drawn()[1]);
        into.get(first + 1)[0] = (player % 2 * team + player / 2) as i64;
    }
}
