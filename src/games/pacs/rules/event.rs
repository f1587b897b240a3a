use serde::{Deserialize, Serialize};

use crate::games::pacs::{Element, PlayerId, Settings, Spot, Team};

/// Something that a step brought about. Points are scored through events alone.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Event {
    Born {
        element: Element,
        position: Spot,
    },
    GhostBorn {
        player: PlayerId,
        position: Spot,
    },
    Picked {
        player: PlayerId,
        element: Element,
        position: Spot,
    },
    Delivered {
        player: PlayerId,
        apples: u32,
    },
    MineLaid {
        player: PlayerId,
        position: Spot,
    },
    /// Without a killer, it was a mine.
    Killed {
        player: PlayerId,
        killer: Option<PlayerId>,
        position: Spot,
    },
    Scattered {
        position: Spot,
    },
    Lost {
        apples: u32,
    },
}

impl Event {
    pub fn points(self, settings: &Settings) -> Option<(Team, i64)> {
        match self {
            Self::Picked { player, element: Element::Bonus, .. } => {
                Some((player.team(), settings.bonus_points))
            }
            Self::Delivered { player, apples } => {
                Some((player.team(), settings.apple_points * i64::from(apples)))
            }
            Self::Killed { player, .. } => Some((player.team().other(), settings.kill_points)),
            _ => None,
        }
    }
}
