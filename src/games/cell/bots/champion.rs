use serde::{Deserialize, Serialize};

use super::learned::Learned;
use super::{Strategy, endgame};
use crate::games::cell::{Direction, Rates, Trade, View, read_move, read_reserves};
use crate::policy::Policy;
use crate::{Chance, Options, Result};

const SHIPPED: &[u8] =
    include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/agents/cell-champion.safetensors"));

/// An entities network that was trained in a league, by `agents/champion.py`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Champion(Learned, u8, [f32; 4]);

impl Strategy for Champion {
    fn new(options: &mut Options) -> Result<Self> {
        let dev = std::env::var_os("CHAMP").map(std::path::PathBuf::from);
        let mode = options.take("mode", 3)?;
        let p = [
            options.take("f", 1.0)?,
            options.take("o", 0.0)?,
            options.take("beta", 0.0)?,
            options.take("n", 1.0)?,
        ];
        Policy::open(dev.as_deref(), SHIPPED, |policy| (policy, false).try_into())
            .map(|l| Self(l, mode, p))
    }

    fn microseconds(&self) -> usize {
        10
    }

    fn choose_move(&mut self, view: View, chance: &mut Chance) -> Direction {
        if self.2[2] > 0.0 && !view.is_crowded() {
            use crate::Rules;
            let p = self.0.probabilities(view).unwrap();
            let mut ways: Vec<_> =
                Direction::ALL.into_iter().filter(|&w| p[w as usize] > 0.01).collect();
            ways.sort_by(|&a, &b| p[b as usize].total_cmp(&p[a as usize]));
            if view.leprechauns().contains(&view.cell().step(ways[0])) {
                return ways[0];
            }
            ways.retain(|&w| !view.leprechauns().contains(&view.cell().step(w)));
            ways.truncate(3);
            if ways.len() == 1 {
                return ways[0];
            }
            let mut score: Vec<f32> = ways.iter().map(|&w| p[w as usize].ln()).collect();
            for _ in 0..self.2[3] as usize {
                let game = view.imagine(chance.bits());
                let moves: Vec<_> = (0..view.players())
                    .map(|s| {
                        (s != view.player() && !game.legal_moves(s).is_empty()).then(|| {
                            super::planner::Planner::new(&mut Options::default())
                                .unwrap()
                                .choose_move(game.view(s), chance)
                        })
                    })
                    .collect();
                for (score, &way) in score.iter_mut().zip(&ways) {
                    let mut g = game.clone();
                    g.make_moves(|v| {
                        Ok(if v.player() == view.player() { Some(way) } else { moves[v.player()] })
                    })
                    .unwrap();
                    if !g.offers().is_empty() {
                        g.make_trades(|_, _| Ok(Trade::default())).unwrap();
                    }
                    let v = g.view(view.player());
                    *score += self.2[2] / self.2[3]
                        * if v.legal_moves().is_empty() {
                            -10.0
                        } else {
                            self.0.think(v, |l, _| l[127])
                        };
                }
            }
            return ways[(0..ways.len()).max_by(|&a, &b| score[a].total_cmp(&score[b])).unwrap()];
        }
        // A twin on this cell would make the same moves for ever, so chance parts them.
        read_move(
            &self.0.act(
                view,
                (self.1 & 1 == 1 && view.is_crowded() || self.1 & 4 == 4).then_some(chance),
            ),
        )
    }

    fn probabilities(&self, view: View) -> Option<Vec<f32>> {
        self.0.probabilities(view)
    }

    /// The network says what to keep. Near the goal, arithmetic spreads the rest more finely than its levels can.
    fn choose_trade(&mut self, view: View, rates: &Rates, _: &mut Chance) -> Trade {
        let mut keep = read_reserves(&self.0.act(view, None), view);
        keep.0 = keep.0.map(|n| (n as f32 * self.2[0] + self.2[1] + 0.5).max(0.0) as i64);
        if self.1 & 8 == 8 {
            keep.0 = keep.0.map(|n| n.min(10));
        }
        if self.1 & 2 == 0 {
            return crate::games::cell::best_trade(
                view.sack(),
                rates,
                &keep,
                view.settings().goal(),
            );
        }
        endgame::trade(view, rates, &keep)
    }
}
