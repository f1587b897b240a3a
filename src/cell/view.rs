use super::game::State;
use super::handful::Handful;
use super::roster::NOWHERE;
use super::{Cell, Game, Map, Moves, Phase, Rates, Sack, Settings, Status};
use crate::chance::{Chance, Stream};

/// What one player may know: no other sack, no other offer, and nothing of the future.
#[derive(Clone, Copy)]
pub struct View<'a> {
    game: &'a Game,
    player: usize,
}

impl<'a> View<'a> {
    pub(super) fn new(game: &'a Game, player: usize) -> Self {
        Self { game, player }
    }

    pub fn player(self) -> usize {
        self.player
    }

    pub fn players(self) -> usize {
        self.game.players()
    }

    pub fn map(self) -> &'a Map {
        self.game.map()
    }

    pub fn settings(self) -> Settings {
        self.game.settings()
    }

    pub fn phase(self) -> Phase {
        self.game.phase()
    }

    pub fn turn(self) -> u32 {
        self.game.turn()
    }

    pub fn turns_left(self) -> u32 {
        self.settings().max_turns() - self.turn()
    }

    /// Where the player stands, or last stood.
    #[inline(always)]
    pub fn cell(self) -> Cell {
        self.game.state.players[self.player].cell
    }

    #[inline(always)]
    pub fn sack(self) -> &'a Sack {
        self.game.sack(self.player)
    }

    #[inline(always)]
    pub(super) fn handful(self) -> Handful {
        self.game.state.players[self.player].handful
    }

    pub fn position(self, player: usize) -> Option<Cell> {
        self.game.position(player)
    }

    pub fn status(self, player: usize) -> Status {
        self.game.status(player)
    }

    /// Where the other players that are still in the game stand.
    #[inline(always)]
    pub fn rivals(self) -> impl Iterator<Item = Cell> + Clone + 'a {
        let players = self.game.state.players.iter().enumerate();
        players
            .filter(move |(seat, other)| (*seat != self.player) & other.is_playing())
            .map(|(_, other)| other.cell)
    }

    /// As `rivals`, but with `NOWHERE` for every other seat, which spares a branch.
    #[inline(always)]
    pub(super) fn posts(self) -> impl Iterator<Item = Cell> {
        self.game.state.players.iter().enumerate().map(move |(seat, other)| {
            std::hint::select_unpredictable(seat == self.player, NOWHERE, other.post())
        })
    }

    #[inline(always)]
    fn own_count(self) -> u32 {
        self.game.state.players[self.player].is_playing().into()
    }

    #[inline(always)]
    pub(super) fn rival_count(self) -> u32 {
        self.game.census.players.count() - self.own_count()
    }

    /// Whether a rival stands on the player's cell.
    #[inline(always)]
    pub(super) fn is_crowded(self) -> bool {
        self.rivals_at(self.cell()) > 0
    }

    #[inline(always)]
    pub(super) fn rivals_at(self, cell: Cell) -> u32 {
        self.game.census.players.count_at(cell)
            - (self.own_count() & u32::from(cell == self.cell()))
    }

    /// From any cell to the nearest leprechaun. Without one, more than any map is wide.
    #[inline(always)]
    pub(super) fn steps_to_leprechaun(self, from: Cell, except: Cell) -> u32 {
        self.game.census.leprechauns.least_distance(from, except)
    }

    /// Their places in `leprechauns`, nearest first. Missing ones lie past its end.
    #[inline(always)]
    pub(super) fn nearest_leprechauns<const N: usize>(self, except: Cell) -> [usize; N] {
        self.game.census.leprechauns.nearest(self.cell(), except)
    }

    pub fn leprechauns(self) -> &'a [Cell] {
        self.game.leprechauns()
    }

    #[inline(always)]
    pub(super) fn has_leprechaun(self, cell: Cell) -> bool {
        self.game.has_leprechaun(cell)
    }

    #[inline(always)]
    pub fn legal_moves(self) -> Moves {
        self.game.legal_moves(self.player)
    }

    /// The rates of this player's own offer.
    #[inline(always)]
    pub fn rates(self) -> Option<&'a Rates> {
        self.game
            .offers()
            .iter()
            .find(|offer| offer.player == self.player)
            .map(|offer| &offer.rates)
    }

    /// A game that agrees with this view. All that the view hides is drawn from `seed`.
    pub fn imagine(self, seed: u64) -> Game {
        let Game { map, settings, state, census } = self.game;
        let (players, leprechauns, offers) =
            (state.players.clone(), state.leprechauns.clone(), state.offers.clone());
        let state = State {
            players,
            leprechauns,
            offers,
            chance: Chance::new(seed, Stream::Imagination),
            tape: None,
            ..*state
        };
        let mut game =
            Game { map: map.clone(), settings: *settings, state, census: census.clone() };
        let mut chance = Chance::new(seed, Stream::Seat(self.player));
        for offer in &mut game.state.offers {
            if offer.player != self.player {
                offer.rates = Rates::draw(&mut chance);
            }
        }
        // Others have probably fared much as this player has.
        let (marbles, goal) = (self.settings().marbles(), self.settings().goal());
        let typical = (self.sack().total() / 6 + marbles) / 2;
        for (seat, other) in
            game.state.players.iter_mut().enumerate().filter(|(seat, _)| *seat != self.player)
        {
            other.intent = Moves::default();
            let sack = match self.status(seat) {
                Status::Won => Sack::filled(goal),
                Status::Stuck => Sack::default(),
                _ if self.turn() == 0 && self.phase() == Phase::Move => Sack::filled(marbles),
                _ => Sack([(); 6].map(|()| {
                    ((typical as f64 * (0.5 + chance.unit())) as i64).clamp(1, goal - 1)
                })),
            };
            other.fill(sack);
            if other.is_playing() {
                other.look_round(self.map());
            }
        }
        game
    }
}
