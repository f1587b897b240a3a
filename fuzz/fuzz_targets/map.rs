#![no_main]

use leprechaun::Board;
use leprechaun::games::cell::Map;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(map) = Map::parse(&leprechaun::decode_text(bytes)) {
        assert!(Map::parse(&map.to_text()).unwrap() == map);
    }
});
