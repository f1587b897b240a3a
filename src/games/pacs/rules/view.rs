use std::sync::Arc;

use super::game::{Go, State};
use super::players::Player;
use super::sight::Sight;
use super::window::Window;
use crate::Extent;
use crate::core::error::{Result, ensure};
use crate::core::snapshot;
use crate::games::pacs::{
    Actions, Direction, Directions, Element, Hearing, Maze, Message, PlayerId, Role, Settings,
    Spot, Team,
};

/// What one player may know: what is public, its own state, and what is in its sight.
#[derive(Clone, Copy)]
pub struct View<'a> {
    maze: &'a Arc<Maze>,
    settings: &'a Settings,
    state: &'a State,
    id: PlayerId,
}

impl<'a> View<'a> {
    pub(crate) fn new(
        maze: &'a Arc<Maze>,
        settings: &'a Settings,
        state: &'a State,
        id: PlayerId,
    ) -> Self {
        Self { maze, settings, state, id }
    }

    #[inline(always)]
    fn own(self) -> &'a Player {
        &self.state.players[self.id.index()]
    }

    #[inline(always)]
    fn go(self) -> Option<&'a Go> {
        self.state.go.as_ref().filter(|go| go.player == self.id)
    }

    pub fn id(self) -> PlayerId {
        self.id
    }

    pub fn maze(self) -> &'a Arc<Maze> {
        self.maze
    }

    pub fn settings(self) -> &'a Settings {
        self.settings
    }

    pub fn extent(self) -> Extent {
        Extent {
            height: self.maze.height(),
            width: self.maze.width(),
            players: self.state.players.len(),
            pieces: 0,
        }
    }

    pub fn turn(self) -> u32 {
        self.state.turn
    }

    pub fn turns_left(self) -> u32 {
        self.settings.max_turns as u32 - self.state.turn
    }

    pub fn score(self, team: Team) -> i64 {
        self.state.score[team as usize]
    }

    pub fn ghosts(self, team: Team) -> u8 {
        self.state.ghosts[team as usize]
    }

    /// How many of this element lie on the board, in sight or not.
    pub fn count(self, element: Element) -> u32 {
        self.state.elements[element as usize].count
    }

    /// False for an empty ghost slot, which sees nothing.
    pub fn is_present(self) -> bool {
        self.own().present
    }

    #[inline(always)]
    pub fn spot(self) -> Spot {
        self.own().spot
    }

    pub fn load(self) -> u32 {
        self.own().load
    }

    /// Its last move, unless it has since been killed.
    pub fn heading(self) -> Option<Direction> {
        self.own().heading
    }

    /// It has not acted yet: whoever plays it should start with an empty memory.
    pub fn is_newborn(self) -> bool {
        self.own().newborn
    }

    /// The moves left in the player's go, or 0 unless it has the go.
    #[inline(always)]
    pub fn moves_left(self) -> u8 {
        self.go().map_or(0, |go| go.moves_left)
    }

    #[inline(always)]
    pub fn legal_actions(self) -> Actions {
        self.go().map(|go| go.legal).unwrap_or_default()
    }

    /// The cells that players in sight block for this one. Any number of players may share a home.
    #[inline(always)]
    pub(crate) fn blocked(self) -> impl Iterator<Item = Spot> {
        let blocks = move |&(other, spot): &(PlayerId, Spot)| {
            self.id.is_blocked_by(other) && self.maze().home(spot).is_none()
        };
        self.players().filter(blocks).map(|(_, spot)| spot)
    }

    pub fn can_talk(self) -> bool {
        self.go().is_some_and(|go| !go.spoke)
    }

    #[inline(always)]
    pub fn message(self, sender: PlayerId) -> Option<Message> {
        let message = self.state.players[sender.index()].message?;
        let is_audible = self.settings.hearing == Hearing::All || sender.team() == self.id.team();
        is_audible.then_some(message)
    }

    /// Whether any message stands, even one that this player cannot hear. It only spares work.
    #[inline(always)]
    pub(crate) fn is_anybody_speaking(self) -> bool {
        self.state.players.iter().fold(false, |any, player| any | player.message.is_some())
    }

    pub fn ids(self) -> impl Iterator<Item = PlayerId> + Clone + use<> {
        PlayerId::all(self.state.players.len())
    }

    #[inline(always)]
    pub(crate) fn sight(self) -> Sight {
        if self.is_present() {
            self.sight_through(self.spot(), self.radius())
        } else {
            Sight::BLIND
        }
    }

    /// How far it sees through walls.
    #[inline(always)]
    pub(crate) fn radius(self) -> i32 {
        if self.id.role().sees_through_walls() { self.settings.radius as i32 } else { 0 }
    }

    /// The cells in sight from any spot, which the maze alone decides.
    #[inline(always)]
    pub(crate) fn sight_through(self, spot: Spot, radius: i32) -> Sight {
        Sight::new(self.maze, spot, radius)
    }

    #[inline(always)]
    pub(crate) fn window(self) -> Window<'a> {
        Window::new(self.maze, self.state, self.id, self.sight())
    }

    #[inline(always)]
    pub fn sees(self, spot: Spot) -> bool {
        self.sight().covers(spot)
    }

    /// The other players in sight.
    #[inline(always)]
    pub fn players(self) -> impl Iterator<Item = (PlayerId, Spot)> + Clone + 'a {
        self.in_sight(self.ids().filter(move |&id| id != self.id))
    }

    /// Each player, whether it is one of `players`, and a spot that counts only if it is.
    #[inline(always)]
    pub(crate) fn everybody(self) -> impl Iterator<Item = (PlayerId, bool, Spot)> {
        let sight = self.sight();
        self.ids().zip(&self.state.players).map(move |(id, player)| {
            (id, player.present & sight.covers(player.spot) & (id != self.id), player.spot)
        })
    }

    /// Those in sight that it can kill.
    #[inline(always)]
    pub(crate) fn prey(self) -> impl Iterator<Item = (PlayerId, Spot)> {
        self.in_sight(self.id.victims(self.state.players.len()))
    }

    #[inline(always)]
    fn in_sight(
        self,
        ids: impl Iterator<Item = PlayerId> + Clone,
    ) -> impl Iterator<Item = (PlayerId, Spot)> + Clone {
        let sight = self.sight();
        ids.filter_map(move |id| {
            let player = &self.state.players[id.index()];
            (player.present & sight.covers(player.spot)).then_some((id, player.spot))
        })
    }

    /// Calls `visit` with each one in sight. Only an explorer sees a mine, and only under its feet.
    #[inline(always)]
    pub fn elements(self, element: Element, mut visit: impl FnMut(Spot)) {
        let layer = &self.state.elements[element as usize];
        if element != Element::Mine {
            self.sight().scan(&layer.rows, visit);
        } else if self.finds(element, self.spot()) == Some(true) {
            visit(self.spot());
        }
    }

    /// Whether an element lies on a cell of the maze, if the player can tell.
    #[inline(always)]
    pub fn finds(self, element: Element, spot: Spot) -> Option<bool> {
        let can_tell = if element == Element::Mine {
            self.id.role() == Role::Explorer && spot == self.spot()
        } else {
            self.sees(spot)
        };
        (can_tell && self.maze.contains(spot))
            .then(|| self.state.elements[element as usize].contains(spot))
    }

    /// An owned copy of the view, from which all that the view hides has been removed.
    pub fn snapshot(self) -> Snapshot {
        let mut state = State { go: self.go().copied(), ..self.state.clone() };
        for (id, player) in self.ids().zip(&mut state.players) {
            let seen = player.present && self.sees(player.spot);
            let spot = if seen { player.spot } else { Spot::default() };
            *player = if id == self.id {
                Player { waiting: false, ..*player }
            } else {
                Player { present: seen, spot, message: self.message(id), ..Player::default() }
            };
        }
        for (element, layer) in Element::ALL.into_iter().zip(&mut state.elements) {
            layer.rows.fill(0);
            self.elements(element, |spot| layer.rows[usize::from(spot.row)] |= 1 << spot.col);
        }
        Snapshot { maze: Arc::clone(self.maze), settings: *self.settings, state, id: self.id }
    }
}

/// A view that owns its data, and so outlives the position.
pub struct Snapshot {
    maze: Arc<Maze>,
    settings: Settings,
    state: State,
    id: PlayerId,
}

impl Snapshot {
    pub fn view(&self) -> View<'_> {
        View::new(&self.maze, &self.settings, &self.state, self.id)
    }

    /// Serialises everything except the maze.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let Actions { moves, can_mine } = self.view().legal_actions();
        snapshot::save(&(self.settings, &self.state, self.id, moves.0, can_mine))
    }

    pub fn from_bytes(maze: Arc<Maze>, bytes: &[u8]) -> Result<Self> {
        let (settings, mut state, id, moves, can_mine) =
            snapshot::load::<(Settings, State, PlayerId, u8, bool)>(bytes)?;
        settings.check()?;
        state.check_shape(&maze, &settings)?;
        ensure!(
            id.index() < state.players.len() && state.go.is_none_or(|go| go.moves_left <= 6),
            "the saved view breaks the rules"
        );
        let moves = Directions(moves) & maze.exits(id.team(), state.players[id.index()].spot);
        state.go = state.go.map(|go| Go { legal: Actions { moves, can_mine }, ..go });
        Ok(Self { maze, settings, state, id })
    }
}
