//! Counts of events. An agent is a team: white is 0.

use crate::batch::Count;
use crate::games::pacs::{Element, Event, PlayerId};

pub(super) const COUNTS: &[&str] =
    &["apples_taken", "apples_delivered", "bonuses", "kills", "deaths", "mines_laid"];

#[inline(always)]
pub(super) fn count(event: Event, mut add: impl FnMut(Count)) {
    let mut add =
        |id: PlayerId, kind, amount| add(Count { agent: id.0 % 2, kind, member: id.0 / 2, amount });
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
