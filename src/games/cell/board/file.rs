//! Map files, as people and spreadsheets save them.
//!
//! The reader can afford to be tolerant because the hexagon is its own checksum: a row that is
//! lost, or mistaken for a title, leaves a shape that is refused.

use crate::core::boards::{board_text, numbered_lines, shipped};
use crate::core::error::{Result, ensure, invalid};
use crate::core::text::excerpt;
use crate::games::cell::Map;
use crate::{Board, Generator, Options};

const SEPARATORS: [char; 4] = [';', ',', '\t', '|'];
const OFF_BOARD: i8 = -1;

impl Board for Map {
    const NOUN: &str = "map";
    const SHIPPED: &[(&str, &str)] = shipped!("cell": "meadow", "pond", "ribbons", "pinwheel", "desert", "onion", "castle", "burrows", "patchwork", "crossroads", "hive", "steppe");

    fn parse(text: &str) -> Result<Self> {
        Self::new(parse(text)?)
    }

    fn to_text(&self) -> String {
        write(self.grid(), self.width())
    }

    fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    fn named(mut self, name: Option<String>) -> Self {
        self.name = name;
        self
    }

    fn generator(kind: Option<&str>, options: &mut Options) -> Result<Generator<Self>> {
        Self::painter(kind, options)
    }

    fn heap_bytes(&self) -> usize {
        8 * self.grid().len() + self.tolls().len()
    }
}

struct Row<'a> {
    line: usize,
    text: &'a str,
    separator: Option<char>,
}

impl<'a> Row<'a> {
    /// Splits a line into fields. Returns `None` for a line with nothing to read on it.
    fn new(line: usize, text: &'a str) -> Option<Self> {
        let text = text.split('#').next().unwrap_or_default();
        let text = text.trim_end_matches(|c| is_padding(c) || SEPARATORS.contains(&c));
        // Tabs that only indent a row separate nothing.
        let separator =
            SEPARATORS.into_iter().find(|&separator| text.trim_start().contains(separator));
        (!text.is_empty() && !text.starts_with("```")).then_some(Self { line, text, separator })
    }

    fn fields(&self) -> Box<dyn Iterator<Item = &'a str> + 'a> {
        let bare = self.text.trim_matches(is_padding);
        let unpad = |field: &'a str| field.trim_matches(is_padding);
        match self.separator {
            Some(separator) => Box::new(self.text.split(separator).map(unpad)),
            None if bare.contains(char::is_whitespace) => {
                Box::new(bare.split_whitespace().map(unpad))
            }
            None => Box::new(bare.matches(|_| true)),
        }
    }

    fn is_readable(&self) -> bool {
        self.fields().all(|field| value(field).is_some())
    }

    fn read(&self, row: usize, side: usize, grid: &mut Vec<i8>) -> Result<()> {
        let width = 2 * side - 1;
        // Without separators, empty off-board fields leave nothing but an indent.
        let omitted = (row + 1).saturating_sub(side);
        let indented =
            self.separator.is_none() && self.fields().next().and_then(value) != Some(OFF_BOARD);
        let skip = if indented && self.fields().count() == width - omitted { omitted } else { 0 };
        grid.extend(std::iter::repeat_n(OFF_BOARD, skip));
        let mut fields = self.fields();
        for col in skip..width {
            let field = fields.next();
            let on_board = row.abs_diff(col) < side;
            match value(field.unwrap_or_default()) {
                Some(color) if on_board == (color != OFF_BOARD) => grid.push(color),
                _ => {
                    let expected =
                        if on_board { "a colour from 1 to 6" } else { "X (off the board)" };
                    let found = field.map_or("the end of the line".into(), excerpt);
                    let (line, field) = (self.line, col - skip + 1);
                    return Err(invalid!(
                        "line {line}, field {field}: expected {expected} in a map of {width} rows, found {found}"
                    ));
                }
            }
        }
        match fields.next() {
            Some(_) => Err(invalid!(
                "line {}, field {}: expected only {width} fields in a map of {width} rows",
                self.line,
                width + 1
            )),
            None => Ok(()),
        }
    }
}

fn is_padding(c: char) -> bool {
    c.is_whitespace() || matches!(c, '"' | '\'' | '“' | '”' | '\u{200b}')
}

fn value(field: &str) -> Option<i8> {
    if matches!(field, "" | "x" | "X") {
        return Some(OFF_BOARD);
    }
    let number: f64 = field.parse().or_else(|_| field.replace(',', ".").parse()).ok()?;
    (1..=6).find(|&color| f64::from(color) == number).map(|color: i8| color - 1)
}

/// Reads the text of a map as the grid that `Map::new` takes.
fn parse(text: &str) -> Result<Vec<i8>> {
    let text = board_text(text)?;
    let lines: Vec<Row> =
        numbered_lines(&text).filter_map(|(line, text)| Row::new(line, text)).collect();
    let rows = without_title(&lines);
    let (Some(first), Some(last)) = (rows.first(), rows.last()) else {
        return Err(invalid!("line 1, field 1: expected rows of colours 1 to 6 and X, found none"));
    };
    let (count, most) = (rows.len(), 2 * Map::MAX_SIDE - 1);
    ensure!(
        count <= most,
        "line {}: a map has at most {most} rows (side {})",
        rows[most].line,
        Map::MAX_SIDE
    );
    if count % 2 == 0 || count < 3 {
        for row in rows {
            if let Some((index, field)) =
                row.fields().enumerate().find(|(_, field)| value(field).is_none())
            {
                let place = format!("line {}, field {}", row.line, index + 1);
                return Err(invalid!(
                    "{place}: expected a colour from 1 to 6 or X, found {}",
                    excerpt(field)
                ));
            }
        }
        let widest = rows.iter().map(|row| row.fields().count()).max().unwrap_or(0);
        return Err(invalid!(
            "line {}: expected an odd number of rows, 3 or more (side 2), and as many as a row has fields; \
             found {count} from line {} on, with up to {widest} fields",
            last.line,
            first.line
        ));
    }
    let mut grid = Vec::with_capacity(count * count);
    for (index, row) in rows.iter().enumerate() {
        row.read(index, count.div_ceil(2), &mut grid)?;
    }
    Ok(grid)
}

fn without_title<'a, 'b>(lines: &'a [Row<'b>]) -> &'a [Row<'b>] {
    let Some(mut start) = lines.iter().position(Row::is_readable) else {
        return lines;
    };
    // If a row is missing and the line above is mostly fields, that line is a row with a typo, and no
    // title.
    let width = lines[start..].iter().map(|row| row.fields().count()).max().unwrap_or(0);
    while start > 0 && lines.len() - start < width {
        let above = &lines[start - 1];
        if 2 * above.fields().filter(|field| value(field).is_some()).count()
            < above.fields().count()
        {
            break;
        }
        start -= 1;
    }
    // If there is one row too many, and the first is a single word, that is a title such as "12" or
    // "X".
    if lines.len() - start == width + 1
        && lines[start].separator.is_none()
        && lines[start + 1].separator.is_some()
    {
        start += 1;
    }
    &lines[start..]
}

fn write(grid: &[i8], width: usize) -> String {
    let field = |&color: &i8| if color == OFF_BOARD { "X".into() } else { (color + 1).to_string() };
    grid.chunks(width)
        .map(|row| row.iter().map(field).collect::<Vec<String>>().join(",") + "\n")
        .collect()
}
