//! The habits that set `tactician`'s variants apart.

use serde::{Deserialize, Serialize};

use super::tactician::Tactician;
use crate::games::pacs::Role;

pub type Raider = Tactician;
pub type Guardian = Tactician;
pub type Revised = Tactician;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Doctrine {
    #[default]
    Balanced,
    Raider,
    Guardian,
    Revised,
}

/// Where a player with nothing to go for waits.
#[derive(Clone, Copy)]
pub enum Post {
    Nearby,
    Anywhere,
    OwnHome,
    OtherHome,
    OwnEater,
}

/// The constants of one kind of tactician. Distances and costs are counted in steps. Lists are by role.
pub struct Habits {
    pub posts: [Post; 4],
    /// Beyond this distance, a reported target will be gone before the player gets there.
    pub chase_range: [u32; 4],
    /// The turns that one more apple may add to the way home.
    pub patience: f32,
    pub most_apples: u32,
    /// The most mines on the board. With more, team-mates lose track of them.
    pub most_mines: u32,
    /// The cost of plugging a team-mate's corridor.
    pub in_the_way: f32,
    /// How many steps the player would walk to avoid losing one point by its death.
    pub steps_per_point: [f32; 4],
    /// The most risk that the player accepts to end a go on its goal.
    pub prize: [f32; 4],
    /// What is left of a laden eater's caution after each turn in which it gets no nearer to home.
    /// With all of it, the eater can stand still for ever.
    pub caution_kept: f32,
}

/// The longest distance that a maze tells apart from no way at all.
const ANY_RANGE: u32 = 4094;

const BALANCED: Habits = Habits {
    posts: [Post::Nearby, Post::Anywhere, Post::OwnEater, Post::OtherHome],
    chase_range: [ANY_RANGE, ANY_RANGE, 12, 12],
    patience: 2.0,
    most_apples: Role::MOST_APPLES,
    most_mines: 10,
    in_the_way: 3.0,
    steps_per_point: [3.5; 4],
    prize: [f32::INFINITY; 4],
    caution_kept: 1.0,
};

/// Its hunter waits where the other ghosts are born, its ghosts sweep the maze, and its eater, with
/// no escort, travels light.
const RAIDER: Habits = Habits {
    posts: [Post::Nearby, Post::Anywhere, Post::OtherHome, Post::Anywhere],
    patience: 1.0,
    ..BALANCED
};

/// The guardian's ghosts and hunter hold its own half, where its eater gathers full loads.
const GUARDIAN: Habits = Habits {
    posts: [Post::Nearby, Post::Anywhere, Post::OwnHome, Post::OwnHome],
    patience: 4.0,
    ..BALANCED
};

/// An evolution strategy found these, in games on training mazes with varied numbers. Its hunter
/// chases from afar, its ghosts keep away from hunters, and its eater stays quick.
const REVISED: Habits = Habits {
    chase_range: [ANY_RANGE, 24, 40, 12],
    patience: 3.0,
    most_apples: 3,
    most_mines: u32::MAX,
    in_the_way: 1.75,
    steps_per_point: [3.5, 4.5, 0.0, 9.5],
    prize: [8.0, 9.0, f32::INFINITY, 23.0],
    caution_kept: 0.4,
    ..BALANCED
};

impl Doctrine {
    pub fn of(strategy: &str) -> Self {
        match strategy {
            "raider" => Self::Raider,
            "guardian" => Self::Guardian,
            "tactician-v1" => Self::Revised,
            _ => Self::Balanced,
        }
    }

    pub fn habits(self) -> &'static Habits {
        match self {
            Self::Balanced => &BALANCED,
            Self::Raider => &RAIDER,
            Self::Guardian => &GUARDIAN,
            Self::Revised => &REVISED,
        }
    }
}
