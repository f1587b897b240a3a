//! Counts of events, and each player's own reward. An agent is a team: white is 0.

use crate::Rules;
use crate::batch::{Count, Seats};
use crate::games::pacs::{Element, Event, Game, PlayerId, Role};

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

/// The tenths of an apple's points that are paid when it is picked up, so that a learner need not find its
/// way home by chance. The rest is paid at home.
const ADVANCE: i64 = 3;

/// Pays the learners' players for the last move's events, in tenths of a point.
pub(super) fn credit(game: &Game, seats: &Seats<Game>, mut add: impl FnMut(Count)) {
    let (settings, mut last_victim) = (game.settings(), PlayerId(0));
    let (apple, kill) = (settings.apple_points, 10 * settings.kill_points);
    let (pay, removal) = (Count::own_tenths::<Game>(), Count::removal::<Game>());
    let mut add = |id: PlayerId, kind, amount| {
        if seats.is_learner(id.index()) {
            add(Count { agent: id.0 % 2, kind, member: id.0 / 2, amount });
        }
    };
    game.events(|event| match event {
        Event::Picked { player, element: Element::Apple, .. } => add(player, pay, ADVANCE * apple),
        // A bonus buys a mine, whose kill comes too late to draw the explorer out of its home.
        Event::Picked { player, .. } => add(player, pay, 10 * settings.bonus_points + kill),
        Event::Delivered { player, apples } => {
            add(player, pay, (10 - ADVANCE) * apple * i64::from(apples))
        }
        Event::Killed { player, killer, .. } => {
            last_victim = player;
            add(killer.unwrap_or(PlayerId::of(player.team().other(), Role::Explorer)), pay, kill);
            add(player, pay, -kill);
            if player.role() == Role::Ghost {
                add(player, removal, 1);
            }
        }
        // An eater that dies pays back the advance on its load.
        Event::Scattered { .. } => add(last_victim, pay, -ADVANCE * apple),
        Event::Lost { apples } => add(last_victim, pay, -ADVANCE * apple * i64::from(apples)),
        _ => {}
    });
}
