//! Threads that survive a fork.

use std::process;

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::buffers::Split;
use crate::error::{Result, invalid};

/// By default, a thread gets at least this many games: fewer would not pay for waking it.
const GAMES_PER_THREAD: usize = 512;
/// Pieces of work for each thread, so that a thread that wakes late delays nobody.
const PIECES_PER_THREAD: usize = 8;

pub(super) struct Pool {
    threads: usize,
    /// With the id of the process that owns the threads.
    workers: Option<(u32, ThreadPool)>,
}

impl Pool {
    pub fn new(threads: Option<usize>, games: usize) -> Self {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        let threads = threads.unwrap_or_else(|| {
            if games < 2 * GAMES_PER_THREAD { 1 } else { cores().min(games / GAMES_PER_THREAD) }
        });
        Self { threads: threads.min(games), workers: None }
    }

    pub fn threads(&self) -> usize {
        self.threads
    }

    /// Calls `work(index of the first game, games, their output)` on pieces that cover `games`.
    pub fn run<T: Send, O: Split>(
        &mut self,
        games: &mut [T],
        output: O,
        work: impl Fn(usize, &mut [T], O) -> Result<()> + Sync,
    ) -> Result<()> {
        if self.threads == 1 {
            return work(0, games, output);
        }
        let piece = games.len().div_ceil(self.threads * PIECES_PER_THREAD);
        self.workers()?.install(|| divide(0, games, output, piece, &work))
    }

    fn workers(&mut self) -> Result<&ThreadPool> {
        self.disown_after_fork();
        let workers = match self.workers.take() {
            Some(workers) => workers,
            None => {
                let builder = ThreadPoolBuilder::new()
                    .num_threads(self.threads)
                    .thread_name(|index| format!("leprechaun-{index}"));
                (
                    process::id(),
                    builder.build().map_err(|error| {
                        invalid!("cannot start {} threads: {error}", self.threads)
                    })?,
                )
            }
        };
        Ok(&self.workers.insert(workers).1)
    }

    /// A forked child has none of the threads, and even dropping their pool could wait for ever.
    fn disown_after_fork(&mut self) {
        std::mem::forget(self.workers.take_if(|(owner, _)| *owner != process::id()));
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.disown_after_fork();
    }
}

fn divide<T: Send, O: Split>(
    first: usize,
    games: &mut [T],
    mut output: O,
    piece: usize,
    work: &(impl Fn(usize, &mut [T], O) -> Result<()> + Sync),
) -> Result<()> {
    if games.len() <= piece {
        return work(first, games, output);
    }
    let half = games.len() / 2;
    let front_output = output.split_front(half, games.len());
    let (front, back) = games.split_at_mut(half);
    let results = rayon::join(
        || divide(first, front, front_output, piece, work),
        || divide(first + half, back, output, piece, work),
    );
    results.0.and(results.1)
}
