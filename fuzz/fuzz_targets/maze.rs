#![no_main]

use leprechaun::Board;
use leprechaun::games::pacs::Maze;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(maze) = Maze::parse(&leprechaun::decode_text(bytes)) {
        assert!(Maze::parse(&maze.to_text()).unwrap() == maze);
    }
});
