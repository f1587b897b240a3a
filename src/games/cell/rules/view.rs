use std::marker::PhantomData;

use arrayvec::ArrayVec;
use wide::{i16x8, i32x8};

use super::MOST_PLAYERS;
use super::cell_list::{Lanes, OUT_OF_REACH};
use super::pieces::Profile;
use super::sacks::StoredSack;
use super::storage::{Access, Either, Flat, Wide, with_position};
use crate::games::cell::{
    Cell, Game, Map, Moves, NOWHERE, PackedSack, Phase, Place, Rates, Route, Sack, Settings,
    Status, Surroundings,
};
use crate::{Extent, Rules};

/// What one player may know: no other sack, no other offer, and nothing of the future.
#[derive(Clone, Copy)]
pub struct View<'a, A = Either> {
    pub(super) game: &'a Game,
    player: usize,
    access: PhantomData<A>,
}

/// The four nearest leprechauns as one player sees them, each in a lane, nearest first.
#[derive(Clone, Copy, Default)]
pub(crate) struct Targets {
    /// The leprechauns' offsets from the player. This field and the next two are 0 where there is no
    /// leprechaun.
    pub rows: i16x8,
    pub cols: i16x8,
    pub steps: i16x8,
    /// The distance of each leprechaun's nearest rival. Without a rival, it is more than any map is
    /// wide.
    pub rival_steps: i16x8,
}

macro_rules! read {
    ($view:ident, $position:ident => $body:expr) => {
        with_position!(A, $view.game, $position => $body)
    };
}

impl<'a> View<'a> {
    /// The same view, for code that is compiled for one storage.
    #[inline(always)]
    pub(crate) fn by_storage(self) -> StoredView<'a> {
        match self.game.is_flat {
            true => StoredView::Flat(View::new(self.game, self.player)),
            false => StoredView::Wide(View::new(self.game, self.player)),
        }
    }
}

/// Evaluates an expression that is compiled once for each storage, with the view as one of that storage.
macro_rules! by_storage {
    ($view:ident => $body:expr) => {
        match $view.by_storage() {
            $crate::games::cell::StoredView::Flat($view) => $body,
            $crate::games::cell::StoredView::Wide($view) => $body,
        }
    };
}

pub(crate) use by_storage;

pub(crate) enum StoredView<'a> {
    Flat(View<'a, Flat>),
    Wide(View<'a, Wide>),
}

impl<'a, A: Access> View<'a, A> {
    #[inline(always)]
    pub(super) fn new(game: &'a Game, player: usize) -> Self {
        Self { game, player, access: PhantomData }
    }

    /// The same view, for code that is compiled once.
    #[inline(always)]
    pub(crate) fn general(self) -> View<'a> {
        View::new(self.game, self.player)
    }

    #[inline(always)]
    pub fn player(self) -> usize {
        self.player
    }

    #[inline(always)]
    pub fn players(self) -> usize {
        read!(self, position => position.pieces.player_count())
    }

    #[inline(always)]
    pub fn map(self) -> &'a Map {
        &self.game.map
    }

    #[inline(always)]
    pub fn settings(self) -> Settings {
        read!(self, position => position.settings)
    }

    pub fn extent(self) -> Extent {
        self.game.extent()
    }

    #[inline(always)]
    pub fn phase(self) -> Phase {
        read!(self, position => position.phase)
    }

    #[inline(always)]
    pub fn turn(self) -> u32 {
        read!(self, position => position.turn)
    }

    #[inline(always)]
    pub fn turns_left(self) -> u32 {
        self.settings().max_turns() - self.turn()
    }

    #[inline(always)]
    pub(crate) fn profile(self, player: usize) -> Profile {
        read!(self, position => position.pieces.profile(player).convert())
    }

    /// Where the player stands, or last stood.
    #[inline(always)]
    pub fn cell(self) -> Cell {
        self.profile(self.player).place
    }

    #[inline(always)]
    pub fn sack(self) -> Sack {
        read!(self, position => position.pieces.player(self.player).sack.get())
    }

    /// The marbles in the sack, of all colours together.
    #[inline(always)]
    pub(crate) fn marbles(self) -> i64 {
        read!(self, position => position.pieces.player(self.player).sack.total())
    }

    #[inline(always)]
    pub(crate) fn packed_sack(self) -> PackedSack {
        read!(self, position => position.pieces.player(self.player).sack.packed())
    }

    /// The sack as a whole vector, and then its total, each up to `i32::MAX`. The last number means nothing.
    #[inline(always)]
    pub(crate) fn sack_lanes(self) -> [i32; 8] {
        read!(self, position => position.pieces.player(self.player).sack.counts())
    }

    #[inline(always)]
    pub fn position(self, player: usize) -> Option<Cell> {
        let profile = self.profile(player);
        profile.is_playing().then_some(profile.place)
    }

    #[inline(always)]
    pub fn status(self, player: usize) -> Status {
        self.profile(player).status
    }

    #[inline(always)]
    fn profiles(self) -> impl Iterator<Item = Profile> {
        (0..self.players()).map(move |seat| self.profile(seat))
    }

    /// Whether some players stand together on the cell of a leprechaun that they have just collided on.
    pub(crate) fn shows_collision(self) -> bool {
        let is_alone = |seat| read!(self, position => position.pieces.is_alone(seat));
        let mut visitors =
            self.profiles().enumerate().filter(|(_, player)| player.sent_to != NOWHERE);
        visitors.any(|(seat, player)| player.is_playing() && !is_alone(seat))
    }

    /// Where the leprechauns that have appeared since the last moves stand, and `NOWHERE` among them.
    #[inline(always)]
    pub(crate) fn new_leprechauns(self) -> impl Iterator<Item = Cell> {
        // One who is stuck leaves in the turn after its last move.
        let has_just_moved = move |player: &Profile| {
            player.is_playing()
                || player.exit_turn == self.turn() + u32::from(player.status == Status::Stuck)
        };
        let movers = self.profiles().take_while(move |_| self.phase() != Phase::Trade);
        movers.filter(has_just_moved).map(|player| player.sent_to)
    }

    /// Where the other players that are still in the game stand.
    #[inline(always)]
    pub fn rivals(self) -> impl Iterator<Item = Cell> + Clone + 'a {
        let seats = (0..self.players()).filter(move |&seat| seat != self.player);
        seats.filter_map(move |seat| self.position(seat))
    }

    /// Where a player stands, or `NOWHERE` once it is out.
    #[inline(always)]
    pub(crate) fn cell_or_nowhere(self, player: usize) -> Cell {
        read!(self, position => position.pieces.standing().get(player).cell())
    }

    /// 1 while the player is in the game, and 0 afterwards.
    #[inline(always)]
    fn own_count(self) -> u32 {
        self.profile(self.player).is_playing().into()
    }

    #[inline(always)]
    pub(crate) fn rival_count(self) -> u32 {
        read!(self, position => position.pieces.playing().len()) - self.own_count()
    }

    /// Whether a rival stands on the player's cell.
    #[inline(always)]
    pub(crate) fn is_crowded(self) -> bool {
        read!(self, position => {
            let pieces = &position.pieces;
            pieces.standing().count_at(pieces.profile(self.player).place) > self.own_count()
        })
    }

    /// The steps from a cell to the nearest leprechaun. Without one, more than any map is wide.
    #[inline(always)]
    pub(crate) fn steps_to_leprechaun(self, from: Cell, except: Cell) -> u32 {
        read!(self, position => {
            position.pieces.leprechauns().least_distance(Place::of(from), Place::of(except))
        })
    }

    /// The steps from the nearest rival to a cell. Without a rival, more than any map is wide.
    #[inline(always)]
    pub(crate) fn rival_steps_to(self, cell: Cell) -> u32 {
        if self.is_crowded() {
            return self.rivals().map(|rival| rival.distance(cell)).min().unwrap_or(u32::MAX);
        }
        read!(self, position => {
            let pieces = &position.pieces;
            pieces.standing().least_distance(Place::of(cell), pieces.profile(self.player).place)
        })
    }

    /// The colours round the player.
    #[inline(always)]
    pub(crate) fn surroundings(self) -> Surroundings {
        read!(self, position => self.map().surroundings(position.pieces.profile(self.player).place))
    }

    /// The nearest leprechaun but `except`, and the straight route there. Of equals, the first counts.
    #[inline(always)]
    pub(crate) fn nearest_leprechaun(self, except: Cell) -> Option<(Cell, Route)> {
        read!(self, position => {
            let here = position.pieces.profile(self.player).place;
            let there = position.pieces.leprechauns().nearest(here, Place::of(except))?;
            Some((there.cell(), self.map().route(here, there)))
        })
    }

    /// The indices of the eight nearest leprechauns that will stay, and how many there are. One that
    /// somebody stands on is about to leave.
    #[inline(always)]
    pub(crate) fn nearest_leprechauns(self) -> ([u32; 8], usize) {
        read!(self, position => {
            let pieces = &position.pieces;
            let (here, mut taken) = (pieces.profile(self.player).place, ArrayVec::<_, MOST_PLAYERS>::new());
            if position.phase == Phase::Trade {
                let places = pieces.playing().map(|seat| pieces.profile(seat).place);
                taken.extend(places.filter(|&place| pieces.has_leprechaun(self.map(), place)));
            }
            pieces.leprechauns().eight_nearest(
                here,
                #[inline(always)]
                |lanes, _| {
                    let are_taken = |all, &place| all | lanes.are_at(place);
                    i32x8::from_i16x8(taken.iter().fold(lanes.are_at(here), are_taken))
                },
            )
        })
    }

    /// The seats of the eight nearest rivals, and how many there are.
    #[inline(always)]
    pub(crate) fn nearest_rivals(self) -> ([u32; 8], usize) {
        read!(self, position => {
            let (pieces, own) = (&position.pieces, i32x8::splat(self.player as i32));
            pieces.standing().eight_nearest(
                pieces.profile(self.player).place,
                #[inline(always)]
                |_, seats| seats.simd_eq(own),
            )
        })
    }

    /// The nearest leprechauns that the player does not stand on.
    #[inline(always)]
    pub(crate) fn targets(self) -> Targets {
        read!(self, position => {
            let pieces = &position.pieces;
            let here = pieces.profile(self.player).place;
            let (places, steps) = pieces.leprechauns().four_nearest(here, here);
            let mut rival_steps = i16x8::splat(OUT_OF_REACH);
            for other in 1..pieces.player_count() {
                let seat = other - usize::from(other <= self.player);
                rival_steps = rival_steps.min(places.distances(pieces.standing().get(seat)));
            }
            let (rows, cols) = places.offsets(here);
            let is_there = steps.simd_lt(i16x8::splat(OUT_OF_REACH));
            Targets { rows: rows & is_there, cols: cols & is_there, steps: steps & is_there, rival_steps }
        })
    }

    /// Calls `visit` with the lane of each target, and the straight route there.
    #[inline(always)]
    pub(crate) fn routes_to(self, targets: &Targets, mut visit: impl FnMut(usize, Route)) {
        read!(self, position => {
            let routes = self.map().routes_from(position.pieces.profile(self.player).place);
            let offset = |lane| Cell::new(targets.rows.as_array()[lane], targets.cols.as_array()[lane]);
            if routes.have_sums() {
                // The usual case is compiled without a branch.
                visit(0, routes.by(offset(0)));
                visit(1, routes.by(offset(1)));
                visit(2, routes.by(offset(2)));
                visit(3, routes.by(offset(3)));
            } else {
                for lane in 0..4 {
                    visit(lane, routes.by(offset(lane)));
                }
            }
        })
    }

    #[inline(always)]
    pub(crate) fn leprechaun(self, place: usize) -> Cell {
        read!(self, position => position.pieces.leprechauns().get(place).cell())
    }

    #[inline(always)]
    pub fn leprechauns(self) -> impl ExactSizeIterator<Item = Cell> + Clone + 'a {
        let count = read!(self, position => position.pieces.leprechaun_count());
        (0..count).map(move |place| self.leprechaun(place))
    }

    /// Whether a leprechaun stands on any cell, which need not be on the board.
    #[inline(always)]
    pub(crate) fn has_leprechaun(self, cell: Cell) -> bool {
        let is_on_board = self.map().color(cell).is_some();
        is_on_board
            && read!(self, position => position.pieces.has_leprechaun(self.map(), Place::of(cell)))
    }

    /// The player's legal moves. There are none outside the move phase, or once the player is out.
    #[inline(always)]
    pub fn legal_moves(self) -> Moves {
        let legal = read!(self, position => position.pieces.player(self.player).legal);
        if self.phase() == Phase::Move { legal } else { Moves::default() }
    }

    #[inline(always)]
    pub(crate) fn has_offer(self) -> bool {
        self.phase() == Phase::Trade
            && read!(self, position => position.pieces.traders.contains(self.player))
    }

    /// The rates of this player's own offer. Each call computes them again, so keep the result.
    #[inline(always)]
    pub fn rates(self) -> Option<Rates> {
        self.has_offer().then(|| self.game.rates_for(self.player))
    }
}
