//! Thousands of bots hold one policy. A snapshot stores it once, and they share it again on loading.

use std::cell::RefCell;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::Policy;
use crate::Result;

thread_local! {
    /// The policies of the snapshot that is being saved or loaded, in order of first appearance.
    static SEEN: RefCell<Vec<Arc<Policy>>> = RefCell::default();
}

pub fn with_sharing<T>(save_or_load: impl FnOnce() -> T) -> T {
    let result = save_or_load();
    SEEN.take();
    result
}

#[derive(Clone, Debug)]
pub struct Shared(pub Arc<Policy>);

impl Shared {
    /// The policy in a file or else the shipped one, as `adapt` takes it for its game.
    pub fn open<T>(
        file: Option<&Path>,
        shipped: &[u8],
        adapt: impl FnOnce(Self) -> Result<T>,
    ) -> Result<T> {
        match file {
            Some(path) => {
                adapt(Self(Arc::new(Policy::load(path)?))).map_err(|error| error.at(path.display()))
            }
            None => adapt(Self(Arc::new(Policy::parse(shipped.into())?))),
        }
    }
}

#[derive(Serialize, Deserialize)]
enum Stored {
    First(Vec<u8>),
    Again(usize),
}

impl Serialize for Shared {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let stored = SEEN.with_borrow_mut(|seen| {
            seen.iter()
                .position(|policy| Arc::ptr_eq(policy, &self.0))
                .map(Stored::Again)
                .unwrap_or_else(|| {
                    seen.push(Arc::clone(&self.0));
                    Stored::First(self.0.bytes.clone())
                })
        });
        stored.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Shared {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let stored = Stored::deserialize(deserializer)?;
        SEEN.with_borrow_mut(|seen| match stored {
            Stored::Again(index) => {
                seen.get(index).cloned().ok_or_else(|| de::Error::custom("no such policy"))
            }
            Stored::First(bytes) => Policy::parse(bytes)
                .map(Arc::new)
                .inspect(|policy| seen.push(Arc::clone(policy)))
                .map_err(de::Error::custom),
        })
        .map(Self)
    }
}
