#![no_main]

use leprechaun::games::{cell, pacs, parse_replay};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(replay) = parse_replay(&leprechaun::decode_text(bytes)) {
        let json = replay.to_json::<cell::Game>().or_else(|_| replay.to_json::<pacs::Game>());
        parse_replay(&json.unwrap()).unwrap();
    }
});
