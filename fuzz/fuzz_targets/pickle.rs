#![no_main]

//! Whatever loads must also play.

use leprechaun::{Error, cell, pacs};

fn a_few_turns() -> impl FnMut() -> leprechaun::Result<()> {
    let mut turns = 0..3;
    move || turns.next().map(drop).ok_or(Error::Invalid("enough".into()))
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(mut game) = cell::Game::from_bytes(bytes) {
        let bots =
            ["planner", "greedy", "search:budget=4"].into_iter().cycle().take(game.players());
        let seats: Vec<_> =
            bots.map(|name| cell::Seat::Bot(cell::Bot::parse(name).unwrap())).collect();
        let _ = cell::play_out(&mut game, &seats, 0, a_few_turns());
    }
    let team = |name| pacs::Bot::parse(name).unwrap();
    if let Ok(mut game) = pacs::Game::from_bytes(bytes) {
        let _ = pacs::play_out(
            &mut game,
            &[team("tactician"), team("greedy")].map(pacs::Seat::Bot),
            0,
            a_few_turns(),
        );
    }
    if let Ok(snapshot) = pacs::Snapshot::from_bytes(bytes) {
        team("tactician").decide(snapshot.view());
    }
});
