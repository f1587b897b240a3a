#![no_main]

use leprechaun::replay::Replay;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(replay) = Replay::parse(&leprechaun::decode_text(bytes)) {
        Replay::parse(&replay.to_json().unwrap()).unwrap();
    }
});
