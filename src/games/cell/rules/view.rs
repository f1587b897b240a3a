use super::pieces::{Pieces, Player, Record};
use crate::core::chance::{Chance, Stream};
use crate::games::cell::{
    Cell, Game, Map, Moves, NOWHERE, PackedSack, Phase, Rates, Sack, Settings, Status,
};
use crate::{Extent, Rules};

/// What one player may know: no other sack, no other offer, and nothing of the future.
#[derive(Clone, Copy)]
pub struct View<'a> {
    game: &'a Game,
    player: usize,
}

impl<'a> View<'a> {
    pub(crate) fn new(game: &'a Game, player: usize) -> Self {
        Self { game, player }
    }

    #[inline(always)]
    fn own(self) -> &'a Player {
        &self.game.pieces.players()[self.player]
    }

    pub fn player(self) -> usize {
        self.player
    }

    pub fn players(self) -> usize {
        self.game.players()
    }

    pub fn map(self) -> &'a Map {
        &self.game.map
    }

    pub fn settings(self) -> Settings {
        self.game.settings()
    }

    pub fn extent(self) -> Extent {
        self.game.extent()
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
        self.own().cell
    }

    #[inline(always)]
    pub fn sack(self) -> &'a Sack {
        self.game.sack(self.player)
    }

    #[inline(always)]
    pub(crate) fn packed_sack(self) -> PackedSack {
        self.own().packed_sack()
    }

    pub fn position(self, player: usize) -> Option<Cell> {
        self.game.position(player)
    }

    pub fn status(self, player: usize) -> Status {
        self.game.status(player)
    }

    pub(crate) fn record(self, player: usize) -> Record {
        self.game.pieces.players()[player].record
    }

    /// Whether some players stand together on the cell of a leprechaun that they have just scared off.
    pub(crate) fn shows_collision(self) -> bool {
        let pieces = &self.game.pieces;
        let mut visitors = pieces
            .players()
            .iter()
            .enumerate()
            .filter(|(_, player)| player.record.sent_to != NOWHERE);
        visitors.any(|(seat, player)| player.is_playing() && !pieces.is_alone(seat))
    }

    /// Whether the leprechaun on this cell has appeared since the last moves.
    pub(crate) fn is_new(self, leprechaun: Cell) -> bool {
        // One who is stuck leaves in the turn after its last move.
        let has_just_moved = |player: &Player| {
            player.is_playing()
                || player.exit_turn == self.turn() + u32::from(player.status == Status::Stuck)
        };
        let players = self.game.pieces.players();
        self.phase() != Phase::Trade
            && players
                .iter()
                .any(|player| player.record.sent_to == leprechaun && has_just_moved(player))
    }

    /// Where the other players that are still in the game stand.
    #[inline(always)]
    pub fn rivals(self) -> impl Iterator<Item = Cell> + Clone + 'a {
        let players = self.game.pieces.players().iter().enumerate();
        players
            .filter(move |(seat, other)| (*seat != self.player) & other.is_playing())
            .map(|(_, other)| other.cell)
    }

    /// By seat.
    #[inline(always)]
    pub(crate) fn cells_or_nowhere(self) -> impl Iterator<Item = Cell> + 'a {
        self.game.pieces.players().iter().map(Player::cell_or_nowhere)
    }

    /// From each cell to the nearest rival. Without one, more than any map is wide.
    #[inline(always)]
    pub(crate) fn steps_to_rivals(self, from: [Cell; 4]) -> [u16; 4] {
        if self.players() == 1 {
            return [NOWHERE.row as u16 / 2; 4];
        }
        self.game.pieces.player_cells().least_distances(from, self.player)
    }

    #[inline(always)]
    fn own_count(self) -> u32 {
        self.own().is_playing().into()
    }

    #[inline(always)]
    pub(crate) fn rival_count(self) -> u32 {
        self.game.pieces.playing() - self.own_count()
    }

    /// Whether a rival stands on the player's cell.
    #[inline(always)]
    pub(crate) fn is_crowded(self) -> bool {
        self.game.pieces.player_cells().count_at(self.cell()) > self.own_count()
    }

    #[inline(always)]
    pub(crate) fn rivals_at(self, cell: Cell) -> u32 {
        self.game.pieces.player_cells().count_at(cell)
            - (self.own_count() & u32::from(cell == self.cell()))
    }

    /// From any cell to the nearest leprechaun. Without one, more than any map is wide.
    #[inline(always)]
    pub(crate) fn steps_to_leprechaun(self, from: Cell, except: Cell) -> u32 {
        self.game.pieces.leprechaun_cells().least_distance(from, except)
    }

    /// Their places in `leprechauns`, nearest first. Missing ones lie past its end.
    #[inline(always)]
    pub(crate) fn nearest_leprechauns<const N: usize>(self, except: Cell) -> [usize; N] {
        self.game.pieces.leprechaun_cells().nearest(self.cell(), except)
    }

    pub fn leprechauns(self) -> &'a [Cell] {
        self.game.leprechauns()
    }

    #[inline(always)]
    pub(crate) fn has_leprechaun(self, cell: Cell) -> bool {
        self.game.pieces.has_leprechaun(self.map(), cell)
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
        let Game { map, settings, phase, .. } = self.game;
        let mut game = Game {
            map: map.clone(),
            settings: *settings,
            phase: *phase,
            turn: 0,
            pieces: Pieces::default(),
            offers: Vec::new(),
            events: Vec::new(),
            chance: Chance::new(seed, Stream::Imagination),
            tape: None,
        };
        self.imagine_in(&mut game, seed);
        game
    }

    /// The same, in the memory of a game that was imagined before.
    pub(crate) fn imagine_in(self, game: &mut Game, seed: u64) {
        let Game { map, settings, phase, turn, pieces, offers, .. } = self.game;
        game.map.clone_from(map);
        game.pieces.clone_from(pieces);
        game.offers.clone_from(offers);
        game.events.clear();
        (game.settings, game.phase, game.turn) = (*settings, *phase, *turn);
        game.chance = Chance::new(seed, Stream::Imagination);
        let mut chance = Chance::new(seed, Stream::Seat(self.player));
        for offer in &mut game.offers {
            if offer.player != self.player {
                offer.rates = Rates::draw(&mut chance);
            }
        }
        // Others have probably fared much as this player has.
        let (marbles, goal) = (self.settings().marbles(), self.settings().goal());
        let typical = (self.sack().total() / 6 + marbles) / 2;
        for seat in (0..self.players()).filter(|&seat| seat != self.player) {
            let sack = match self.status(seat) {
                Status::Won => Sack::filled(goal),
                Status::Stuck => Sack::default(),
                _ if self.turn() == 0 && self.phase() == Phase::Move => Sack::filled(marbles),
                _ => Sack([(); 6].map(|()| {
                    ((typical as f64 * (0.5 + chance.unit())) as i64).clamp(1, goal - 1)
                })),
            };
            game.pieces.set_sack(map, seat, sack);
        }
    }
}
