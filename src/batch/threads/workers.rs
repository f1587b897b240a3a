//! Threads that help their caller with one job at a time.
//!
//! The caller starts work at once, and never waits for a helper that has not joined in. So a helper
//! that wakes late costs nothing, where a pool that takes the job over costs two wakings a step.

use std::cell::UnsafeCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

/// A helper spins this long for the next job, then sleeps and leaves its core to the learner.
const ALERT: Duration = Duration::from_micros(50);
/// The bit of `Shared::door` that admits helpers to a job. The bits below count the helpers inside.
const OPEN: usize = 1 << (usize::BITS - 1);

/// A job gets the index of the thread that runs it. The caller's index is 0.
type Job<'a> = dyn Fn(usize) + Sync + 'a;

#[derive(Default)]
struct Shared {
    job: UnsafeCell<Option<&'static Job<'static>>>,
    door: AtomicUsize,
    jobs_posted: AtomicUsize,
    panicked: AtomicBool,
    dismissed: AtomicBool,
}

// SAFETY: `job` is written only while the door is shut with nobody inside, and read only from inside.
unsafe impl Sync for Shared {}

pub(super) struct Workers {
    shared: Arc<Shared>,
    helpers: Vec<JoinHandle<()>>,
}

impl Workers {
    /// The caller counts as one of the threads.
    pub fn new(threads: usize) -> std::io::Result<Self> {
        let mut workers = Self { shared: Arc::default(), helpers: Vec::new() };
        for number in 1..threads {
            let (shared, name) = (Arc::clone(&workers.shared), format!("leprechaun-{number}"));
            workers
                .helpers
                .push(thread::Builder::new().name(name).spawn(move || shared.help(number))?);
        }
        Ok(workers)
    }

    /// Calls `job` on this thread, and on the helpers that wake before that call is done.
    pub fn run(&mut self, job: &Job) {
        let shared = &*self.shared;
        // The flag is still set if the caller panicked too in the last job.
        shared.panicked.store(false, Relaxed);
        // SAFETY: nobody is inside, and nobody is left inside when `_shut` drops and the borrow ends.
        unsafe {
            *shared.job.get() = Some(std::mem::transmute::<&Job, &'static Job<'static>>(job))
        };
        {
            let _shut = ShutOnDrop(shared);
            shared.door.store(OPEN, Release);
            self.wake();
            job(0);
        }
        assert!(!shared.panicked.load(Relaxed), "a helper thread panicked");
    }

    fn wake(&self) {
        self.shared.jobs_posted.fetch_add(1, Release);
        self.helpers.iter().for_each(|helper| helper.thread().unpark());
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        self.shared.dismissed.store(true, Relaxed);
        self.wake();
        self.helpers.drain(..).for_each(|helper| _ = helper.join());
    }
}

impl Shared {
    fn help(&self, number: usize) {
        let mut seen = 0;
        while !self.dismissed.load(Relaxed) {
            let since = Instant::now();
            while self.jobs_posted.load(Acquire) == seen {
                if since.elapsed() < ALERT { std::hint::spin_loop() } else { thread::park() }
            }
            seen = self.jobs_posted.load(Acquire);
            let enter = |door: usize| (door & OPEN != 0).then_some(door + 1);
            if self.door.fetch_update(Acquire, Relaxed, enter).is_ok() {
                // SAFETY: this helper is inside, so the job stays in place and alive.
                let job = unsafe { *self.job.get() };
                let done = catch_unwind(AssertUnwindSafe(|| job.map(|job| job(number))));
                self.panicked.fetch_or(done.is_err(), Relaxed);
                self.door.fetch_sub(1, Release);
            }
        }
    }
}

/// Shuts the door and waits for the helpers inside, even if the caller's own share of the job panics.
struct ShutOnDrop<'a>(&'a Shared);

impl Drop for ShutOnDrop<'_> {
    fn drop(&mut self) {
        self.0.door.fetch_and(!OPEN, Relaxed);
        while self.0.door.load(Acquire) != 0 {
            thread::yield_now();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;

    #[test]
    fn no_helper_is_at_work_when_a_run_returns() {
        let mut workers = Workers::new(4).unwrap();
        for _ in 0..if cfg!(miri) { 20 } else { 5000 } {
            let (started, finished) = (AtomicUsize::new(0), AtomicUsize::new(0));
            workers.run(&|_| {
                started.fetch_add(1, Relaxed);
                thread::yield_now();
                finished.fetch_add(1, Relaxed);
            });
            assert_eq!(started.into_inner(), finished.into_inner());
        }
    }

    #[test]
    fn a_panic_reaches_the_caller_and_the_workers_go_on() {
        let (mut workers, both) = (Workers::new(2).unwrap(), Barrier::new(2));
        for culprits in [&[0][..], &[1], &[], &[0, 1], &[]] {
            let job = |number: usize| {
                both.wait();
                assert!(!culprits.contains(&number));
            };
            let result = catch_unwind(AssertUnwindSafe(|| workers.run(&job)));
            assert_eq!(result.is_ok(), culprits.is_empty());
        }
    }
}
