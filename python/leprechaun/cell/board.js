// How CELL is drawn, in a replay and in a person's game.

const side = (data.colors.length + 1) / 2;
const letter = (color) => palette.LETTERS[color].toUpperCase();
const hexagon = {
  width: 2 * side - 0.4,
  height: (3 * side) / Math.sqrt(3),
  cells: data.colors.flatMap((colors, row) => colors.flatMap((color, col) => (color < 0 ? [] : [[row, col]]))),
  centre: ([row, col]) => [col - side + 1 - (row - side + 1) / 2, (Math.sqrt(3) / 2) * (row - side + 1)],
  scaleForCoordinates: 18,
};

function drawHat(pen, x, y, size) {
  disc(pen, x, y, size, palette.PAPER, palette.CLOVER);
  for (const [left, top, across, down, fill] of [[-0.36, -0.55, 0.72, 0.9, palette.CLOVER], [-0.62, 0.28, 1.24, 0.18, palette.CLOVER], [-0.36, 0.05, 0.72, 0.2, palette.BONUS]]) {
    pen.fillStyle = fill;
    pen.fillRect(x + left * size, y + top * size, across * size, down * size);
  }
}

function drawToken(pen, x, y, size, player, isOut = false) {
  disc(pen, x, y, size, isOut ? palette.MUTED : palette.INK, palette.PAPER);
  label(pen, x, y + 0.05 * size, player, size * (player < 10 ? 1.25 : player < 100 ? 1.1 : 0.85), palette.PAPER);
}

/** In a small cell, the row and the column take the letter's place, one above the other. */
function drawCells(hasCoordinates) {
  const [{ pen }, radius] = [camera, camera.scale / Math.sqrt(3)];
  for (const [[row, col], x, y] of camera.visibleCells()) {
    const color = data.colors[row][col];
    const write = (text, down, size) => label(pen, x, y + down * radius, text, size, palette.ON_MARBLES[color]);
    polygon(pen, regular(x, y, radius * (radius > 4 ? 0.95 : 1.05), 6), palette.MARBLES[color]);
    if (hasCoordinates && radius < 20) [row, col].forEach((number, line) => write(number, 0.72 * line - 0.32, 0.7 * radius));
    else write(letter(color), hasCoordinates ? -0.24 : 0, Math.min(0.6 * radius, 20));
    if (hasCoordinates && radius >= 20) write(`${row},${col}`, 0.3, Math.min(0.4 * radius, 15));
  }
}

function sackBars() {
  return palette.MARBLES.map((fill, color) => {
    const bar = element("span", { className: "bar", title: data.colorNames[color] });
    bar.dataset.letter = letter(color);
    bar.style.setProperty("--color", fill);
    return bar;
  });
}

function fillBars(bars, sack, goal) {
  bars.forEach((bar, color) => {
    bar.textContent = sack[color];
    bar.style.setProperty("--full", `${100 * Math.min(1, sack[color] / goal)}%`);
  });
}
