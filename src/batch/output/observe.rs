//! What the agents are shown: observations, and the full info.

use std::sync::Arc;

use super::{Layout, Observed, RESULT_FIELDS, Row, Rows};
use crate::batch::slot::{Episode, Slot};
use crate::batch::{Assistant, Count, Encoding, Environment};

/// The most views that an encoding is handed at once.
pub(in crate::batch) const VIEWS_AT_ONCE: usize = 32;

/// Writes all that is shown of these games. The first is the game `row` of `into`.
#[inline(never)]
pub(in crate::batch) fn observe<E: Environment>(
    slots: &[Slot<E>],
    row: usize,
    layout: &Layout,
    into: &mut Observed,
) {
    let rows = row * layout.agents..(row + slots.len()) * layout.agents;
    // The first call is compiled without a loop over the agents.
    match layout.agents {
        1 => write_observations(slots, 1, rows.start, layout, into),
        agents => write_observations(slots, agents, rows.start, layout, into),
    }
    if !into.info.is_empty() {
        write_info(slots, layout.agents, into.info.rows(rows));
    }
}

/// Hands each encoding the views of as many neighbouring rows at once as it can.
#[inline(always)]
fn write_observations<E: Environment>(
    mut slots: &[Slot<E>],
    agents: usize,
    mut row: usize,
    layout: &Layout,
    into: &mut Observed,
) {
    let (mut views, mut agent) = ([None; VIEWS_AT_ONCE], 0);
    while let Some(first) = slots.first() {
        let (config, mut count) = (&first.episode.config, 0);
        let has_memory = E::Assistant::REMEMBERS && config.actions.has_memory;
        let mut memories = arrayvec::ArrayVec::<_, VIEWS_AT_ONCE>::new();
        for (view, is_active) in views.iter_mut().zip(&mut into.active[row..]) {
            let [Slot { episode, .. }, later @ ..] = slots else { break };
            if !Arc::ptr_eq(&episode.config, config) {
                break;
            }
            let player = episode.game.observer(episode.seats.facing(agent), &episode.seats);
            if has_memory {
                memories.push(player.and_then(|player| episode.seats.assistant(player)));
            }
            *view = player.map(|player| episode.game.view(player));
            *is_active =
                player.is_some() & !episode.game.has_ended(agent) & !episode.progress.is_over;
            count += 1;
            (slots, agent) = if agent + 1 >= agents { (later, 0) } else { (slots, agent + 1) };
        }
        config.recipe.encoding.observe(
            &views[..count],
            &memories,
            &layout.extent,
            into.observations.rows(row..row + count),
        );
        row += count;
    }
}

#[inline(never)]
fn write_info<E: Environment>(slots: &[Slot<E>], agents: usize, mut into: Rows) {
    let details = RESULT_FIELDS + E::COUNTS.len();
    (RESULT_FIELDS..details).for_each(|column| into.flat::<i64>(column).fill(0));
    for (first, slot) in (0..).step_by(agents).zip(slots) {
        let Episode { config, game, seats, counts, progress, .. } = &slot.episode;
        for agent in 0..agents {
            let (mut row, result) = (into.row(first + agent), game.result(seats.facing(agent)));
            (0..RESULT_FIELDS).for_each(|column| row.get(column)[0] = result[column]);
            game.write_details(agents, seats, details, row);
        }
        let counts = if progress.steps > 0 { &counts[..] } else { &[] };
        if E::OWN_REWARD.is_some() && config.pays_own {
            (0..agents)
                .for_each(|agent| write_own(&slot.episode, counts, agent, into.row(first + agent)));
        }
        for count in counts.iter().filter(|count| usize::from(count.kind) < E::COUNTS.len()) {
            let mut row = into.row(first + usize::from(count.agent));
            let sums = row.get::<i64>(RESULT_FIELDS + usize::from(count.kind));
            let sum = &mut sums[usize::from(count.member)];
            *sum = sum.saturating_add(count.amount);
        }
    }
}

/// Writes the last two columns: what each of an agent's players was paid, and whether it has left.
fn write_own<E: Environment>(episode: &Episode<E>, counts: &[Count], agent: usize, mut into: Row) {
    let (rewards, terminated) = (into.columns() - 2, into.columns() - 1);
    let of_kind = |kind: u8| {
        counts.iter().filter(move |count| (usize::from(count.agent), count.kind) == (agent, kind))
    };
    let tenths = Count::own_tenths::<E>();
    for (member, reward) in (0..).zip(into.get::<f32>(rewards)) {
        let own = of_kind(tenths).filter(|count| count.member == member);
        let sum = own.fold(0, |sum, count| count.amount.saturating_add(sum));
        *reward = (episode.config.count_weights[usize::from(tenths)] * sum as f64) as f32;
    }
    let terminated = into.get::<u8>(terminated);
    terminated.fill(episode.game.has_ended(agent).into());
    of_kind(Count::removal::<E>()).for_each(|count| terminated[usize::from(count.member)] = 1);
}
