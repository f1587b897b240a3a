//! Reading text files however they were saved.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::core::error::{Error, Result, ensure};

/// Reads a file, but never much more than `limit` bytes of it.
pub(crate) fn read_bytes(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(limit as u64 + 1).read_to_end(&mut bytes))
        .map_err(|source| Error::Io { path: path.into(), source })?;
    check_size(bytes.len(), limit).map_err(|error| error.at(path.display()))?;
    Ok(bytes)
}

pub(crate) fn read(path: &Path, limit: usize) -> Result<String> {
    Ok(decode(&read_bytes(path, limit)?))
}

pub(crate) fn check_size(bytes: usize, limit: usize) -> Result<()> {
    ensure!(bytes <= limit, "larger than the limit of {} MiB", limit >> 20);
    Ok(())
}

/// UTF-8, or what a byte-order mark names. Other bytes become U+FFFD: harmless in a title, an error
/// anywhere else.
pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

/// Quotes a user's text for a message: short, and with control characters escaped.
pub(crate) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(24) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}
