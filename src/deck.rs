use std::sync::Arc;

use crate::chance::{Chance, Stream};
use crate::error::{Result, ensure};

/// The maps or mazes that an environment deals its games from.
#[derive(Debug)]
pub struct Deck<B> {
    boards: Vec<Arc<B>>,
}

impl<B> Deck<B> {
    pub fn new(boards: Vec<Arc<B>>) -> Result<Self> {
        ensure!(!boards.is_empty(), "the list to draw from is empty");
        Ok(Self { boards })
    }

    pub(crate) fn boards(&self) -> &[Arc<B>] {
        &self.boards
    }

    /// Puts the board of the game with this seed in `current`.
    pub(crate) fn deal(&self, seed: u64, current: &mut Arc<B>) {
        let board = match &self.boards[..] {
            [only] => only,
            boards => &boards[Chance::new(seed, Stream::Board).below(boards.len())],
        };
        // Threads would fight over the reference count.
        if !Arc::ptr_eq(board, current) {
            *current = Arc::clone(board);
        }
    }
}
