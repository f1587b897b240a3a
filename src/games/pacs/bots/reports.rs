//! The tactician's reports: pairs of a cell and one of five topics, which depend on the speaker's role.

use super::notes::{Kind, Note, Notes};
use crate::games::pacs::{Action, Message, Packing, PlayerId, Role, Spot, View};

type Report = (Kind, Spot);

/// Notes the reports of team-mates.
pub fn listen(view: View, notes: &mut Notes) {
    let id = view.id();
    for sender in view.ids().filter(|&other| other.team() == id.team() && other != id) {
        for (kind, spot) in reports_of(sender, view) {
            notes.add(kind, Note { spot, turn: view.turn(), own: false });
        }
    }
}

/// Notes what the opponents report of apples, bonuses, mines and their own eater.
pub fn eavesdrop(view: View, notes: &mut Notes) {
    for sender in view.ids().filter(|&other| other.team() != view.id().team()) {
        for (kind, spot) in reports_of(sender, view).filter(|(kind, _)| !kind.is_opponent()) {
            let kind = if kind == Kind::OwnEater { Kind::Prey } else { kind };
            notes.add(kind, Note { spot, turn: view.turn(), own: false });
        }
    }
}

/// Whether a player who takes this action should speak now. The last move of a go has seen the most.
pub fn is_last_word(view: View, action: Action) -> bool {
    view.can_talk() && (view.moves_left() == 1 || action == Action::Stop)
}

/// What to say with an action: new mines, then opponents just seen, then what the others gather.
pub fn report(view: View, notes: &Notes, action: Action) -> Option<Message> {
    if !is_last_word(view, action) {
        return None;
    }
    let (id, turn) = (view.id(), view.turn());
    let fresh = |kind: Kind| {
        notes
            .of(kind)
            .rev()
            .filter(move |note| note.own && note.turn == turn)
            .map(move |note| (kind, note.spot))
    };
    let news = [Kind::Mine, Kind::Prey, Kind::Ghost, Kind::Bonus, Kind::Hunter]
        .into_iter()
        .flat_map(fresh);
    let position = (id.role() == Role::Eater).then_some((Kind::OwnEater, view.spot()));
    // New ghosts know of no mine, so old ones are told again in rotation.
    let reminder = notes
        .of(Kind::Mine)
        .nth(turn as usize % notes.count(Kind::Mine).max(1))
        .filter(|note| note.own)
        .map(|note| (Kind::Mine, note.spot));
    let pair = |(kind, spot): Report| {
        Some((spot, topics(id.role()).iter().position(|&topic| topic == kind)? as u8))
    };
    let reports = news.chain(position).chain(reminder).chain(fresh(Kind::Apple));
    packing(view).pack(reports.filter_map(pair))
}

/// What each role may speak of. Short lists leave room for a second report.
fn topics(speaker: Role) -> &'static [Kind; 5] {
    use Kind::*;
    match speaker {
        Role::Eater => &[Prey, Ghost, Hunter, Bonus, OwnEater],
        Role::Explorer => &[Prey, Ghost, Hunter, Apple, Mine],
        Role::Hunter | Role::Ghost => &[Prey, Ghost, Hunter, Bonus, Mine],
    }
}

#[inline(always)]
fn packing(view: View<'_>) -> Packing<'_> {
    Packing { maze: view.maze(), symbols: 5 }
}

#[inline(always)]
fn reports_of(sender: PlayerId, view: View) -> impl Iterator<Item = Report> {
    let pairs = view.message(sender).into_iter().flat_map(move |said| packing(view).unpack(said));
    pairs.map(move |(spot, topic)| (topics(sender.role())[usize::from(topic)], spot))
}
