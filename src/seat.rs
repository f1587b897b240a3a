use std::sync::Arc;

/// Who decides for a player or a team.
pub enum Seat<B, G: ?Sized> {
    /// Whoever steps the environment.
    Learner,
    Bot(B),
    /// An agent from outside the crate, such as a Python object.
    Guest(Arc<G>),
}

impl<B, G: ?Sized> Seat<B, G> {
    pub(crate) fn bot(&self) -> Option<&B> {
        match self {
            Self::Bot(bot) => Some(bot),
            _ => None,
        }
    }

    pub(crate) fn is_guest(&self) -> bool {
        matches!(self, Self::Guest(_))
    }
}

impl<B: Clone, G: ?Sized> Clone for Seat<B, G> {
    fn clone(&self) -> Self {
        match self {
            Self::Learner => Self::Learner,
            Self::Bot(bot) => Self::Bot(bot.clone()),
            Self::Guest(guest) => Self::Guest(Arc::clone(guest)),
        }
    }
}
