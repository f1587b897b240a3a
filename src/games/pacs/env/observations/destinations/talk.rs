//! The columns that talk by symbols adds to each row, and the rows among which a speaker chooses.

use std::array::from_fn;

use super::features::{BLOCK, NOWHERE, closeness, keep_least, nearness};
use super::{COLUMNS, Destination, MOST_MOVES, width};
use crate::batch::{Label, lane_flag as flag};
use crate::games::pacs::bots::{Kind, THINGS, Utterance, Walker};
use crate::games::pacs::{Packing, Pair, Spot, View};

/// For each symbol, as team-mates and as opponents use it.
const HEARD: [&str; 4] = ["nearness", "closeness", "in_line", "named"];
/// The turns for which a mention counts as news.
const RECENT_TURNS: u8 = 2;
/// The columns of a speaker's row that come before the flags of its thing and its symbol.
const SPEECH: [&str; 5] = ["speaks", "second_pair", "silence", "thing_fresh", "thing_nearness"];
const MOST_CHANNELS: usize = 2 * Packing::MOST_SYMBOLS as usize;

pub(super) const fn columns(symbols: usize) -> usize {
    if symbols == 0 { 0 } else { 2 * symbols * HEARD.len() + SPEECH.len() + THINGS + symbols }
}

pub(super) fn labels(symbols: usize) -> Vec<Label> {
    if symbols == 0 {
        return Vec::new();
    }
    let numbers: Vec<_> = (0..symbols).map(|symbol| symbol.to_string()).collect();
    let numbers: Vec<_> = numbers.iter().map(String::as_str).collect();
    let mut labels = Vec::new();
    for (speaker, symbol) in ["teammate", "opponent"]
        .into_iter()
        .flat_map(|speaker| numbers.iter().map(move |symbol| (speaker, symbol)))
    {
        labels.extend(Label::expand(&format!("{speaker}_{symbol}_"), &[("{}", &HEARD, 0.0, 2.0)]));
    }
    let speech = [
        ("{}", &SPEECH[..], 0.0, 2.0),
        ("thing_{}", &Kind::NAMES, 0.0, 1.0),
        ("thing_self", &[], 0.0, 1.0),
        ("symbol_{}", &numbers, 0.0, 1.0),
    ];
    labels.extend(Label::expand("", &speech));
    labels
}

/// Fills each destination's row from `COLUMNS` on.
#[inline(never)]
pub(crate) fn write_heard(view: View, walker: &Walker, listed: &[Destination], rows: &mut [f32]) {
    const SIDE: usize = 2 * MOST_MOVES + 1;
    let (symbols, here) = (walker.voice.symbols(), view.spot());
    let (width, channels) = (width(symbols), 2 * symbols);
    // For each cell within a go, a bit for each channel that has named it.
    let mut named = [[0u32; SIDE]; SIDE];
    let place = |to: u8, from: u8| (usize::from(to) + MOST_MOVES).wrapping_sub(from.into());
    let place = |spot: Spot| (place(spot.row, here.row), place(spot.col, here.col));
    for mention in &walker.heard {
        let (row, col) = place(mention.spot);
        if let Some(bits) = named.get_mut(row).and_then(|row| row.get_mut(col)) {
            *bits |= 1u32.wrapping_shl(mention.channel.into());
        }
    }
    let news = walker.heard.iter().rev().take_while(|mention| mention.age < RECENT_TURNS);
    let news = news.filter(|mention| view.maze().contains(mention.spot));
    for (block, rows) in listed.chunks(BLOCK).zip(rows.chunks_mut(BLOCK * width)) {
        let spots: [Spot; BLOCK] = from_fn(|at| block[at.min(block.len() - 1)].spot);
        let ways = view.maze().ways_from(view.id().team(), spots);
        let mut nearest = [[NOWHERE; BLOCK]; MOST_CHANNELS];
        let mut is_in_line = [[false; BLOCK]; MOST_CHANNELS];
        for mention in news.clone() {
            let channel = usize::from(mention.channel) % MOST_CHANNELS;
            keep_least(&mut nearest[channel], ways.distances(mention.spot));
            let line = view.sight_through(mention.spot, 0);
            (0..BLOCK).for_each(|at| is_in_line[channel][at] |= line.covers(spots[at]));
        }
        for (at, row) in rows.chunks_mut(width).enumerate().take(block.len()) {
            let (heard, speech) = row[COLUMNS..].split_at_mut(channels * HEARD.len());
            let (row, col) = place(spots[at]);
            for (channel, into) in heard.as_chunks_mut().0.iter_mut().enumerate() {
                let (steps, is_named) = (nearest[channel][at], named[row][col] >> channel & 1 == 1);
                *into = [
                    nearness(steps),
                    closeness(steps),
                    flag(is_in_line[channel][at]),
                    flag(is_named),
                ];
            }
            speech.fill(0.0);
        }
    }
}

/// Row 0 describes the move that ends the go, and stands for silence. Each thing then has a copy of it
/// for each symbol. Returns the rows up to the last thing that the player knows of.
#[inline(never)]
pub(crate) fn write_things(
    view: View,
    walker: &Walker,
    said: Utterance,
    rows: &mut [f32],
    mask: &mut [i8],
) -> usize {
    let symbols = walker.voice.symbols();
    let (width, start) = (width(symbols), COLUMNS + 2 * symbols * HEARD.len());
    let (silence, rows) = rows.split_at_mut(width);
    let is_second = flag(said.first.is_some());
    silence[start..][..3].copy_from_slice(&[1.0, is_second, 1.0]);
    let mut count = 1;
    let things = rows.chunks_mut(symbols * width).zip(mask[1..].chunks_mut(symbols));
    for (index, (rows, mask)) in things.enumerate().take(THINGS) {
        let thing = said.thing(index, view, &walker.notes);
        mask.fill(thing.is_some().into());
        let Some(thing) = thing else {
            rows.fill(0.0);
            continue;
        };
        let steps = view.maze().ways_from(view.id().team(), [view.spot()]).distances(thing.spot)[0];
        for (symbol, row) in rows.chunks_mut(width).enumerate() {
            row.copy_from_slice(silence);
            let (speech, flags) = row[start..].split_at_mut(SPEECH.len());
            speech.copy_from_slice(&[1.0, is_second, 0.0, flag(thing.is_fresh), nearness(steps)]);
            (flags[index], flags[THINGS + symbol]) = (1.0, 1.0);
        }
        count = 1 + (index + 1) * symbols;
    }
    count
}

/// What a speaker's row says, if anything.
pub(crate) fn pair_of(row: usize, view: View, walker: &Walker, said: Utterance) -> Option<Pair> {
    let (row, symbols) = (row.checked_sub(1)?, walker.voice.symbols());
    let thing = said.thing(row.checked_div(symbols)?, view, &walker.notes)?;
    Some((thing.spot, (row % symbols) as u8))
}
