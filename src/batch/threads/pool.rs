//! Shares a batch out among threads, also after a fork.

use std::cell::UnsafeCell;
use std::process;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use arrayvec::ArrayVec;

use super::Split;
use super::workers::Workers;
use crate::core::error::{Result, invalid};

/// By default, a thread gets at least this many games: fewer would not pay for waking it.
const GAMES_PER_THREAD: usize = 512;
/// Small pieces of work let the threads finish together, even if they woke at different times.
const PIECES_PER_THREAD: usize = 24;
const MOST_PIECES: usize = 128;

pub(in crate::batch) struct Pool {
    threads: usize,
    /// The helper threads, with the id of the process that owns them.
    workers: Option<(u32, Workers)>,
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
        self.run_if(true, games, output, work)
    }

    /// As `run` if `in_parallel` is true, and otherwise one call on this thread.
    pub fn run_if<T: Send, O: Split>(
        &mut self,
        in_parallel: bool,
        games: &mut [T],
        output: O,
        work: impl Fn(usize, &mut [T], O) -> Result<()> + Sync,
    ) -> Result<()> {
        if !in_parallel || self.threads == 1 || games.len() <= 1 {
            work(0, games, output)
        } else {
            self.share(games, output, work)
        }
    }

    #[inline(never)]
    fn share<T: Send, O: Split>(
        &mut self,
        mut games: &mut [T],
        mut output: O,
        work: impl Fn(usize, &mut [T], O) -> Result<()> + Sync,
    ) -> Result<()> {
        let (threads, total) = (self.threads, games.len());
        let size = total.div_ceil(MOST_PIECES.min(threads * PIECES_PER_THREAD));
        let mut pieces = ArrayVec::<_, MOST_PIECES>::new();
        for first in (0..total).step_by(size) {
            let output = output.split_front(size.min(games.len()), games.len());
            let front = games.split_off_mut(..size.min(games.len())).unwrap_or_default();
            pieces.push(Piece::new((first, front, output)));
        }
        let failure = OnceLock::new();
        self.workers()?.run(&|thread| {
            // Each thread starts on the same games in every step, which its cache still holds.
            let (theirs, own) = pieces.split_at(thread * pieces.len() / threads);
            for (first, games, output) in own.iter().chain(theirs).filter_map(Piece::take) {
                work(first, games, output).unwrap_or_else(|error| _ = failure.set(error));
            }
        });
        failure.into_inner().map_or(Ok(()), Err)
    }

    fn workers(&mut self) -> Result<&mut Workers> {
        self.disown_after_fork();
        let workers = match self.workers.take() {
            Some(workers) => workers,
            None => {
                let failed = |error| invalid!("cannot start {} threads: {error}", self.threads);
                (process::id(), Workers::new(self.threads).map_err(failed)?)
            }
        };
        Ok(&mut self.workers.insert(workers).1)
    }

    /// A forked child has none of the threads, and even dropping their handles could wait for ever.
    fn disown_after_fork(&mut self) {
        std::mem::forget(self.workers.take_if(|(owner, _)| *owner != process::id()));
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.disown_after_fork();
    }
}

/// A piece of work, which goes to the first thread that asks for it.
struct Piece<W> {
    taken: AtomicBool,
    work: UnsafeCell<Option<W>>,
}

// SAFETY: only the one thread that sets `taken` touches `work`.
unsafe impl<W: Send> Sync for Piece<W> {}

impl<W> Piece<W> {
    fn new(work: W) -> Self {
        Self { taken: AtomicBool::new(false), work: UnsafeCell::new(Some(work)) }
    }

    fn take(&self) -> Option<W> {
        if self.taken.load(Ordering::Relaxed) || self.taken.swap(true, Ordering::Relaxed) {
            return None;
        }
        // SAFETY: as above.
        unsafe { (*self.work.get()).take() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_game_is_worked_on_once_beside_its_own_rows() {
        let mut pool = Pool::new(Some(3), 50);
        let (mut games, mut rows) = (vec![0; 50], vec![0; 100]);
        for _ in 0..10 {
            let work = |first: usize, games: &mut [usize], rows: &mut [usize]| {
                for ((index, game), rows) in (first..).zip(games).zip(rows.chunks_mut(2)) {
                    *game += 1;
                    rows.iter_mut().for_each(|row| *row += index);
                    std::thread::yield_now();
                }
                Ok(())
            };
            pool.run(&mut games, &mut rows[..], work).unwrap();
        }
        assert_eq!(games, [10; 50]);
        assert_eq!(rows, (0..100).map(|row| row / 2 * 10).collect::<Vec<_>>());
    }
}
