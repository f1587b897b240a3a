//! The parts of a step, each by itself: `cargo bench`.

#[path = "../tests/common/mod.rs"]
#[expect(dead_code, reason = "only the arrays are needed here")]
mod common;

use criterion::{Criterion, criterion_group, criterion_main};
use leprechaun::batch::{Encoding, Environment, play_out};
use leprechaun::games::{cell, pacs};
use leprechaun::{Board, BuiltIn, Rules};

/// Positions from whole games, so that no branch is easier to predict than in play.
fn cell_positions() -> Vec<cell::Game> {
    let (mut positions, mut bot) = (Vec::new(), cell::Bot::parse("greedy").unwrap());
    let map = cell::Map::load("meadow").unwrap();

    for seed in 0..50 {
        let mut game = cell::Game::new(map.clone(), cell::Settings::default(), 4, seed).unwrap();
        while game.status(0) == cell::Status::Playing && game.phase() != cell::Phase::Over {
            if game.phase() == cell::Phase::Move {
                positions.push(game.clone());
                game.make_moves(|view| Ok(bot.choose_move(view))).unwrap();
            } else {
                game.make_trades(|view, rates| Ok(bot.choose_trade(view, rates))).unwrap();
            }
        }
    }
    positions
}

fn observing<E: Environment>(
    c: &mut Criterion,
    name: String,
    encoding: E::Encoding,
    positions: &[(E, usize)],
) {
    let extent = positions[0].0.extent();
    let mut arrays = common::Arrays::new(&encoding.fields(extent), 1);
    let (mut columns, mut views) =
        (arrays.columns(), positions.iter().map(|(game, player)| game.view(*player)).cycle());
    c.bench_function(&name, |b| {
        b.iter(|| encoding.observe(&[views.next()], &[], &extent, columns.rows(0..1)))
    });
}

fn playing<E: Environment<Encoding: Default>>(
    c: &mut Criterion,
    name: &str,
    board: &str,
    strategy: &str,
    sides: usize,
) {
    let (board, bots, mut seeds) =
        (E::Board::load(board).unwrap(), vec![E::Bot::parse(strategy).unwrap(); sides], 0..);
    let mut deal =
        || E::new(board.clone(), E::Settings::default(), sides, seeds.next().unwrap()).unwrap();
    c.bench_function(name, |b| b.iter(|| play_out(deal(), bots.clone(), 0, None).is_ok()));
}

fn cell_parts(c: &mut Criterion) {
    let positions = cell_positions();
    let mut games = positions.iter().cycle();
    playing::<cell::Game>(c, "cell/rules/100 turns of 4 random", "meadow", "random", 4);
    for marbles in [20, 1_000_000] {
        let rates = |seed: u64| {
            cell::Rates::try_from(
                [3, 5, 7, 11, 13, 17].map(|prime| 1.0 + (seed * prime % 97) as f64 / 97.1),
            )
            .unwrap()
        };
        let (sack, keep, offers) = (
            cell::Sack::filled(marbles),
            cell::Sack::filled(4),
            (1..97).map(rates).collect::<Vec<_>>(),
        );
        let mut offers = offers.iter().cycle();
        c.bench_function(&format!("cell/solver/{marbles} marbles"), |b| {
            b.iter(|| cell::best_trade(&sack, offers.next().unwrap(), &keep, 4 * marbles))
        });
    }
    for name in cell::Bot::NAMES {
        let mut bot = cell::Bot::parse(name).unwrap();
        c.bench_function(&format!("cell/move/{name}"), |b| {
            b.iter(|| bot.choose_move(games.next().unwrap().view(0)))
        });
    }
    let positions: Vec<_> = positions.iter().map(|game| (game.clone(), 0)).collect();
    for obs in cell::ObsMode::ALL {
        observing(
            c,
            format!("cell/observe/{obs}"),
            cell::Modes { obs, ..Default::default() },
            &positions,
        );
    }
}

fn pacs_parts(c: &mut Criterion) {
    for name in pacs::Bot::NAMES {
        playing::<pacs::Game>(c, &format!("pacs/game/{name}"), "orchard", name, 2);
    }
    let mut game =
        pacs::Game::new(pacs::Maze::load("orchard").unwrap(), Default::default(), 2, 0).unwrap();
    let (mut bot, mut positions) = (pacs::Bot::parse("random").unwrap(), Vec::new());
    while let Some(id) = game.to_act() {
        positions.push((game.clone(), id.index()));
        game.step(bot.decide(game.view_of(id))).unwrap();
    }
    for obs in pacs::ObsMode::ALL {
        observing(
            c,
            format!("pacs/observe/{obs}"),
            pacs::Modes { obs, ..Default::default() },
            &positions,
        );
    }
}

criterion_group!(benches, cell_parts, pacs_parts);
criterion_main!(benches);
