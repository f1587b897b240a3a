//! The tactician's messages: a number in base 95 that holds two reports, or one in a large maze.

use super::notes::{Kind, Note, Notes};
use crate::games::pacs::{Action, Maze, Message, Role, Spot, View};

const LETTERS: u32 = Message::LETTERS;

type Report = (Kind, Spot);

/// Notes the reports of team-mates.
pub fn listen(view: View, notes: &mut Notes) {
    let id = view.id();
    for sender in view.ids().filter(|&other| other.team() == id.team() && other != id) {
        for (kind, spot) in view
            .message(sender)
            .into_iter()
            .flat_map(|message| decode(view.maze(), sender.role(), message))
        {
            notes.add(kind, Note { spot, turn: view.turn(), own: false });
        }
    }
}

/// What to say with an action: new mines, then opponents just seen, then what the others gather.
pub fn report(view: View, notes: &Notes, action: Action) -> Option<Message> {
    // The last move of a go has seen the most.
    if !(view.can_talk() && (view.moves_left() == 1 || action == Action::Stop)) {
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
    encode(view.maze(), id.role(), news.chain(position).chain(reminder).chain(fresh(Kind::Apple)))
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

/// How many different reports there are, silence included.
fn base(maze: &Maze) -> u32 {
    1 + 5 * maze.grid().len() as u32
}

fn capacity(maze: &Maze) -> usize {
    if u64::from(base(maze)).pow(2) <= LETTERS.pow(3).into() { 2 } else { 1 }
}

/// Says as many of the reports as fit, the first first.
fn encode(maze: &Maze, speaker: Role, reports: impl Iterator<Item = Report>) -> Option<Message> {
    let digit = |(kind, spot): Report| {
        Some(
            1 + 5 * maze.index(spot) as u32
                + topics(speaker).iter().position(|&topic| topic == kind)? as u32,
        )
    };
    let number = reports
        .filter(|&(_, spot)| maze.contains(spot))
        .filter_map(digit)
        .take(capacity(maze))
        .fold(0, |number, digit| number * base(maze) + digit);
    (number > 0)
        .then(|| Message::from_digits([number, number / LETTERS, number / LETTERS / LETTERS]))
}

/// Any message reads as some reports within the maze.
fn decode(maze: &Maze, speaker: Role, message: Message) -> impl Iterator<Item = Report> {
    let number =
        message.digits().into_iter().rev().fold(0, |number, digit| number * LETTERS + digit);
    let (base, width) = (base(maze), maze.width());
    [number % base, number / base % base].into_iter().take(capacity(maze)).filter_map(
        move |digit| {
            let digit = digit.checked_sub(1)? as usize;
            Some((topics(speaker)[digit % 5], Spot::new(digit / 5 / width, digit / 5 % width)))
        },
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reports_survive_the_trip() {
        for (side, heard) in [(13, 2), (128, 1)] {
            let maze = Maze::generate(side, side, 0).unwrap();
            let reports = [
                (Kind::Mine, Spot::new(side as usize - 1, side as usize - 1)),
                (Kind::Prey, Spot::new(0, 0)),
            ];
            let message = encode(&maze, Role::Explorer, reports.into_iter()).unwrap();
            let mut decoded: Vec<_> = decode(&maze, Role::Explorer, message).collect();
            decoded.reverse();
            assert_eq!(decoded, reports[..heard]);
        }
    }
}
