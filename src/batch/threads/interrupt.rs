use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::thread::{self, ThreadId};
use std::time::Instant;

use crate::core::error::{Error, Result, invalid};

const MILLISECONDS_BETWEEN_POLLS: u64 = 50;

/// Lets the caller stop long work, as Ctrl-C does. Only the caller's thread polls, and the others follow it.
pub struct Interrupt<'a> {
    poll: &'a (dyn Fn() -> Result<()> + Sync),
    caller: ThreadId,
    started: Instant,
    polled: AtomicU64,
    stopped: AtomicBool,
    cause: Mutex<Option<Error>>,
}

impl<'a> Interrupt<'a> {
    pub fn new(poll: &'a (dyn Fn() -> Result<()> + Sync)) -> Self {
        let (polled, stopped, cause) = Default::default();
        Self {
            poll,
            caller: thread::current().id(),
            started: Instant::now(),
            polled,
            stopped,
            cause,
        }
    }

    pub(in crate::batch) fn check(&self) -> Result<()> {
        let now = self.started.elapsed().as_millis() as u64;
        if now >= self.polled.load(Relaxed) + MILLISECONDS_BETWEEN_POLLS
            && thread::current().id() == self.caller
        {
            self.polled.store(now, Relaxed);
            if let (Err(error), Ok(mut cause)) = ((self.poll)(), self.cause.lock()) {
                cause.get_or_insert(error);
                self.stopped.store(true, Relaxed);
            }
        }
        if self.stopped.load(Relaxed) { Err(invalid!("interrupted")) } else { Ok(()) }
    }

    /// The poll's own error, if that is what stopped the work.
    pub(in crate::batch) fn explain(&self, error: Error) -> Error {
        self.cause.lock().ok().and_then(|mut cause| cause.take()).unwrap_or(error)
    }
}
