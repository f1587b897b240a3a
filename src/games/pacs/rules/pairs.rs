//! Pairs of a cell and a symbol, packed into a message as the digits of one number in base 95.

use crate::games::pacs::{Maze, Message, Spot};

const LETTERS: u32 = Message::LETTERS;

/// A cell, and what is said of it.
pub type Pair = (Spot, u8);

/// How pairs of a maze's cells and some symbols are written as messages.
#[derive(Clone, Copy)]
pub struct Packing<'a> {
    pub maze: &'a Maze,
    /// The number of symbols, from 1 to `MOST_SYMBOLS`.
    pub symbols: u8,
}

impl Packing<'_> {
    /// With this many symbols, one pair still fits a message in the largest maze.
    pub const MOST_SYMBOLS: u8 = 16;

    /// How many different pairs there are, and one more for silence.
    #[inline(always)]
    fn base(self) -> u32 {
        1 + u32::from(self.symbols) * self.maze.grid().len() as u32
    }

    /// The pairs that a message has room for.
    #[inline(always)]
    pub fn capacity(self) -> usize {
        if u64::from(self.base()).pow(2) <= LETTERS.pow(3).into() { 2 } else { 1 }
    }

    /// Says the first of the pairs, as many as fit.
    #[inline(always)]
    pub fn pack(self, pairs: impl Iterator<Item = Pair>) -> Option<Message> {
        let digit = |(spot, symbol): Pair| {
            1 + u32::from(self.symbols) * self.maze.index(spot) as u32 + u32::from(symbol)
        };
        let number = pairs
            .filter(|&(spot, _)| self.maze.contains(spot))
            .take(self.capacity())
            .fold(0, |number, pair| number * self.base() + digit(pair));
        (number > 0)
            .then(|| Message::from_digits([number, number / LETTERS, number / LETTERS / LETTERS]))
    }

    /// Any message reads as some pairs within the maze. The last that was packed comes first.
    #[inline(always)]
    pub fn unpack(self, message: Message) -> impl DoubleEndedIterator<Item = Pair> + use<> {
        let number =
            message.digits().into_iter().rev().fold(0, |number, digit| number * LETTERS + digit);
        let (base, width, symbols) = (self.base(), self.maze.width(), usize::from(self.symbols));
        [number % base, number / base % base].into_iter().take(self.capacity()).filter_map(
            move |digit| {
                let digit = digit.checked_sub(1)? as usize;
                let cell = digit / symbols;
                Some((Spot::new(cell / width, cell % width), (digit % symbols) as u8))
            },
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pairs_survive_the_trip() {
        for (side, symbols, heard) in [(13, 5, 2), (13, 6, 1), (7, 16, 2), (128, 16, 1)] {
            let maze = Maze::generate(side, side, 0).unwrap();
            let (packing, last) = (Packing { maze: &maze, symbols }, side as usize - 1);
            let pairs = [(Spot::new(last, last), symbols - 1), (Spot::new(0, 0), 0)];
            let message = packing.pack(pairs.into_iter()).unwrap();
            assert_eq!(packing.unpack(message).rev().collect::<Vec<_>>(), pairs[..heard]);
        }
    }
}
