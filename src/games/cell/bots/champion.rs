use std::cell::RefCell;
use std::cmp::Ordering;
use std::sync::Arc;

use arrayvec::ArrayVec;
use serde::{Deserialize, Serialize};

use super::learned::Learned;
use super::planner::Planner;
use super::{Strategy, endgame, refuge};
use crate::games::cell::{
    Direction, Game, MOST_PLAYERS, Map, Phase, Rates, Trade, View, read_reserves,
};
use crate::policy::{Policy, shipped};
use crate::{Options, Result, Rng, Rules};

/// What sets `champion` and `champion-v1` apart.
struct Traits {
    /// The files of the bold network and the careful one.
    weights: [&'static [u8]; 2],
    /// The critic is asked about at most this many moves.
    most_tried: usize,
    /// The critic is not asked about a move whose logit is further below the best.
    logit_margin: f32,
    /// Whether the player shuns a move after which it could be stranded.
    keeps_refuge: bool,
    /// Whether the critic judges a move onto a leprechaun. An offer's worth is mostly luck.
    weighs_offers: bool,
    /// Whether the planner plays the settings that the networks never trained on.
    needs_familiar_settings: bool,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
enum Generation {
    V0,
    V1,
}

static TRAITS: [Traits; 2] = [
    Traits {
        weights: [shipped!("cell-champion"), shipped!("cell-champion-careful")],
        most_tried: 3,
        logit_margin: 4.5,
        keeps_refuge: false,
        weighs_offers: false,
        needs_familiar_settings: false,
    },
    Traits {
        weights: [shipped!("cell-champion-v1"), shipped!("cell-champion-v1-careful")],
        most_tried: 4,
        logit_margin: 7.0,
        keeps_refuge: true,
        weighs_offers: true,
        needs_familiar_settings: true,
    },
];

/// In logits: the cost of a move that leaves no refuge, before and after any players have collided.
const RISK: [f32; 2] = [5.0, 99.0];
/// How many logits a unit of the critic's value is worth.
const CRITIC_WEIGHT: f32 = 20.0;
/// The value of being stuck, which the critic has never seen. It is below every value that the critic
/// gives.
const STUCK: f32 = -10.0;

/// Two entities networks that a script in `agents/` trained, with a search of one turn on top.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ChampionState {
    /// The first keeps thin reserves, which pays while rivals give way. The second plays once any have collided.
    pub(super) networks: [Learned; 2],
    has_seen_collision: bool,
    /// The planner plays when no rival is left, which the network has seldom met, and stands in for
    /// imagined rivals.
    planner: Planner,
    is_crowded: bool,
    generation: Generation,
}

/// The strategy is boxed, so that the cheap ones take less room in a batch.
pub type Champion = Box<ChampionState>;
pub type ChampionV1 = Champion;

thread_local! {
    /// A scratch game for imagining, and a blank map to leave it with, so that it keeps no real map
    /// alive.
    static IMAGINED: RefCell<Option<(Game, Arc<Map>)>> = const { RefCell::new(None) };
}

impl Strategy for Champion {
    fn new(options: &mut Options) -> Result<Self> {
        let open = |weights| Policy::open(None, weights, |policy| (policy, false).try_into());
        let generation = if options.name() == "champion" { Generation::V0 } else { Generation::V1 };
        let [bold, careful] = TRAITS[generation as usize].weights;
        let networks = [open(bold)?, open(careful)?];
        let planner = Planner::new(&mut Options::default())?;
        Ok(Self::new(ChampionState {
            networks,
            has_seen_collision: false,
            planner,
            is_crowded: false,
            generation,
        }))
    }

    fn forget(&mut self) {
        self.planner.forget();
        (self.has_seen_collision, self.is_crowded) = (false, false);
    }

    fn microseconds(&self) -> usize {
        30
    }

    fn choose_move(&mut self, view: View, rng: &mut Rng) -> Direction {
        self.has_seen_collision |= view.shows_collision();
        // A copy of this bot on the same cell would make the same moves for ever, so the planner backs
        // off at random.
        let was_crowded = std::mem::replace(&mut self.is_crowded, view.is_crowded());
        if !self.trusts_network(view) || was_crowded && self.is_crowded {
            return self.planner.choose_move(view, rng);
        }
        self.planner.forget();
        if let (1, Some(only)) = (view.legal_moves().count(), view.legal_moves().iter().next()) {
            return only;
        }
        let mut moves = self.candidates(view);
        if moves.len() > 1 {
            self.look_ahead(view, &mut moves, rng);
        }
        moves.iter().rev().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(Direction::West, |best| best.0)
    }

    /// The network says what to keep. Near the goal, arithmetic spreads the rest more finely than its levels can.
    fn choose_trade(&mut self, view: View, rates: &Rates, rng: &mut Rng) -> Trade {
        if !self.trusts_network(view) {
            return self.planner.choose_trade(view, rates, rng);
        }
        endgame::trade(view, rates, &read_reserves(&self.network().act(view, None), view))
    }
}

impl ChampionState {
    fn traits(&self) -> &'static Traits {
        &TRAITS[self.generation as usize]
    }

    fn trusts_network(&self, view: View) -> bool {
        let is_familiar = || {
            view.map().side() <= 20
                && view.players() <= 16
                && (1..=60).contains(&view.leprechauns().len())
                && (3..=400).contains(&view.settings().marbles())
                && view.settings().max_turns() >= 15
        };
        view.rival_count() > 0 && (!self.traits().needs_familiar_settings || is_familiar())
    }

    fn network(&self) -> &Learned {
        &self.networks[usize::from(self.has_seen_collision)]
    }

    /// The likeliest moves with their logits, best first.
    fn candidates(&self, view: View) -> ArrayVec<(Direction, f32), 6> {
        let mut moves: ArrayVec<_, 6> = self.network().think(view, |logits, _| {
            view.legal_moves().iter().map(|way| (way, logits[way as usize])).collect()
        });
        moves.sort_unstable_by(likelier);
        let &Traits { most_tried, logit_margin, keeps_refuge, weighs_offers, .. } = self.traits();
        if keeps_refuge && !refuge::is_left_after(view, moves[0].0) {
            for (_, logit) in moves.iter_mut().filter(|(way, _)| !refuge::is_left_after(view, *way))
            {
                *logit -= RISK[usize::from(self.has_seen_collision)];
            }
            moves.sort_unstable_by(likelier);
        }
        let is_luck = |way: Direction| !weighs_offers && view.has_leprechaun(view.cell().step(way));
        let (best, most) = moves[0];
        moves.retain(|&mut (way, logit)| {
            way == best || !is_luck(best) && !is_luck(way) && logit > most - logit_margin
        });
        moves.truncate(most_tried);
        moves
    }

    /// Adds the critic's value of the turn after each move. All moves are tried with the same random
    /// future.
    fn look_ahead(&self, view: View, moves: &mut [(Direction, f32)], rng: &mut Rng) {
        IMAGINED.with_borrow_mut(|imagined| {
            let (game, blank) = imagined.get_or_insert_with(|| (view.imagine(0), Arc::default()));
            let seed = rng.bits();
            view.imagine_in(game, seed);
            let guess = |seat: usize| {
                let moves = seat != view.player() && !game.legal_moves(seat).is_empty();
                moves.then(|| self.planner.clone().choose_move(game.view(seat), rng))
            };
            let mut turn: ArrayVec<_, MOST_PLAYERS> = (0..view.players()).map(guess).collect();
            for (tried, (way, merit)) in moves.iter_mut().enumerate() {
                if tried > 0 {
                    view.imagine_in(game, seed);
                }
                turn[view.player()] = Some(*way);
                *merit +=
                    CRITIC_WEIGHT * self.value_after(game, &turn, view.player()).unwrap_or(STUCK);
            }
            game.board_mut().clone_from(blank);
        });
    }

    fn value_after(
        &self,
        game: &mut Game,
        turn: &[Option<Direction>],
        player: usize,
    ) -> Option<f32> {
        game.make_moves(|view| Ok(turn[view.player()])).ok()?;
        if game.view(player).has_offer() && self.traits().weighs_offers {
            return self.network().value(game.view(player));
        }
        if game.phase() == Phase::Trade {
            game.make_trades(|_, _| Ok(Trade::default())).ok()?;
        }
        let can_move = !game.legal_moves(player).is_empty();
        can_move.then(|| self.network().value(game.view(player)))?
    }
}

fn likelier(a: &(Direction, f32), b: &(Direction, f32)) -> Ordering {
    b.1.total_cmp(&a.1).then(a.0.cmp(&b.0))
}
