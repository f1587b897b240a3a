//! Thousands of bots may hold one large value. A snapshot stores it once, and they share it again on
//! loading.

use std::any::Any;
use std::cell::RefCell;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

thread_local! {
    /// The values of the snapshot that is being saved or loaded, in order of first appearance.
    static SEEN: RefCell<Vec<Arc<dyn Any + Send + Sync>>> = RefCell::default();
}

pub fn with_sharing<T>(save_or_load: impl FnOnce() -> T) -> T {
    let result = save_or_load();
    SEEN.take();
    result
}

#[derive(Debug)]
pub struct Shared<T>(pub Arc<T>);

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

#[derive(Serialize, Deserialize)]
enum Stored<T> {
    First(T),
    Again(usize),
}

impl<T: Serialize + Any + Send + Sync> Serialize for Shared<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let stored = SEEN.with_borrow_mut(|seen| {
            let is_this =
                |other: &Arc<_>| std::ptr::addr_eq(Arc::as_ptr(other), Arc::as_ptr(&self.0));
            seen.iter().position(is_this).map(Stored::Again).unwrap_or_else(|| {
                seen.push(self.0.clone());
                Stored::First(&*self.0)
            })
        });
        stored.serialize(serializer)
    }
}

impl<'de, T: Deserialize<'de> + Any + Send + Sync> Deserialize<'de> for Shared<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let stored = Stored::<T>::deserialize(deserializer)?;
        let value = SEEN.with_borrow_mut(|seen| match stored {
            Stored::Again(index) => seen.get(index)?.clone().downcast().ok(),
            Stored::First(value) => Some(Arc::new(value)).inspect(|value| seen.push(value.clone())),
        });
        value.map(Self).ok_or_else(|| de::Error::custom("no such shared value"))
    }
}
