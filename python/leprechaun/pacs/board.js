// How PACS is drawn, in a replay and in a person's game.

const [rows, cols] = [data.walls.length, data.walls[0].length];
const labyrinth = {
  width: cols + 0.3,
  height: rows + 0.3,
  cells: data.walls.flatMap((walls, row) => walls.map((_, col) => [row, col])),
  centre: ([row, col]) => [col + 0.5 - cols / 2, row + 0.5 - rows / 2],
  scaleForCoordinates: 23,
};
const PIECES = [
  ...["eater", "explorer", "hunter", "ghost"].map((role) => [role, (...at) => drawToken(...at, `white_${role}`)]),
  ["apple", drawApple], ["bonus", drawBonus], ["mine", drawMine],
];

/** A role's letter, and a ghost's number. */
function initials(id) {
  const [, role, number = ""] = id.split("_");
  return palette.ROLE_LETTERS[role] + number;
}

function drawApple(pen, x, y, size) {
  disc(pen, x, y, 0.45 * size, palette.APPLE);
  line(pen, [[x, y - 0.36 * size], [x + 0.25 * size, y - 0.72 * size]], size / 6, "#2e9e5b");
}

function drawBonus(pen, x, y, size) {
  const inner = regular(x, y, 0.38 * size, 10);
  polygon(pen, regular(x, y, 0.8 * size, 10).map((tip, corner) => (corner % 2 ? inner[corner] : tip)), palette.BONUS);
}

function drawMine(pen, x, y, size) {
  regular(x, y, 0.65 * size, 8).forEach((spike) => line(pen, [[x, y], spike], size / 7, theme.ink));
  disc(pen, x, y, 0.35 * size, palette.MUTED, theme.ink);
}

function drawToken(pen, x, y, size, id) {
  const [isWhite, text] = [id.startsWith("white"), initials(id)];
  disc(pen, x, y, size, isWhite ? "white" : palette.INK, isWhite ? palette.INK : theme.ink);
  label(pen, x, y + 0.05 * size, text, (text.length > 1 ? 0.95 : 1.15) * size, isWhite ? palette.INK : palette.PAPER);
}

function drawMaze(sees, hasCoordinates) {
  const [{ pen, scale }, cells] = [camera, camera.visibleCells()];
  for (const [[row, col], x, y] of cells) {
    const home = sees([row, col]) ? data.homes[row][col] : -1;
    pen.fillStyle = !sees([row, col]) ? theme.unseen : home < 0 ? theme.floor : palette.HOMES[home];
    pen.fillRect(x - scale / 2, y - scale / 2, scale + 0.5, scale + 0.5);
    if (data.homes[row][col] >= 0) label(pen, x, y, "WB"[data.homes[row][col]], scale / 2, palette.WALL);
    else if (hasCoordinates) label(pen, x, y, `${row},${col}`, Math.min(0.27 * scale, 14), theme.muted);
  }
  for (const [[row, col], x, y] of cells) {
    const corners = [[-1, -1], [1, -1], [1, 1], [-1, 1]].map(([across, down]) => [x + (across * scale) / 2, y + (down * scale) / 2]);
    corners.forEach((corner, wall) => (data.walls[row][col] >> wall) & 1 && line(pen, [corner, corners[(wall + 1) % 4]], scale / 10, theme.wall));
  }
}

function drawElements({ apples, bonuses, mines }, size) {
  for (const [cells, draw] of [[apples, drawApple], [bonuses, drawBonus], [mines, drawMine]]) cells.forEach((cell) => draw(camera.pen, ...camera.place(cell), size));
}

function drawLoad(pen, x, y, radius, id, load) {
  if (!load) return;
  const [color, ink] = id.endsWith("eater") ? [palette.APPLE, palette.PAPER] : [palette.BONUS, palette.INK];
  disc(pen, x + 0.85 * radius, y - 0.85 * radius, 0.5 * radius, color);
  label(pen, x + 0.85 * radius, y - 0.82 * radius, load, 0.8 * radius, ink);
}
