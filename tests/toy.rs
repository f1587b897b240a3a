//! A third game, written against the public contract alone, gets all that the batch gives.
//!
//! Two players take one to three stones in turn from a pile of random size. Whoever takes the last wins.

mod common;

use std::ops::Range;
use std::sync::Arc;

use common::Arrays;
use leprechaun::batch::{
    ActionSpec, Autoreset, Batch, BatchOptions, Buffers, Columns, Config, Decider, Dtype, Encoding,
    Environment, FEATURES, Field, Interrupt, MASK, Observed, OutcomeLists, Player, Policy,
    PolicyFunction, Question, Round, Rows, Start,
};
use leprechaun::replay::{Replay, Replayable, Tape};
use leprechaun::{Board, BuiltIn, Error, Extent, Result, Rng, Rules};
use serde::{Deserialize, Serialize};

/// The most stones that a game starts with.
#[derive(Default, Serialize, Deserialize)]
struct Pile(u8);

impl Board for Pile {
    const NOUN: &str = "pile";
    const SHIPPED: &[(&str, &str)] = &[("heap", "40")];

    fn parse(text: &str) -> Result<Self> {
        text.parse().map(Self).map_err(|_| Error::Invalid(format!("{text:?} is no pile")))
    }

    fn to_text(&self) -> String {
        self.0.to_string()
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
enum Entry {
    Stones(u8),
    Take(u8),
}

#[derive(Clone)]
struct Nim {
    pile: Arc<Pile>,
    stones: u8,
    turn: u32,
    tape: Option<Box<Tape<Entry>>>,
}

impl Nim {
    fn take(&mut self, stones: u8) {
        self.tape.iter_mut().for_each(|tape| tape.note(Entry::Take(stones)));
        self.stones = self.stones.saturating_sub(stones.clamp(1, 3));
        self.turn += 1;
    }
}

impl Rules for Nim {
    const NAME: &str = "nim";
    type Board = Pile;
    type Settings = ();
    type Saved = (u8, u32, Option<Box<Tape<Entry>>>);
    type View<'a> = u8;
    type Event = ();

    fn new(pile: Arc<Pile>, (): (), sides: usize, seed: u64) -> Result<Self> {
        let mut game = Self::restore(pile, (), Self::Saved::default())?;
        game.deal((), sides, seed);
        Ok(game)
    }

    fn deal(&mut self, (): (), _: usize, seed: u64) {
        (self.stones, self.turn) = (1 + Rng::of_rules(seed).below(self.pile.0.into()) as u8, 0);
        let Some(tape) = &mut self.tape else { return };
        tape.rewind();
        let read =
            |entry: &Entry| if let Entry::Stones(count) = *entry { Some(count) } else { None };
        self.stones = tape.roll("a pile", self.stones, |&count| Entry::Stones(count), read);
    }

    fn board(&self) -> &Arc<Pile> {
        &self.pile
    }

    fn board_mut(&mut self) -> &mut Arc<Pile> {
        &mut self.pile
    }

    fn settings(&self) {}

    fn sides(&self) -> usize {
        2
    }

    fn turn(&self) -> u32 {
        self.turn
    }

    fn is_over(&self) -> bool {
        self.stones == 0
    }

    fn view(&self, _: usize) -> u8 {
        self.stones
    }

    fn save(&self) -> Self::Saved {
        (self.stones, self.turn, self.tape.clone())
    }

    fn restore(pile: Arc<Pile>, (): (), (stones, turn, tape): Self::Saved) -> Result<Self> {
        Ok(Self { pile, stones, turn, tape })
    }
}

impl Replayable for Nim {
    type Entry = Entry;

    fn tape(&mut self) -> &mut Option<Box<Tape<Entry>>> {
        &mut self.tape
    }

    fn take_action(&mut self) -> Option<()> {
        let Entry::Take(stones) = *self.tape.as_ref()?.ahead(0)? else { return None };
        (!self.is_over()).then(|| self.take(stones))
    }
}

/// It leaves a multiple of four where it can, and then cannot lose.
#[derive(Clone, Serialize, Deserialize)]
struct Perfect;

impl BuiltIn for Perfect {
    const NAMES: &[&str] = &["perfect"];

    fn parse(_: &str) -> Result<Self> {
        Ok(Self)
    }

    fn name(&self) -> &'static str {
        "perfect"
    }
}

impl Environment for Nim {
    type Bot = Perfect;
    type Answer = u8;
    type Encoding = Stones;
    type Assistant = ();
    type MemberOption = ();

    const REWARDS: &[&str] = &["win"];
    const RESULTS: [&str; 3] = ["status", "stones", "turn"];
    const STATUSES: &[&str] = &["has not won", "won"];

    fn deciders(&self) -> Range<usize> {
        let player = self.turn as usize % 2;
        player..player + usize::from(!self.is_over())
    }

    fn play_round(&mut self, mut round: Round<Self>) -> Result<()> {
        let Some(player) = self.deciders().next() else { return Ok(()) };
        let stones = match round.decider(player, player)? {
            Decider::Bot(Perfect) => Some(self.stones % 4),
            Decider::Action { action, .. } => Some(action[0] as u8),
            Decider::Agent(seat) => seat.ask(self.stones)?,
            Decider::Nobody => Some(1),
        };
        stones.into_iter().for_each(|stones| self.take(stones));
        Ok(())
    }

    fn reward(&self, _: usize, agent: usize) -> f64 {
        f64::from(self.is_over() && self.turn as usize % 2 != agent)
    }

    fn result(&self, agent: usize) -> [i64; 3] {
        [self.reward(0, agent) as i64, self.stones.into(), self.turn.into()]
    }
}

struct Stones;

impl Encoding<Nim> for Stones {
    fn fields(&self, _: Extent) -> Vec<Field> {
        vec![Field::mask(4), Field::new("observation", Dtype::Int64, &[])]
    }

    fn action_spec(&self) -> ActionSpec<()> {
        ActionSpec::new(&[4])
    }

    fn observe(&self, views: &[Option<u8>], _: &[Option<&()>], _: &Extent, mut into: Rows) {
        into.flat::<i8>(MASK).fill(1);
        for (stones, view) in into.flat::<i64>(FEATURES).iter_mut().zip(views) {
            *stones = view.unwrap_or(0).into();
        }
    }

    fn advise(&self, asked: Option<(&mut Perfect, u8)>, _: Option<&()>, action: &mut [i64]) {
        action[0] = asked.map_or(0, |(_, stones)| stones % 4).into();
    }
}

// The game ends here. The rest tries it.

const GAMES: usize = 200;

/// Plays as `Perfect` does, from the arrays alone.
struct Remainders;

impl PolicyFunction for Remainders {
    fn id(&self) -> usize {
        0
    }

    fn name(&self) -> &str {
        "remainders"
    }

    fn ask(
        &self,
        questions: &[Question],
        fields: &dyn Fn() -> Vec<Field>,
        _: Extent,
        observe: &mut (dyn FnMut(Columns) -> Result<()> + Send),
        actions: &mut Vec<i64>,
    ) -> Result<()> {
        let mut seen = Arrays::new(&fields(), questions.len());
        observe(seen.columns())?;
        actions.extend(seen.words[FEATURES].iter().map(|&stones| stones as i64 % 4));
        Ok(())
    }
}

fn against(opponent: Player<Nim>, threads: i64) -> Batch<Nim> {
    let mut recipe = common::recipe(&["heap"], &[&["agent"]], Vec::new(), Stones, false);
    recipe.lineup.push(opponent.into());
    let options = BatchOptions::one_thread(GAMES, Autoreset::NextStep);
    let options = BatchOptions { threads: Some(threads), ..options };
    let mut batch = Batch::new(Config::new(recipe).unwrap(), options).unwrap();
    let seeds: Vec<_> = (0..GAMES as u64).map(Some).collect();
    batch.reset(Start::seeded(&seeds), &Interrupt::new(&|| Ok(()))).unwrap();
    batch
}

/// Takes the advice for so many steps. Gives each game's stones and reward after each.
fn follow_advice(batch: &mut Batch<Nim>, steps: usize) -> Vec<(u64, f64)> {
    let (mut seen, mut info) =
        (Arrays::new(&batch.layout().observation, GAMES), Arrays::new(&[], 0));
    let (mut lists, mut results) = (OutcomeLists::new(GAMES, 1), [[0; 3]; GAMES]);
    let (mut actions, mut active, mut story) = ([0; GAMES], [false; GAMES], Vec::new());
    for _ in 0..steps {
        batch.advise("perfect", &mut actions, &Interrupt::new(&|| Ok(()))).unwrap();
        let observed = Some(Observed {
            observations: seen.columns(),
            info: info.columns(),
            active: &mut active,
        });
        let into = Buffers { observed, finals: None, outcomes: lists.with(&mut results) };
        batch.step(&actions, into, &|| Ok(())).unwrap();
        story.extend(seen.words[FEATURES].iter().copied().zip(lists.rewards.iter().copied()));
    }
    story
}

#[test]
fn threads_and_policies_give_the_same_games() {
    let story = follow_advice(&mut against(Player::Bot(Perfect), 1), 50);
    assert!(story.iter().filter(|(_, reward)| *reward == 1.0).count() > GAMES);
    assert_eq!(story, follow_advice(&mut against(Player::Bot(Perfect), 3), 50));
    let policy = Policy::new(Stones, Extent::default(), Box::new(Remainders));
    assert_eq!(story, follow_advice(&mut against(Player::Policy(Box::new(policy)), 2), 50));
}

#[test]
fn a_saved_batch_goes_on_as_the_original_does() {
    let [mut batch, mut copy] = [1, 2].map(|threads| against(Player::Bot(Perfect), threads));
    follow_advice(&mut batch, 7);
    copy.load(&batch.save().unwrap().0, Vec::new()).unwrap();
    assert_eq!(follow_advice(&mut batch, 30), follow_advice(&mut copy, 30));
}

#[test]
fn whole_games_have_replays_that_are_checked() {
    let mut recipe =
        common::recipe(&["heap"], &[&["perfect"], &["perfect"]], Vec::new(), Stones, false);
    recipe.agents = 0;
    let mut files = Vec::new();
    let keep = |finished: leprechaun::batch::Finished<Nim>| {
        let replay = Replay::of(finished.game, vec!["a".into(), "b".into()], Vec::new()).unwrap();
        files.push(replay.to_json::<Nim>().unwrap());
    };
    let interrupt = Interrupt::new(&|| Ok(()));
    Config::new(recipe)
        .unwrap()
        .play_each(&[0, 1, 2, 3, 4, 5, 6, 7], 3, true, &interrupt, keep)
        .unwrap();
    assert_eq!(files.len(), 8);
    for file in files {
        let mut playback = Replay::parse::<Nim>(&file).unwrap().play::<Nim>().unwrap();
        let starter_wins = !playback.game().stones.is_multiple_of(4);
        while playback.advance().unwrap() {}
        let end = Nim::from_bytes(&playback.game().to_bytes().unwrap()).unwrap();
        assert_eq!(end.reward(0, 0) == 1.0, starter_wins);
        assert!(Replay::parse::<Nim>(&file.replace("}]}", r#"},{"Take":1}]}"#)).is_err());
    }
}
