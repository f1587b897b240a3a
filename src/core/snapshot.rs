//! The versioned bytes behind copies and pickles.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::core::error::{Result, ensure, invalid};

use crate::core::sharing::with_sharing;

const MAGIC: &[u8] = b"LEPR";
const VERSION: u8 = 3;

pub(crate) fn save(value: &impl Serialize) -> Result<Vec<u8>> {
    write(value, VERSION)
}

/// Serialises a value for comparison only. The header stays the same from release to release.
pub(crate) fn key(value: &impl Serialize) -> Result<Vec<u8>> {
    write(value, 2)
}

fn write(value: &impl Serialize, version: u8) -> Result<Vec<u8>> {
    with_sharing(|| postcard::to_extend(value, [MAGIC, &[version]].concat()))
        .map_err(|error| invalid!("cannot save: {error}"))
}

pub(crate) fn load<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let Some([version, body @ ..]) = bytes.strip_prefix(MAGIC) else {
        return Err(invalid!("these bytes are not a saved leprechaun object"));
    };
    ensure!(
        *version == VERSION,
        "saved in format {version}, but this release reads format {VERSION}: use the release that saved it"
    );
    match with_sharing(|| postcard::take_from_bytes(body)) {
        Ok((value, [])) => Ok(value),
        _ => Err(invalid!("the saved object is damaged or cut short")),
    }
}
