//! Maze files: cells at odd rows and columns, walls between them, posts where walls meet.

use crate::core::boards::{board_text, numbered_lines};
use crate::core::error::{Result, ensure, invalid};
use crate::games::pacs::HOME_BITS;
use crate::games::pacs::{Direction, Maze, Spot};

pub(crate) const HOME_LETTERS: [char; 2] = ['W', 'B'];
const MOST_CHARACTERS: usize = 2 * Maze::MAX_SIDE + 1;

/// Whether a line is the maze's top wall. A title may have `#` in it too, but then it has words.
fn is_top_wall(line: &str) -> bool {
    let has_word =
        line.split(|c: char| !c.is_alphanumeric()).any(|word| word.chars().nth(1).is_some());
    let walls = line.matches('#').count();
    !has_word && walls >= 2 && walls > line.matches(char::is_alphanumeric).count()
}

pub(crate) fn parse(text: &str) -> Result<Maze> {
    let text = board_text(text)?;
    let lines = numbered_lines(&text)
        .map(|(number, line)| (number, line.trim_end()))
        .filter(|(_, line)| !line.is_empty() && !line.starts_with("```"));
    let lines: Vec<(usize, &str)> = lines.skip_while(|(_, line)| !is_top_wall(line)).collect();
    ensure!(
        !lines.is_empty(),
        "line 1, column 1: expected a maze, which starts with a row of #, and found none"
    );
    let indent = lines
        .iter()
        .map(|(_, line)| line.chars().take_while(|c| c.is_whitespace()).count())
        .min()
        .unwrap_or(0);
    let place =
        |row: usize, col: usize| format!("line {}, column {}", lines[row].0, indent + col + 1);
    let sides = format!("a maze has 2 to {} cells a side", Maze::MAX_SIDE);
    ensure!(
        lines.len() <= MOST_CHARACTERS,
        "{}: too many lines: {sides}",
        place(MOST_CHARACTERS, 0)
    );
    let rows: Vec<Vec<char>> = lines
        .iter()
        .map(|(_, line)| line.chars().skip(indent).take(MOST_CHARACTERS + 1).collect())
        .collect();
    // The top wall sets the width. Its last post may be a space, and so missing.
    let columns = rows[0].len() | 1;
    ensure!(
        columns <= MOST_CHARACTERS,
        "{}: the line is too long: {sides}",
        place(0, MOST_CHARACTERS)
    );
    ensure!(columns >= 5, "{}: the line is too short: {sides}", place(0, rows[0].len()));

    let (width, last) = (columns / 2, rows.len() - 1);
    let mut grid = vec![0; width * rows.len().div_ceil(2)];
    for (row, characters) in rows.iter().enumerate() {
        ensure!(
            characters.len() <= columns,
            "{}: expected only {columns} characters, as in the top wall",
            place(row, columns)
        );
        for col in 0..columns {
            let found = characters.get(col).copied().unwrap_or(' ');
            let is_open = matches!(found, ' ' | '.' | '\u{a0}');
            let on_border =
                row == 0 || col == 0 || col == columns - 1 || row == last && row % 2 == 0;
            let home = HOME_LETTERS.iter().position(|letter| letter.eq_ignore_ascii_case(&found));
            let expected = match (row % 2, col % 2) {
                (1, 1) if is_open || home.is_some() => None,
                (1, 1) => Some("a cell: W, B, a space or ."),
                (0, 0) => {
                    (!is_open && !matches!(found, '#' | '+')).then_some("a post: #, a space or .")
                }
                _ if on_border => (found != '#').then_some("#, as a maze is closed all round"),
                _ => (!is_open && found != '#')
                    .then_some("# for a wall, or a space or . for an opening"),
            };
            if let Some(expected) = expected {
                return Err(invalid!("{}: expected {expected}, found {found:?}", place(row, col)));
            }
            grid[row / 2 * width + (col / 2).min(width - 1)] |=
                home.map_or(0, |team| HOME_BITS[team]);
        }
    }
    ensure!(
        last.is_multiple_of(2),
        "{}: expected a bottom wall below this line, or a line is missing above",
        place(last, 0)
    );
    ensure!(last >= 4, "{}: too few lines: {sides}", place(last, 0));
    grid.truncate(width * last / 2);
    for (index, square) in grid.iter_mut().enumerate() {
        for direction in Direction::ALL {
            let (row, col) = edge(index / width, index % width, direction);
            *square |= u8::from(rows[row].get(col) == Some(&'#')) << direction as u8;
        }
    }
    Maze::new(width, grid, |spot: Spot| {
        place(2 * usize::from(spot.row) + 1, 2 * usize::from(spot.col) + 1)
    })
}

/// Where the text shows one side of a cell.
fn edge(row: usize, col: usize, direction: Direction) -> (usize, usize) {
    let (rows, cols) = direction.step();
    ((2 * row + 1).wrapping_add_signed(rows.into()), (2 * col + 1).wrapping_add_signed(cols.into()))
}

pub(crate) fn write(grid: &[u8], width: usize) -> String {
    let mut rows = vec![vec!['#'; 2 * width + 1]; 2 * grid.len() / width + 1];
    for (index, &square) in grid.iter().enumerate() {
        let (row, col) = (index / width, index % width);
        let home = HOME_BITS.iter().position(|bit| square & bit != 0);
        rows[2 * row + 1][2 * col + 1] = home.map_or(' ', |team| HOME_LETTERS[team]);
        for direction in
            Direction::ALL.into_iter().filter(|&direction| square >> direction as u8 & 1 == 0)
        {
            let (row, col) = edge(row, col, direction);
            rows[row][col] = ' ';
        }
    }
    rows.into_iter().flat_map(|row| row.into_iter().chain(['\n'])).collect()
}
