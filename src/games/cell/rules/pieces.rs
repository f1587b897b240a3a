//! The players and the leprechauns. Only this file keeps what is derived from them up to date.

use arrayvec::ArrayVec;
use serde::{Deserialize, Serialize};

use super::MOST_PLAYERS;
use super::cell_list::CellList;
use super::sacks::StoredSack;
use super::storage::{Array, Places, SeatSet, Storage};
use crate::core::{clone_in_place, named};
use crate::games::cell::{Cell, Direction, Map, Moves, Place, Sack};

named! {
    Status "a status" { Playing "playing", Won "won", Stuck "stuck", Disqualified "disqualified" }
}

/// All that everybody knows of a player.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Profile<P = Cell> {
    /// Where the player stands, or last stood.
    pub place: P,
    pub exit_turn: u32,
    /// The number of trades that the player has made, up to 255.
    pub trades: u8,
    /// The direction that the player chose last, as a bit set, which is empty before its first move.
    pub last_step: u8,
    /// Where the leprechaun that it met on its last move has reappeared, or `NOWHERE`.
    pub sent_to: P,
    pub status: Status,
}

impl<P: Place> Profile<P> {
    #[inline(always)]
    pub(super) fn new(place: P) -> Self {
        let status = Status::Playing;
        Self { place, exit_turn: 0, trades: 0, last_step: 0, sent_to: P::NOWHERE, status }
    }

    #[inline(always)]
    pub(super) fn convert<Q: Place>(self) -> Profile<Q> {
        let Self { place, exit_turn, trades, last_step, sent_to, status } = self;
        let (place, sent_to) = (Q::of(place.cell()), Q::of(sent_to.cell()));
        Profile { place, exit_turn, trades, last_step, sent_to, status }
    }

    #[inline(always)]
    pub fn is_playing(&self) -> bool {
        self.status == Status::Playing
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Player<Marbles, P> {
    pub sack: Marbles,
    pub profile: Profile<P>,
    /// The player's legal moves. There are none for a player who is out.
    pub legal: Moves,
}

/// A player's arrival at a leprechaun in the last moves.
#[derive(Serialize, Deserialize)]
pub(super) enum Visit {
    Collided,
    Traded { gained: i64 },
}

/// The players and the leprechauns. The fields are ordered so that a game of few players reads only the
/// front.
#[derive(Debug)]
#[repr(C)]
pub(super) struct Pieces<S: Storage> {
    leprechauns: Places<S>,
    /// The places of the players who are still in the game, by seat.
    standing: Places<S>,
    leprechaun_bits: S::SquareBits,
    leprechaun_count: u32,
    player_count: u16,
    playing: SeatSet<S::SeatBits>,
    /// Those who can pay for some move.
    mobile: SeatSet<S::SeatBits>,
    /// Who came to a leprechaun with the last moves, and who of them got an offer.
    pub visitors: SeatSet<S::SeatBits>,
    pub traders: SeatSet<S::SeatBits>,
    players: S::Players,
}

clone_in_place!(Pieces<S: Storage> {
    leprechauns,
    standing,
    leprechaun_bits,
    leprechaun_count,
    player_count,
    playing,
    mobile,
    visitors,
    traders,
    players
});

impl<S: Storage> Pieces<S> {
    /// Makes pieces without room for anybody. `clear` makes the room.
    pub fn new() -> Self {
        Self {
            leprechauns: CellList::new(),
            standing: CellList::new(),
            leprechaun_bits: Array::filled_with(0),
            leprechaun_count: 0,
            player_count: 0,
            playing: SeatSet::default(),
            mobile: SeatSet::default(),
            visitors: SeatSet::default(),
            traders: SeatSet::default(),
            players: Array::filled_with(Self::nobody()),
        }
    }

    #[inline(always)]
    fn nobody() -> Player<S::Sack, S::Place> {
        Player {
            sack: S::Sack::new(&Sack::default()),
            profile: Profile::new(Place::NOWHERE),
            legal: Moves::default(),
        }
    }

    #[inline(always)]
    pub fn player_count(&self) -> usize {
        self.player_count.into()
    }

    /// Those who are still in the game.
    #[inline(always)]
    pub fn playing(&self) -> SeatSet<S::SeatBits> {
        self.playing
    }

    /// The players still in the game who cannot pay for any move.
    #[inline(always)]
    pub fn stranded(&self) -> SeatSet<S::SeatBits> {
        self.playing.without(self.mobile)
    }

    #[inline(always)]
    pub fn player(&self, seat: usize) -> &Player<S::Sack, S::Place> {
        &self.players.as_ref()[seat]
    }

    #[inline(always)]
    pub fn players(&self) -> &[Player<S::Sack, S::Place>] {
        &self.players.as_ref()[..self.player_count()]
    }

    #[inline(always)]
    pub fn profile(&self, seat: usize) -> &Profile<S::Place> {
        &self.player(seat).profile
    }

    #[inline(always)]
    fn player_mut(&mut self, seat: usize) -> &mut Player<S::Sack, S::Place> {
        &mut self.players.as_mut()[seat]
    }

    #[inline(always)]
    pub fn standing(&self) -> &Places<S> {
        &self.standing
    }

    #[inline(always)]
    pub fn leprechaun_count(&self) -> usize {
        self.leprechaun_count as usize
    }

    #[inline(always)]
    pub fn leprechauns(&self) -> &Places<S> {
        &self.leprechauns
    }

    /// Whether a leprechaun stands on the place, which must be on the board.
    #[inline(always)]
    pub fn has_leprechaun(&self, map: &Map, place: S::Place) -> bool {
        let square = map.index(place.cell());
        match self.leprechaun_bits.as_ref().get(square / 64) {
            Some(bits) => bits >> (square % 64) & 1 == 1,
            None => self.leprechauns.contains(place),
        }
    }

    #[inline(always)]
    pub fn is_free(&self, map: &Map, place: S::Place) -> bool {
        !self.has_leprechaun(map, place) & !self.standing.contains(place)
    }

    #[inline(always)]
    pub fn is_alone(&self, seat: usize) -> bool {
        self.standing.count_at(self.profile(seat).place) == 1
    }

    /// Empties the board, and makes room for this many players and leprechauns.
    #[inline(always)]
    pub fn clear(&mut self, map: &Map, players: usize, leprechauns: usize) {
        self.players.refill(players, Self::nobody());
        self.standing.clear(players);
        self.player_count = 0;
        (self.playing, self.mobile, self.visitors, self.traders) = Default::default();
        self.clear_leprechauns(map, leprechauns);
    }

    #[inline(always)]
    pub fn clear_leprechauns(&mut self, map: &Map, room: usize) {
        self.leprechaun_count = 0;
        self.leprechauns.clear(room);
        self.leprechaun_bits.refill(map.grid().len().div_ceil(64), 0);
    }

    #[inline(always)]
    pub fn add_player(&mut self, map: &Map, profile: Profile<S::Place>, sack: &Sack) {
        let seat = self.player_count();
        self.player_count += 1;
        *self.player_mut(seat) =
            Player { sack: S::Sack::new(sack), profile, legal: Moves::default() };
        if profile.is_playing() {
            self.playing.insert_if(seat, true);
            self.find_legal_moves(map, seat);
            self.arrive(map, seat, profile.place);
        }
    }

    #[inline(always)]
    pub fn add_leprechaun(&mut self, map: &Map, place: S::Place) {
        self.toggle_leprechaun(map, place);
        self.leprechauns.set(self.leprechaun_count(), place);
        self.leprechaun_count += 1;
    }

    /// Begins the steps of a turn. Every player must then take a step, or leave.
    #[inline(always)]
    pub fn begin_walking(&mut self) {
        (self.mobile, self.visitors, self.traders) = Default::default();
    }

    /// Takes one legal step, and pays for it.
    #[inline(always)]
    pub fn walk(&mut self, map: &Map, seat: usize, direction: Direction) {
        let Player { sack, profile, legal } = self.player_mut(seat);
        let place = profile.place.step(direction);
        let surroundings = map.surroundings(place);
        sack.pay(surroundings.toll);
        *legal = surroundings.payable_moves(sack.packed());
        (profile.place, profile.sent_to) = (place, Place::NOWHERE);
        profile.last_step = Moves::only(Some(direction)).0;
        let is_mobile = !legal.is_empty();
        self.mobile.insert_if(seat, is_mobile);
        self.arrive(map, seat, place);
    }

    /// Records the direction that a player chose but was not allowed to take.
    pub fn attempt(&mut self, seat: usize, direction: Option<Direction>) {
        self.player_mut(seat).profile.last_step = Moves::only(direction).0;
    }

    /// Leaves a player with this sack, after a trade.
    #[inline(always)]
    pub fn trade(&mut self, map: &Map, seat: usize, after: &Sack) {
        let Player { sack, profile, .. } = self.player_mut(seat);
        sack.exchange(after);
        profile.trades = profile.trades.saturating_add(1);
        self.find_legal_moves(map, seat);
    }

    #[inline(always)]
    pub fn set_sack(&mut self, map: &Map, seat: usize, sack: &Sack) {
        self.player_mut(seat).sack = S::Sack::new(sack);
        if self.playing.contains(seat) {
            self.find_legal_moves(map, seat);
        }
    }

    #[inline(always)]
    pub fn remove(&mut self, seat: usize, status: Status, turn: u32) {
        let Player { profile, legal, .. } = self.player_mut(seat);
        (profile.status, profile.exit_turn, *legal) = (status, turn, Moves::default());
        self.standing.set(seat, Place::NOWHERE);
        self.playing.remove(seat);
    }

    /// Moves the leprechaun that this player has come to.
    #[inline(always)]
    pub fn send_leprechaun(&mut self, map: &Map, seat: usize, to: S::Place) {
        let profile = &mut self.player_mut(seat).profile;
        profile.sent_to = to;
        let from = profile.place;
        self.toggle_leprechaun(map, from);
        self.toggle_leprechaun(map, to);
        self.leprechauns.set(self.leprechauns.index_of(from), to);
    }

    /// Picks out the visitors that are alone on their leprechauns.
    #[inline(always)]
    pub fn find_traders(&mut self) {
        for seat in self.visitors {
            self.traders.insert_if(seat, self.is_alone(seat));
        }
    }

    /// Where several visitors share a leprechaun, makes a trader of the seat that `pick` chooses.
    pub fn settle_ties(&mut self, mut pick: impl FnMut(&[usize]) -> usize) {
        let mut waiting = self.visitors.without(self.traders);
        while let Some(first) = { waiting }.next() {
            let is_tied = |&seat: &usize| self.profile(seat).place == self.profile(first).place;
            let tied: ArrayVec<_, MOST_PLAYERS> = waiting.filter(is_tied).collect();
            tied.iter().for_each(|&seat| waiting.remove(seat));
            self.traders.insert_if(pick(&tied), true);
        }
    }

    /// Updates the legal moves of a player who is still in the game.
    #[inline(always)]
    fn find_legal_moves(&mut self, map: &Map, seat: usize) {
        let Player { sack, profile, legal } = self.player_mut(seat);
        *legal = map.surroundings(profile.place).payable_moves(sack.packed());
        let is_mobile = !legal.is_empty();
        self.mobile.remove(seat);
        self.mobile.insert_if(seat, is_mobile);
    }

    #[inline(always)]
    fn arrive(&mut self, map: &Map, seat: usize, place: S::Place) {
        self.standing.set(seat, place);
        self.visitors.insert_if(seat, self.has_leprechaun(map, place));
    }

    #[inline(always)]
    fn toggle_leprechaun(&mut self, map: &Map, place: S::Place) {
        let square = map.index(place.cell());
        if let Some(bits) = self.leprechaun_bits.as_mut().get_mut(square / 64) {
            *bits ^= 1 << (square % 64);
        }
    }

    pub fn visit(&self, seat: usize) -> Option<Visit> {
        let traded = Visit::Traded { gained: self.player(seat).sack.gained() };
        self.visitors.contains(seat).then_some(if self.traders.contains(seat) {
            traded
        } else {
            Visit::Collided
        })
    }

    /// Restores a player's visit in a turn that has ended, which the board no longer shows.
    pub fn recall(&mut self, seat: usize, visit: Option<Visit>) {
        self.visitors.insert_if(seat, visit.is_some());
        if let Some(Visit::Traded { gained }) = visit {
            self.traders.insert_if(seat, true);
            self.player_mut(seat).sack.set_gained(gained);
        }
    }

    /// Becomes a copy of pieces that are stored in another way.
    pub fn copy_from(&mut self, map: &Map, other: &Pieces<impl Storage>) {
        self.clear(map, other.player_count(), other.leprechaun_count());
        for Player { sack, profile, .. } in other.players() {
            self.add_player(map, profile.convert(), &sack.get());
        }
        for index in 0..other.leprechaun_count() {
            self.add_leprechaun(map, Place::of(other.leprechauns.get(index).cell()));
        }
        other.visitors.for_each(|seat| self.visitors.insert_if(seat, true));
        other.traders.for_each(|seat| self.traders.insert_if(seat, true));
    }
}
