//! Stepping a batch, resets included, allocates nothing.

mod common;

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use common::{Arrays, recipe};
use leprechaun::batch::{
    Autoreset, Batch, BatchOptions, Buffers, Config, Environment, Interrupt, MASK, Observed,
    Outcomes, Recipe, Start,
};
use leprechaun::games::{cell, pacs};
use leprechaun::{Number, OneOf};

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

/// Plays the first legal action in 16 games, and counts from when the scratch space is warm.
fn assert_no_allocations<E: Environment>(recipe: Recipe<E>) {
    const GAMES: usize = 16;
    let mut batch = Batch::new(
        Config::new(recipe).unwrap(),
        BatchOptions::one_thread(GAMES, Autoreset::NextStep),
    )
    .unwrap();
    let layout = batch.layout().clone();
    let (mut seen, mut info) =
        (Arrays::new(&layout.observation, GAMES), Arrays::new(&layout.info, GAMES));
    let (mut rewards, mut results) = ([0.0; GAMES], [[0; 3]; GAMES]);
    let [mut active, mut terminated, mut truncated, mut over] = [[false; GAMES]; 4];
    let (mut games, mut warm) = (0, 0);
    for step in 0..6000 {
        let mask: &[i8] = bytemuck::cast_slice(&seen.words[MASK]);
        let actions: [i64; GAMES] = std::array::from_fn(|game| {
            mask[game * layout.observation[MASK].bytes()..]
                .iter()
                .position(|&legal| legal == 1)
                .unwrap_or(0) as i64
        });
        let observed =
            Observed { observations: seen.columns(), info: info.columns(), active: &mut active };
        if step == 0 {
            let seeds: Vec<_> = (0..GAMES as u64).map(Some).collect();
            batch.reset(Start::seeded(&seeds), &Interrupt::new(&|| Ok(()))).unwrap();
            batch.observe(observed).unwrap();
            continue;
        }
        let outcomes = Outcomes {
            rewards: &mut rewards,
            terminated: &mut terminated,
            truncated: &mut truncated,
            results: &mut results,
            over: &mut over,
        };
        batch
            .step(
                &actions,
                Buffers { observed: Some(observed), finals: None, outcomes },
                &|| Ok(()),
            )
            .unwrap();
        games += over.iter().filter(|&&over| over).count();
        if step == 5000 {
            (games, warm) = (0, ALLOCATIONS.get());
        }
    }
    assert!(games > GAMES);
    assert_eq!(ALLOCATIONS.get(), warm);
}

fn one_of(numbers: &[i64]) -> OneOf<Number> {
    OneOf::new(numbers.iter().copied().map(Number::Whole).collect(), &vec![1.0; numbers.len()])
        .unwrap()
}

#[test]
fn cell_allocates_nothing() {
    for (obs, full_info) in
        cell::ObsMode::ALL.into_iter().zip([false, true, true, false, true, false])
    {
        let lineup: [&[&str]; 4] = [
            &["agent"],
            &["greedy"],
            &["planner", "learned", "spoiler"],
            &["random", "champion", "champion-v1", "nobody"],
        ];
        let modes = cell::Modes { obs, illegal: cell::Illegal::Raise, ..cell::Modes::default() };
        let numbers = vec![(0, one_of(&[5, 20])), (1, one_of(&[3, 9]))];
        assert_no_allocations(recipe::<cell::Game>(
            &["pond", "meadow", "generated"],
            &lineup,
            numbers,
            modes,
            full_info,
        ));
    }
}

#[test]
fn pacs_allocates_nothing() {
    let reports = pacs::ObsMode::ALL.map(|obs| (obs, pacs::Voice::Reports { eavesdrop: true }));
    let symbols = pacs::Code::ALL
        .map(|code| (pacs::ObsMode::Destinations, pacs::Voice::Symbols { count: 5, code }));
    for ((obs, voice), full_info) in reports.into_iter().chain(symbols).zip([false, true].repeat(4))
    {
        let lineup: [&[&str]; 3] = [&["greedy"], &["tactician", "greedy", "champion"], &["agent"]];
        let modes = pacs::Modes {
            obs,
            voice,
            control: [false, true, false, false],
            ..pacs::Modes::default()
        };
        let numbers = vec![(0, one_of(&[8, 12]))];
        assert_no_allocations(recipe::<pacs::Game>(
            &["orchard", "generated"],
            &lineup,
            numbers,
            modes,
            full_info,
        ));
    }
}
