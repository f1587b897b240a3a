use super::{Game, Status};
use crate::error::named;

named! {
    Reward "reward" { Progress "progress", Win "win", Rank "rank" }
}

impl Reward {
    /// What a player has earned so far, give or take a constant. A step's reward is its change.
    #[inline(always)]
    pub(super) fn score(self, game: &Game, player: usize, ended: bool) -> f64 {
        let (settings, status) = (game.settings(), game.status(player));
        match (self, status) {
            // Wealth stops counting at the goal, and any win beats it: waiting never pays.
            (Self::Progress, Status::Playing) => {
                0.5 * (game.sack(player).total() as f64 / (6 * settings.goal()) as f64).min(1.0)
            }
            (Self::Progress, Status::Won) => {
                1.0 - 0.25 * f64::from(game.turn()) / f64::from(settings.max_turns())
            }
            (Self::Progress, _) => -0.5,
            _ if !ended => 0.0,
            (Self::Rank, _) if game.players() > 1 => {
                1.0 - 2.0 * (game.rank(player) - 1) as f64 / (game.players() - 1) as f64
            }
            (_, Status::Won) => 1.0,
            (_, Status::Playing) => 0.0,
            _ => -1.0,
        }
    }
}
