//! The maps or mazes that games are dealt from.

use std::path::Path;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Options;
use crate::core::error::{Result, ensure, invalid};
use crate::core::rng::{Rng, Stream};
use crate::core::text;

const FILE_LIMIT: usize = 4 << 20;

/// Training boards have seeds below this number, and test boards the same number of seeds above it.
const SEEDS_IN_A_SPLIT: u64 = 1 << 32;

/// Rebuilds a board as that of a seed. It allocates only if the board has never been as large.
pub type Generator<B> = Box<dyn Fn(u64, &mut B) + Send + Sync>;

fn generated<B: Default>(generate: &Generator<B>, seed: u64) -> Arc<B> {
    let mut board = B::default();
    generate(seed, &mut board);
    Arc::new(board)
}

pub trait Board: Default + Send + Sync + Serialize + DeserializeOwned + 'static {
    /// What users call a board, such as "map".
    const NOUN: &str;
    /// The name and the text of each board that ships with the crate. The first is the default.
    const SHIPPED: &[(&str, &str)];

    fn parse(text: &str) -> Result<Self>;

    fn to_text(&self) -> String;

    fn name(&self) -> Option<&str> {
        None
    }

    fn named(self, _name: Option<String>) -> Self {
        self
    }

    /// Makes the generator that these options describe. All its boards must have one size.
    fn generator(_kind: Option<&str>, _: &mut Options) -> Result<Generator<Self>> {
        Err(invalid!("this game has no generated {}s", Self::NOUN))
    }

    /// Estimates the board's heap memory, so that a batch that cannot fit is refused.
    fn heap_bytes(&self) -> usize {
        0
    }

    /// The same board without the tables that only a game in progress needs, if those are large.
    fn slimmed(self: &Arc<Self>) -> Arc<Self> {
        Arc::clone(self)
    }

    /// A shipped board by name, or else the file of that name.
    fn load(source: impl AsRef<Path>) -> Result<Arc<Self>> {
        let source = source.as_ref();
        let parse =
            |text: &str, name: &str| Ok(Arc::new(Self::parse(text)?.named(Some(name.into()))));
        if let Some((name, text)) =
            Self::SHIPPED.iter().find(|(name, _)| source.as_os_str() == *name)
        {
            return parse(text, name);
        }
        if source.components().count() <= 1 && source.extension().is_none() && !source.exists() {
            let names: Vec<_> = Self::SHIPPED.iter().map(|(name, _)| *name).collect();
            return Err(invalid!(
                "{source:?} is neither a file nor a shipped {} ({})",
                Self::NOUN,
                names.join(", ")
            ));
        }
        let name = source.file_stem().unwrap_or_default().to_string_lossy();
        parse(&text::read(source, FILE_LIMIT)?, &name).map_err(|error| error.at(source.display()))
    }
}

/// Pairs each name with the text of `maps/<folder>/<name>.txt`.
macro_rules! shipped {
    ($folder:literal: $($name:literal),+ $(,)?) => {
        &[$(($name, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/maps/", $folder, "/", $name, ".txt")))),+]
    };
}

pub(crate) use shipped;

/// The text of a board's file without the characters that mean nothing in it: NUL and Ctrl-Z.
pub(crate) fn board_text(text: &str) -> Result<String> {
    text::check_size(text.len(), FILE_LIMIT)?;
    Ok(text.trim_start_matches('\u{feff}').replace(['\0', '\u{1a}'], ""))
}

/// Lines numbered from 1, whatever ends them.
pub(crate) fn numbered_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.split('\n').flat_map(|line| line.trim_end_matches('\r').split('\r')))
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
            return B::load(source).map(Self::from);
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
            board: generated(&generator, first_seed),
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

impl<B: Board> Deck<B> {
    pub fn new(sources: impl IntoIterator<Item = impl Into<Source<B>>>) -> Result<Self> {
        let sources: Vec<_> = sources.into_iter().map(Into::into).collect();
        ensure!(!sources.is_empty(), "the list to draw from is empty");
        Ok(Self { sources })
    }

    /// A board of every size that can be dealt.
    pub(crate) fn samples(&self) -> impl ExactSizeIterator<Item = &Arc<B>> {
        self.sources.iter().map(|source| &source.board)
    }

    pub(crate) fn generates(&self) -> bool {
        self.sources.iter().any(|source| source.generator.is_some())
    }

    /// The board of the game with this seed.
    pub fn draw(&self, seed: u64) -> Arc<B> {
        let mut board = Arc::clone(&self.sources[0].board);
        self.deal(seed, &mut board, &mut None);
        board
    }

    /// Which source the game with this seed comes from.
    pub fn index(&self, seed: u64) -> usize {
        self.choose(seed).0
    }

    fn choose(&self, seed: u64) -> (usize, Rng) {
        let mut rng = Rng::new(seed, Stream::Board);
        (rng.below(self.sources.len()), rng)
    }

    /// Puts the board of the game with this seed in `current`. A board that is the game's own waits in `spare`
    /// while a shared one is in use, so that its memory serves again.
    pub(crate) fn deal(&self, seed: u64, current: &mut Arc<B>, spare: &mut Option<Arc<B>>) {
        let (index, mut rng) = self.choose(seed);
        let source = &self.sources[index];
        match &source.generator {
            Some((generate, first_seed)) => {
                let seed = first_seed + rng.bits() % SEEDS_IN_A_SPLIT;
                spare.take().into_iter().for_each(|own| *current = own);
                match Arc::get_mut(current) {
                    Some(board) => generate(seed, board),
                    None => *current = generated(generate, seed),
                }
            }
            // Cloning the `Arc` for every game would make threads contend for its reference count.
            None if Arc::ptr_eq(&source.board, current) => {}
            None => {
                let last = std::mem::replace(current, Arc::clone(&source.board));
                if Arc::strong_count(&last) == 1 {
                    *spare = Some(last);
                }
            }
        }
    }
}
