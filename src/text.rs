//! Reading text files however they were saved.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::error::{Error, Result, ensure, invalid};

const BOARD_FILE_LIMIT: usize = 4 << 20;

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

/// UTF-8 or UTF-16. Other bytes become U+FFFD: harmless in a title, an error anywhere else.
pub fn decode(bytes: &[u8]) -> String {
    let utf16 = |unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> =
            bytes.chunks(2).map(|pair| pair.try_into().map_or(0xfffd, unit)).collect();
        String::from_utf16_lossy(&units)
    };
    match bytes {
        [0xff, 0xfe, ..] | [1..=255, 0, ..] => utf16(u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, 1..=255, ..] => utf16(u16::from_be_bytes),
        _ => String::from_utf8_lossy(bytes).into_owned(),
    }
}

/// The lines of a map or maze file, numbered from 1, whatever ends them.
pub(crate) fn board_lines(text: &str) -> Result<impl Iterator<Item = (usize, &str)>> {
    check_size(text.len(), BOARD_FILE_LIMIT)?;
    let text = text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}');
    Ok((1..).zip(text.split('\n').flat_map(|line| line.trim_end_matches('\r').split('\r'))))
}

/// Finds the text of a board that ships with the crate, or else reads the file of that name.
pub(crate) fn load_board<B>(
    kind: &str,
    source: &Path,
    shipped: &[(&str, &str)],
    parse: impl Fn(&str, String) -> Result<B>,
) -> Result<B> {
    if let Some((name, text)) = shipped.iter().find(|(name, _)| source.as_os_str() == *name) {
        return parse(text, (*name).into());
    }
    if source.components().count() <= 1 && source.extension().is_none() && !source.exists() {
        let names: Vec<_> = shipped.iter().map(|(name, _)| *name).collect();
        return Err(invalid!(
            "{source:?} is neither a file nor a shipped {kind} ({})",
            names.join(", ")
        ));
    }
    let name = source.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    parse(&read(source, BOARD_FILE_LIMIT)?, name).map_err(|error| error.at(source.display()))
}

/// Pairs each name with the text of `maps/<folder>/<name>.txt`.
macro_rules! shipped {
    ($folder:literal: $($name:literal),+ $(,)?) => {
        &[$(($name, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/maps/", $folder, "/", $name, ".txt")))),+]
    };
}

pub(crate) use shipped;

/// Quotes a user's text for a message: short, and with control characters escaped.
pub(crate) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(24) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}
