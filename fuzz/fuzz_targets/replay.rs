#![no_main]

use leprechaun::games::parse_replay;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(replay) = parse_replay(&leprechaun::decode_text(bytes)) {
        parse_replay(&replay.to_json().unwrap()).unwrap();
    }
});
