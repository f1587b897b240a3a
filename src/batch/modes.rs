//! The settings that every game's environment has.

use crate::error::named;

named! {
    ObsMode "obs" {
        /// Planes of the whole board, and features.
        Board "board",
        /// Planes centred on the agent, and features.
        Window "window",
        /// Features alone.
        Vector "vector",
    }
}
