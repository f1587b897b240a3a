//! The plans that set `tactician`'s variants apart.

use serde::{Deserialize, Serialize};

use super::tactician::Tactician;
use crate::games::pacs::Role;

pub type Raider = Tactician;
pub type Guardian = Tactician;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Doctrine {
    #[default]
    Balanced,
    /// Its hunter waits where the other ghosts are born, its ghosts sweep the maze, and its eater,
    /// with no escort, travels light.
    Raider,
    /// Its ghosts and its hunter hold its own half, where its eater gathers full loads.
    Guardian,
}

/// Where a killer with nobody to chase waits.
#[derive(Clone, Copy)]
pub enum Post {
    Anywhere,
    OwnHome,
    OtherHome,
    OwnEater,
}

impl Doctrine {
    pub fn of(strategy: &str) -> Self {
        match strategy {
            "raider" => Self::Raider,
            "guardian" => Self::Guardian,
            _ => Self::Balanced,
        }
    }

    pub fn post(self, role: Role) -> Post {
        match (self, role) {
            (Self::Balanced, Role::Ghost) | (Self::Raider, Role::Hunter) => Post::OtherHome,
            (Self::Balanced, _) => Post::OwnEater,
            (Self::Raider, _) => Post::Anywhere,
            (Self::Guardian, _) => Post::OwnHome,
        }
    }

    /// The turns that one more apple may add to the way home.
    pub fn patience(self) -> f32 {
        match self {
            Self::Balanced => 2.0,
            Self::Raider => 1.0,
            Self::Guardian => 4.0,
        }
    }
}
