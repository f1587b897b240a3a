//! Stepping a batch, resets included, allocates nothing.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use leprechaun::Deck;
use leprechaun::batch::{
    Autoreset, Batch, Buffers, Episode, ObsMode, Observations, Outcomes, Runner, Seeds,
};
use leprechaun::{cell, pacs};

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: it only counts, and leaves the work to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// Plays the first legal action in 64 games, and counts from when the scratch space is warm.
fn assert_no_allocations<E: Episode>(config: E::Config) {
    const GAMES: usize = 64;
    let mut batch = Batch::<E>::new(config, GAMES as i64, Some(1), Autoreset::NextStep).unwrap();
    let layout = batch.layout().clone();
    let (mut planes, mut features) =
        (vec![0; GAMES * layout.planes_len()], vec![0.0; GAMES * layout.features.len()]);
    let (mut mask, mut active) = (vec![0; GAMES * layout.mask_len], [false; GAMES]);
    let (mut rewards, mut ended, mut results, mut over) =
        ([0.0; GAMES], [false; GAMES], [[0; 3]; GAMES], [false; GAMES]);
    let (mut games, mut warm) = (0, 0);
    for step in 0..1500 {
        let actions: [i64; GAMES] = std::array::from_fn(|game| {
            mask[game * layout.mask_len..].iter().position(|&legal| legal == 1).unwrap_or(0) as i64
        });
        let observations = Observations {
            planes: &mut planes,
            features: &mut features,
            mask: &mut mask,
            active: &mut active,
        };
        if step == 0 {
            batch.reset(Seeds::From(0), None, observations).unwrap();
            continue;
        }
        let outcomes = Outcomes { rewards: &mut rewards, ended: &mut ended, results: &mut results };
        batch
            .step(
                &actions,
                Buffers { observations, outcomes, over: &mut over, ..Buffers::default() },
            )
            .unwrap();
        games += over.iter().filter(|&&over| over).count();
        if step == 1000 {
            (games, warm) = (0, ALLOCATIONS.get());
        }
    }
    assert!(games > GAMES);
    assert_eq!(ALLOCATIONS.get(), warm);
}

#[test]
fn cell_allocates_nothing() {
    for obs in ObsMode::ALL {
        let maps =
            Deck::new(vec![cell::Map::load("pond").unwrap(), cell::Map::load("meadow").unwrap()])
                .unwrap();
        let opponents = ["greedy", "planner", "learned", "random"]
            .map(|name| cell::Seat::Bot(cell::Bot::parse(name).unwrap()));
        let modes = cell::Modes {
            trade: cell::TradeMode::Auto,
            obs,
            reward: cell::Reward::Progress,
            illegal: cell::Illegal::Raise,
        };
        assert_no_allocations::<cell::CellEnv>(
            cell::Config::new(maps, cell::Settings::default(), 1, opponents.into(), modes).unwrap(),
        );
    }
}

#[test]
fn pacs_allocates_nothing() {
    for obs in ObsMode::ALL {
        let mazes = Deck::new(vec![pacs::Maze::load("orchard").unwrap()]).unwrap();
        let teams =
            ["greedy", "tactician"].map(|name| pacs::Seat::Bot(pacs::Bot::parse(name).unwrap()));
        let settings = pacs::Settings { max_turns: 20, ..pacs::Settings::default() };
        let config = pacs::Config::new(
            mazes,
            settings,
            &[pacs::Role::Explorer],
            teams,
            pacs::Modes { obs, talk: false },
        );
        assert_no_allocations::<pacs::PacsEnv>(config.unwrap());
    }
}
