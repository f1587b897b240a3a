use serde::{Deserialize, Serialize};

use crate::core::error::{Error, Result, invalid};
use crate::core::named;
use crate::games::pacs::{Direction, Message, Spot, Team};

named! {
    Role "a role" { Eater "eater", Explorer "explorer", Hunter "hunter", Ghost "ghost" }
}

impl Role {
    pub const MOST_APPLES: u32 = 7;

    /// Moves in a go, for a player with this load.
    pub fn moves(self, load: u32) -> u8 {
        match self {
            Self::Eater => 4 - (load.min(Self::MOST_APPLES) / 2) as u8,
            Self::Explorer => 6,
            Self::Hunter | Self::Ghost => 5,
        }
    }

    pub fn sees_through_walls(self) -> bool {
        matches!(self, Self::Eater | Self::Explorer)
    }
}

/// A place in the game. The teams alternate: eaters, explorers, hunters, then the ghosts' slots.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct PlayerId(pub(crate) u8);

impl PlayerId {
    /// Stands on an empty cell. No game has so many players.
    pub(crate) const NOBODY: Self = Self(u8::MAX);

    /// The player with this role. For the role of ghost, it is the team's first.
    pub fn of(team: Team, role: Role) -> Self {
        Self(2 * role as u8 + team as u8)
    }

    pub(crate) fn ghost(team: Team, slot: usize) -> Self {
        Self(Self::of(team, Role::Ghost).0 + 2 * slot as u8)
    }

    pub(crate) fn all(count: usize) -> impl Iterator<Item = Self> + Clone {
        (0..count as u8).map(Self)
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0.into()
    }

    #[inline(always)]
    pub fn team(self) -> Team {
        if self.0 & 1 == 0 { Team::White } else { Team::Black }
    }

    #[inline(always)]
    pub fn role(self) -> Role {
        Role::ALL[(self.index() / 2).min(3)]
    }

    /// Hunters kill the other team's ghosts, and ghosts its eater and explorer.
    #[inline(always)]
    pub fn kills(self, victim: Self) -> bool {
        self.kinds_of_victims() & victim.kind() != 0
    }

    /// Whether the other player is in this one's way, being neither a victim nor `NOBODY`.
    #[inline(always)]
    pub(crate) fn is_blocked_by(self, other: Self) -> bool {
        !self.kinds_of_victims() & other.kind() != 0
    }

    /// One bit for each role of each team. The tables spare branches that nothing could predict.
    #[inline(always)]
    fn kind(self) -> u8 {
        static KINDS: [u8; 256] = {
            let (mut kinds, mut id) = ([0; 256], 0);
            while id < PlayerId::NOBODY.0 as usize {
                kinds[id] = 1 << if id < 8 { id } else { 6 | id & 1 };
                id += 1;
            }
            kinds
        };
        KINDS[self.index()]
    }

    #[inline(always)]
    fn kinds_of_victims(self) -> u8 {
        const VICTIMS: [u8; 8] = [0, 0, 0, 0, 0b1000_0000, 0b0100_0000, 0b0000_1010, 0b0000_0101];
        VICTIMS[self.kind().trailing_zeros() as usize % 8]
    }

    /// The players that this one kills, among the first `count`.
    #[inline(always)]
    pub(crate) fn victims(self, count: usize) -> impl Iterator<Item = Self> + Clone {
        let pairs = match self.role() {
            Role::Hunter => Role::Ghost as u8..count as u8 / 2,
            Role::Ghost => 0..Role::Hunter as u8,
            _ => 0..0,
        };
        pairs.map(move |pair| Self(2 * pair + self.team().other() as u8))
    }

    /// Finds a name such as `white_eater` among the first `count` players.
    pub fn parse(name: &str, count: usize) -> Result<Self, Error> {
        let read = || {
            let mut parts = name.split('_');
            let first = Self::of(parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
            let slot: u8 = parts.next().map_or(Some(0), |slot| slot.parse().ok())?;
            Some(Self(first.0.checked_add(slot.checked_mul(2)?)?))
        };
        read().filter(|id| id.index() < count && id.to_string() == name).ok_or_else(|| {
            let (name, last) = (crate::core::text::excerpt(name), Self(count as u8 - 1));
            invalid!("no player is called {name}: names go from white_eater, white_explorer, white_hunter and white_ghost_0 to {last}")
        })
    }
}

impl TryFrom<String> for PlayerId {
    type Error = Error;

    fn try_from(name: String) -> Result<Self> {
        Self::parse(&name, u8::MAX.into())
    }
}

impl From<PlayerId> for String {
    fn from(id: PlayerId) -> Self {
        id.to_string()
    }
}

impl std::fmt::Display for PlayerId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}_{}", self.team(), self.role())?;
        if self.role() == Role::Ghost { write!(f, "_{}", self.index() / 2 - 3) } else { Ok(()) }
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Player {
    /// False for an empty ghost slot.
    pub present: bool,
    pub spot: Spot,
    /// An eater's apples or an explorer's bonuses.
    pub load: u32,
    pub message: Option<Message>,
    /// As `Decision::symbols`, for its message. It is only for spectators.
    #[serde(skip)]
    pub symbols: u8,
    /// The player's last move since it appeared where it is.
    pub heading: Option<Direction>,
    /// The player has yet to act for the first time.
    pub newborn: bool,
    /// The player's go of this turn is still to come.
    pub waiting: bool,
}
