//! The parts of a step, each by itself: `cargo bench`.

use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};
use leprechaun::batch::{Episode, ObsMode, Observation};
use leprechaun::{Deck, cell, pacs};

/// Positions from whole games, so that no branch is easier to predict than in play.
fn cell_positions() -> Vec<cell::Game> {
    let (mut positions, mut bot) = (Vec::new(), cell::Bot::parse("greedy").unwrap());
    let map = cell::Map::load("meadow").unwrap();

    for seed in 0..50 {
        let mut game = cell::Game::new(map.clone(), 4, cell::Settings::default(), seed).unwrap();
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

fn observing<E: Episode>(
    c: &mut Criterion,
    name: String,
    config: &E::Config,
    mut write: impl FnMut(Observation),
) {
    let layout = E::layout(config);
    let (mut planes, mut features, mut mask) =
        (vec![0; layout.planes_len()], vec![0.0; layout.features.len()], vec![0; layout.mask_len]);
    c.bench_function(&name, |b| {
        b.iter(|| {
            write(black_box(Observation {
                planes: &mut planes,
                features: &mut features,
                mask: &mut mask,
            }))
        })
    });
}

fn cell_parts(c: &mut Criterion) {
    let positions = cell_positions();
    let (map, settings) = (positions[0].map(), cell::Settings::default());
    let (mut games, mut seeds) = (positions.iter().cycle(), 0..);
    let random = vec![cell::Seat::Bot(cell::Bot::parse("random").unwrap()); 4];
    c.bench_function("cell/rules/100 turns of 4 random", |b| {
        b.iter(|| cell::play(map.clone(), &random, settings, seeds.next().unwrap()))
    });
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
    for obs in ObsMode::ALL {
        let modes = cell::Modes {
            trade: cell::TradeMode::Auto,
            obs,
            reward: cell::Reward::Progress,
            illegal: cell::Illegal::Forfeit,
        };
        let config =
            cell::Config::new(Deck::new([map.clone()]).unwrap(), settings, 4, Vec::new(), modes)
                .unwrap();
        observing::<cell::CellEnv>(c, format!("cell/observe/{obs}"), &config, |into| {
            config.observe(games.next().unwrap().view(0), into)
        });
    }
}

fn pacs_parts(c: &mut Criterion) {
    let (maze, settings, mut seeds) =
        (pacs::Maze::load("orchard").unwrap(), pacs::Settings::default(), 0..);
    for name in pacs::Bot::NAMES {
        let teams = [0, 1].map(|_| pacs::Seat::Bot(pacs::Bot::parse(name).unwrap()));
        c.bench_function(&format!("pacs/game/{name}"), |b| {
            b.iter(|| pacs::play(maze.clone(), &teams, settings, seeds.next().unwrap()))
        });
    }
    let (mut game, mut bot) =
        (pacs::Game::new(maze.clone(), settings, 0).unwrap(), pacs::Bot::parse("random").unwrap());
    let mut positions = Vec::new();
    while let Some(id) = game.to_act() {
        positions.push((game.clone(), id));
        game.step(bot.decide(game.view(id))).unwrap();
    }
    let mut views = positions.iter().map(|(game, id)| game.view(*id)).cycle();
    for obs in ObsMode::ALL {
        let (mazes, teams) =
            (Deck::new([maze.clone()]).unwrap(), [pacs::Seat::Learner, pacs::Seat::Learner]);
        let config = pacs::Config::new(
            mazes,
            settings,
            &pacs::Role::ALL,
            teams,
            pacs::Modes { obs, talk: false },
        )
        .unwrap();
        observing::<pacs::PacsEnv>(c, format!("pacs/observe/{obs}"), &config, |into| {
            config.observe(views.next().unwrap(), into)
        });
    }
}

criterion_group!(benches, cell_parts, pacs_parts);
criterion_main!(benches);
