#![no_main]

//! Whatever loads must also play.

use leprechaun::batch::play_out;
use leprechaun::games::{cell, pacs};
use leprechaun::{BuiltIn, Rules};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(game) = cell::Game::from_bytes(bytes) {
        let names = ["planner", "greedy", "search:budget=4"].into_iter().cycle();
        let bots = names.take(game.players()).map(|name| cell::Bot::parse(name).unwrap()).collect();
        let _ = play_out(game, bots, 0, Some(3));
    }
    let team = |name| pacs::Bot::parse(name).unwrap();
    if let Ok(game) = pacs::Game::from_bytes(bytes) {
        let _ = play_out(game, vec![team("tactician"), team("greedy")], 0, Some(3));
    }
    if let Ok(snapshot) =
        pacs::Snapshot::from_bytes(pacs::Maze::generate(5, 5, 0).unwrap().into(), bytes)
    {
        team("tactician").decide(snapshot.view());
        let _ = snapshot.imagine(0);
    }
});
