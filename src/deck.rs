//! The maps or mazes that games are dealt from.

use std::path::Path;
use std::sync::Arc;

use crate::Options;
use crate::chance::{Chance, Stream};
use crate::error::{Result, ensure};

/// Boards for training have seeds below this, and boards for testing the next as many.
const SEEDS_IN_A_SPLIT: u64 = 1 << 32;

/// Makes the board of a seed.
pub type Generator<B> = Box<dyn Fn(u64) -> Result<B> + Send + Sync>;

pub trait Board: Sized {
    /// A shipped board by name, or a file.
    fn open(source: &Path) -> Result<Arc<Self>>;

    /// All its boards must have one size.
    fn generator(kind: Option<&str>, options: &mut Options) -> Result<Generator<Self>>;
}

pub struct Source<B> {
    /// The one board, or a sample of those generated.
    board: Arc<B>,
    generator: Option<(Generator<B>, u64)>,
}

impl<B: Board> Source<B> {
    /// A name, a path, or `generated[:KIND][:test][:setting=value]`.
    pub fn open(source: impl AsRef<Path>) -> Result<Self> {
        let source = source.as_ref();
        let Some(spec) = source.to_str().filter(|spec| spec.split(':').next() == Some("generated"))
        else {
            return B::open(source).map(Self::from);
        };
        let (settings, words): (Vec<_>, Vec<_>) =
            spec.split(':').partition(|part| part.contains('='));
        let (splits, kinds): (Vec<&str>, Vec<&str>) =
            words[1..].iter().partition(|&&word| word == "train" || word == "test");
        ensure!(
            splits.len() <= 1 && kinds.len() <= 1,
            "{spec:?}: expected at most one kind, and train or test"
        );
        let mut options = Options::new(settings).map_err(|error| error.at(spec))?;
        let generator = B::generator(kinds.first().copied(), &mut options)
            .and_then(|generator| options.finish().map(|()| generator));
        let generator = generator.map_err(|error| error.at(spec))?;
        let first_seed = if splits == ["test"] { SEEDS_IN_A_SPLIT } else { 0 };
        Ok(Self {
            board: Arc::new(generator(first_seed)?),
            generator: Some((generator, first_seed)),
        })
    }
}

impl<B> From<Arc<B>> for Source<B> {
    fn from(board: Arc<B>) -> Self {
        Self { board, generator: None }
    }
}

pub struct Deck<B> {
    sources: Vec<Source<B>>,
}

impl<B> Deck<B> {
    pub fn new(sources: impl IntoIterator<Item = impl Into<Source<B>>>) -> Result<Self> {
        let sources: Vec<_> = sources.into_iter().map(Into::into).collect();
        ensure!(!sources.is_empty(), "the list to draw from is empty");
        Ok(Self { sources })
    }

    /// A board of every size that can be dealt.
    pub(crate) fn samples(&self) -> impl ExactSizeIterator<Item = &Arc<B>> {
        self.sources.iter().map(|source| &source.board)
    }

    pub(crate) fn sample(&self) -> Arc<B> {
        Arc::clone(&self.sources[0].board)
    }

    pub(crate) fn generates(&self) -> bool {
        self.sources.iter().any(|source| source.generator.is_some())
    }

    /// The board of the game with this seed.
    pub fn draw(&self, seed: u64) -> Result<Arc<B>> {
        let mut board = self.sample();
        self.deal(seed, &mut board).map(|()| board)
    }

    /// Puts the board of the game with this seed in `current`.
    pub(crate) fn deal(&self, seed: u64, current: &mut Arc<B>) -> Result<()> {
        let mut chance = Chance::new(seed, Stream::Board);
        let source = &self.sources[chance.below(self.sources.len())];
        match &source.generator {
            Some((generate, first_seed)) => {
                *current = Arc::new(generate(first_seed + chance.bits() % SEEDS_IN_A_SPLIT)?)
            }
            // Threads would fight over the reference count.
            None if Arc::ptr_eq(&source.board, current) => {}
            None => *current = Arc::clone(&source.board),
        }
        Ok(())
    }
}
