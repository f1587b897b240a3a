//! The players and the leprechauns. Only this file knows the caches that make questions about them quick.

use serde::{Deserialize, Serialize};

use super::cell_list::{CellList, NOWHERE};
use crate::core::{clone_in_place, named};
use crate::games::cell::{Cell, Map, Moves, PackedSack, Sack};

named! {
    Status "a status" { Playing "playing", Won "won", Stuck "stuck", Disqualified "disqualified" }
}

/// What everybody has seen a player do.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Record {
    /// It stops at 255.
    pub trades: u8,
    /// The set of its last direction, which is empty before its first move.
    pub last_step: u8,
    /// Where the leprechaun that it met on its last move has reappeared, or `NOWHERE`.
    pub sent_to: Cell,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Player {
    pub sack: Sack,
    #[serde(skip)]
    packed_sack: PackedSack,
    /// Where it stands, or last stood.
    pub cell: Cell,
    pub exit_turn: u32,
    pub record: Record,
    pub status: Status,
    #[serde(skip)]
    legal: Moves,
}

impl Player {
    #[inline(always)]
    pub fn new(cell: Cell, sack: Sack) -> Self {
        let (packed_sack, legal) = Default::default();
        let record = Record { trades: 0, last_step: 0, sent_to: NOWHERE };
        Self { sack, cell, status: Status::Playing, exit_turn: 0, record, packed_sack, legal }
    }

    #[inline(always)]
    pub fn is_playing(&self) -> bool {
        self.status == Status::Playing
    }

    #[inline(always)]
    pub(crate) fn packed_sack(&self) -> PackedSack {
        self.packed_sack
    }

    /// Empty for one who is out.
    #[inline(always)]
    pub fn legal_moves(&self) -> Moves {
        self.legal
    }

    #[inline(always)]
    pub fn cell_or_nowhere(&self) -> Cell {
        std::hint::select_unpredictable(self.is_playing(), self.cell, NOWHERE)
    }

    #[inline(always)]
    fn set_sack(&mut self, map: &Map, sack: Sack) {
        (self.sack, self.packed_sack) = (sack, PackedSack::of(&sack));
        self.legal = if self.is_playing() {
            map.payable_moves(self.cell, self.packed_sack)
        } else {
            Moves::default()
        };
    }
}

#[derive(Debug, Default)]
pub(super) struct Pieces {
    players: Vec<Player>,
    leprechauns: Vec<Cell>,
    /// By seat, those who still play.
    player_cells: CellList,
    leprechaun_cells: CellList,
    /// A bit for each square that holds a leprechaun.
    leprechaun_bits: Vec<u64>,
    /// A bit for each seat that has come to a leprechaun in this turn.
    visitors: [u64; 4],
    /// How many still play.
    playing: u32,
}

clone_in_place!(Pieces {
    players,
    leprechauns,
    player_cells,
    leprechaun_cells,
    leprechaun_bits,
    visitors,
    playing
});

impl Pieces {
    #[inline(always)]
    pub fn players(&self) -> &[Player] {
        &self.players
    }

    #[inline(always)]
    pub fn leprechauns(&self) -> &[Cell] {
        &self.leprechauns
    }

    #[inline(always)]
    pub fn playing(&self) -> u32 {
        self.playing
    }

    #[inline(always)]
    pub fn player_cells(&self) -> &CellList {
        &self.player_cells
    }

    #[inline(always)]
    pub fn leprechaun_cells(&self) -> &CellList {
        &self.leprechaun_cells
    }

    #[inline(always)]
    pub fn has_leprechaun(&self, map: &Map, cell: Cell) -> bool {
        let square = map.index(cell);
        self.leprechaun_bits[square / 64] >> (square % 64) & 1 == 1
    }

    #[inline(always)]
    pub fn is_free(&self, map: &Map, cell: Cell) -> bool {
        !self.has_leprechaun(map, cell) & (self.player_cells.count_at(cell) == 0)
    }

    #[inline(always)]
    pub fn is_alone(&self, seat: usize) -> bool {
        self.player_cells.count_at(self.players[seat].cell) == 1
    }

    /// Those who have come to a leprechaun in this turn, in the order of their seats.
    #[inline(always)]
    pub fn visitors(&self) -> impl Iterator<Item = usize> + use<> {
        let (words, last) = (self.visitors, (self.player_cells.places() - 1) / 64);
        let (mut word, mut bits) = (0, words[0]);
        std::iter::from_fn(move || {
            while bits == 0 {
                if word == last {
                    return None;
                }
                word += 1;
                bits = words[word % 4];
            }
            let seat = 64 * word + bits.trailing_zeros() as usize;
            bits &= bits - 1;
            Some(seat)
        })
    }

    /// Empties the board, and makes room for so many.
    #[inline(always)]
    pub fn clear(&mut self, map: &Map, players: usize, leprechauns: usize) {
        self.players.clear();
        self.playing = 0;
        self.players.reserve_exact(players);
        self.player_cells.clear(players);
        self.clear_leprechauns(map, leprechauns);
    }

    #[inline(always)]
    pub fn clear_leprechauns(&mut self, map: &Map, room: usize) {
        self.leprechauns.clear();
        self.leprechauns.reserve_exact(room);
        self.leprechaun_cells.clear(room);
        self.leprechaun_bits.clear();
        self.leprechaun_bits.resize(map.grid().len().div_ceil(64), 0);
        self.forget_visits();
    }

    #[inline(always)]
    pub fn add_player(&mut self, map: &Map, mut player: Player) {
        let seat = self.players.len();
        player.set_sack(map, player.sack);
        self.players.push(player);
        if player.is_playing() {
            self.playing += 1;
            self.arrive(map, seat, player.cell);
        }
    }

    #[inline(always)]
    pub fn add_leprechaun(&mut self, map: &Map, cell: Cell) {
        self.toggle_leprechaun(map, cell);
        self.leprechaun_cells.set(self.leprechauns.len(), cell);
        self.leprechauns.push(cell);
    }

    /// Takes one legal step, and pays for it.
    #[inline(always)]
    pub fn walk(&mut self, map: &Map, seat: usize, step: Moves) {
        let player = &mut self.players[seat];
        let cell = step.step_from(player.cell);
        let toll = map.toll(cell);
        player.packed_sack.0 -= u64::from(player.sack.0[toll] <= 255) * PackedSack::one(toll);
        player.sack.0[toll] -= 1;
        (player.record.last_step, player.record.sent_to) = (step.0, NOWHERE);
        (player.cell, player.legal) = (cell, map.payable_moves(cell, player.packed_sack));
        self.arrive(map, seat, cell);
    }

    #[inline(always)]
    pub fn set_sack(&mut self, map: &Map, seat: usize, sack: Sack) {
        self.players[seat].set_sack(map, sack);
    }

    #[inline(always)]
    pub fn record(&mut self, seat: usize) -> &mut Record {
        &mut self.players[seat].record
    }

    #[inline(always)]
    pub fn remove(&mut self, seat: usize, status: Status, turn: u32) {
        let player = &mut self.players[seat];
        (player.status, player.exit_turn, player.legal) = (status, turn, Moves::default());
        self.player_cells.set(seat, NOWHERE);
        self.playing -= 1;
    }

    #[inline(always)]
    pub fn move_leprechaun(&mut self, map: &Map, from: Cell, to: Cell) {
        let place = self.leprechaun_cells.place_of(from);
        self.toggle_leprechaun(map, from);
        self.toggle_leprechaun(map, to);
        self.leprechauns[place] = to;
        self.leprechaun_cells.set(place, to);
    }

    #[inline(always)]
    pub fn forget_visits(&mut self) {
        self.visitors = [0; 4];
    }

    #[inline(always)]
    fn arrive(&mut self, map: &Map, seat: usize, cell: Cell) {
        self.player_cells.set(seat, cell);
        self.visitors[seat / 64 % 4] |= u64::from(self.has_leprechaun(map, cell)) << (seat % 64);
    }

    #[inline(always)]
    fn toggle_leprechaun(&mut self, map: &Map, cell: Cell) {
        let square = map.index(cell);
        self.leprechaun_bits[square / 64] ^= 1 << (square % 64);
    }

    #[inline(always)]
    pub fn prefetch(&self) {
        crate::batch::prefetch(&self.players, if self.players.len() == 1 { 2 } else { 6 });
        crate::batch::prefetch(&self.leprechauns, 1);
        crate::batch::prefetch(&self.leprechaun_bits, 1);
    }
}
