//! Properties of CELL that hold for any input.

use std::sync::Arc;

use leprechaun::games::cell::{
    self, Bot, Game, Map, Rates, Sack, Settings, Status, Trade, best_trade, portfolio_trade,
};
use leprechaun::{BuiltIn, Rules, batch};
use proptest::array::uniform6;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

fn any_rates() -> impl Strategy<Value = Rates> {
    uniform6(1.0..2.0).prop_map(|rates| rates.try_into().unwrap())
}

/// Rates whose sums tie, and then round either way.
fn tying_rates() -> impl Strategy<Value = Rates> {
    uniform6(prop::sample::select(vec![1.1, 1.1, 1.1, 1.2, 1.3]))
        .prop_map(|rates| rates.try_into().unwrap())
}

fn sacks(most: i64) -> impl Strategy<Value = Sack> {
    uniform6(0..=most).prop_map(Sack)
}

/// Every sack from nothing up to `most`, colour by colour.
fn up_to(most: Sack) -> impl Iterator<Item = Sack> {
    (0..most.0.iter().map(|count| count + 1).product()).map(move |mut index: i64| {
        Sack(most.0.map(|count| {
            let digit = index % (count + 1);
            index /= count + 1;
            digit
        }))
    })
}

fn after(trade: Trade, sack: &Sack, rates: &Rates) -> Sack {
    assert!(trade.is_legal(sack, rates), "{trade:?}");
    trade.apply(sack)
}

fn any_map() -> impl Strategy<Value = Arc<Map>> {
    (2..7usize, 1..=6i8, prop::collection::vec(0..60i8, 121)).prop_map(|(side, colors, noise)| {
        let width = 2 * side - 1;
        let color = |index: usize| {
            if (index / width).abs_diff(index % width) < side { noise[index] % colors } else { -1 }
        };
        Arc::new(Map::new((0..width * width).map(color).collect()).unwrap())
    })
}

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn the_solver_wins_when_brute_force_does(
        sack in sacks(8).prop_filter("near the goal", |sack| (22..=26).contains(&sack.total())),
        rates in prop_oneof![any_rates(), tying_rates()],
    ) {
        let wins = |give: Sack| {
            let request = Sack(std::array::from_fn(|c| (4 - sack.0[c] + give.0[c]).max(0)));
            Trade { give, request }.is_legal(&sack, &rates)
        };
        let possible = up_to(sack).any(wins);
        for trade in [best_trade(&sack, &rates, &Sack::filled(1), 4), portfolio_trade(&sack, &rates, &Sack::filled(3), 4)] {
            prop_assert_eq!(after(trade, &sack, &rates).least() >= 4, possible);
        }
    }

    #[test]
    fn the_solver_finds_the_most_marbles(sack in sacks(2), keep in sacks(1), rates in any_rates()) {
        let reachable = |target: &Sack| Trade::between(&sack, target).is_legal(&sack, &rates);
        prop_assume!(reachable(&keep));
        let result = after(best_trade(&sack, &rates, &keep, 1000), &sack, &rates);
        prop_assert!((0..6).all(|c| result.0[c] >= keep.0[c]));
        let one_more = result.total() + 1 - keep.total();
        let better = up_to(Sack([one_more, one_more, one_more, 0, 0, 0])).filter(|first| first.total() <= one_more).any(|first| {
            let rest = one_more - first.total();
            up_to(Sack([0, 0, 0, rest, rest, 0])).filter(|second| second.total() <= rest).any(|second| {
                let mut target = Sack(std::array::from_fn(|c| keep.0[c] + first.0[c] + second.0[c]));
                target.0[5] += rest - second.total();
                reachable(&target)
            })
        });
        prop_assert!(!better);
    }

    #[test]
    fn trades_of_any_size_are_legal_and_waste_less_than_a_marble(
        sack in prop_oneof![sacks(3), sacks(5_000_000), sacks(Sack::CAPACITY)],
        keep in prop_oneof![sacks(9), sacks(Sack::CAPACITY)],
        weights in sacks(7),
        rates in prop_oneof![any_rates(), tying_rates()],
    ) {
        for trade in [best_trade(&sack, &rates, &keep, 4_000_000), portfolio_trade(&sack, &rates, &weights, 4_000_000)] {
            let result = after(trade, &sack, &rates);
            prop_assert!(result.least() >= 0);
            if sack.total() < 20_000_000 && result.least() < 4_000_000 {
                prop_assert!(rates.value(&sack) - rates.value(&result) < 2.0);
            }
        }
    }

    #[test]
    fn bots_never_break_a_rule(map in any_map(), marbles in 1..30i64, leprechauns in 0..3i64, seed: u64) {
        let seats: Vec<Bot> = Bot::NAMES.iter().cycle().skip(seed as usize % Bot::NAMES.len()).take(5).map(|name| Bot::parse(&name.replace("search", "search:budget=30")).unwrap()).collect();
        let game = Game::new(map, Settings::new(marbles, leprechauns, 30).unwrap(), seats.len(), seed).unwrap();
        let game = batch::play_out(game, seats.clone(), seed, None).unwrap();
        prop_assert!((0..seats.len()).all(|seat| game.status(seat) != Status::Disqualified));
    }

    #[test]
    fn the_mask_of_moves_agrees_with_the_rule(map in any_map(), sack in sacks(1)) {
        for &cell in map.cells() {
            for direction in cell::Direction::ALL {
                let payable = map.color(cell.step(direction)).is_some_and(|color| sack[color] > 0);
                prop_assert_eq!(map.legal_moves(cell, &sack).contains(direction), payable);
            }
        }
    }
}
