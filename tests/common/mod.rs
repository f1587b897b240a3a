//! Configurations and buffers for the Rust tests and benchmarks.

use leprechaun::batch::{Columns, Environment, Field, Player, Recipe};
use leprechaun::{BuiltIn, Deck, Number, OneOf, Source};

/// `lineup` lists the choices of each entry: "agent", "nobody" or a strategy.
pub fn recipe<E: Environment>(
    boards: &[&str],
    lineup: &[&[&str]],
    numbers: Vec<(usize, OneOf<Number>)>,
    encoding: E::Encoding,
    full_info: bool,
) -> Recipe<E> {
    let player = |&name: &&str| match name {
        "agent" => Player::Learner,
        "nobody" => Player::Empty,
        _ => Player::Bot(E::Bot::parse(name).unwrap()),
    };
    let entry = |names: &&[&str]| {
        OneOf::new(names.iter().map(player).collect(), &vec![1.0; names.len()]).unwrap()
    };
    Recipe {
        boards: Deck::new(boards.iter().map(|name| Source::open(name).unwrap())).unwrap().into(),
        numbers,
        lineup: lineup.iter().map(entry).collect(),
        swapped: false.into(),
        agents: 1,
        encoding,
        reward: vec![(E::OWN_REWARD.filter(|_| full_info).unwrap_or(E::REWARDS[0]).into(), 1.0)],
        full_info,
        referee: None,
        origin: Box::new(()),
    }
}

pub struct Arrays {
    fields: Vec<Field>,
    rows: usize,
    pub words: Vec<Vec<u64>>,
}

impl Arrays {
    pub fn new(fields: &[Field], rows: usize) -> Self {
        let words =
            fields.iter().map(|field| vec![0; (rows * field.bytes()).div_ceil(8)]).collect();
        Self { fields: fields.into(), rows, words }
    }

    pub fn columns(&mut self) -> Columns<'_> {
        let arrays = self.words.iter_mut().zip(&self.fields);
        Columns::new(
            &self.fields,
            arrays.map(|(words, field)| {
                &mut bytemuck::cast_slice_mut(words)[..self.rows * field.bytes()]
            }),
        )
    }
}
