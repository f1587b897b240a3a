// CELL: a frame for each turn.

const [TRAIL, OTHERS_TRAIL] = [12, data.names.length > 8 ? 1 : 2];
const side = (data.colors.length + 1) / 2;
const letter = (color) => palette.LETTERS[color].toUpperCase();
const eventsByFrame = Map.groupBy(data.events, ({ frame }) => frame);
const cellOf = (player, frame) => data.frames[frame]?.cells[player];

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

const drawTrade = (pen, x, y, size) => disc(pen, x, y, size, palette.BONUS, palette.INK);

function drawCells({ hasCoordinates }) {
  const [{ pen }, radius] = [camera, camera.scale / Math.sqrt(3)];
  const isRoomy = hasCoordinates && radius >= 13;
  for (const [[row, col], x, y] of camera.visibleCells()) {
    const color = data.colors[row][col];
    polygon(pen, regular(x, y, radius * (radius > 4 ? 0.95 : 1.05), 6), palette.MARBLES[color]);
    label(pen, x, y - (isRoomy ? 0.24 * radius : 0), letter(color), Math.min(0.6 * radius, 20), palette.ON_MARBLES[color]);
    if (isRoomy) label(pen, x, y + 0.3 * radius, `${row},${col}`, Math.min(0.4 * radius, 15), palette.ON_MARBLES[color]);
  }
}

function drawTrail(player, frame, length, width, color) {
  for (let at = Math.max(1, frame - length + 1); at <= frame; at++) {
    const [from, to] = [cellOf(player, at - 1), cellOf(player, at)];
    if (to && !sameCell(from, to)) arrow(camera.pen, camera.place(from), camera.place(to), width, color);
  }
}

function drawBoard({ frame, followed }) {
  const [{ pen, place, scale }, { cells, leprechauns }] = [camera, data.frames[frame]];
  const [size, width] = [Math.max(8, 0.36 * scale), clamp(scale / 14, 1.5, 4)];
  drawCells(state);
  cells.forEach((cell, player) => cell && player !== followed && drawTrail(player, frame, OTHERS_TRAIL, 0.7 * width, theme.ink));
  drawTrail(followed, frame, TRAIL, width, theme.follow);
  leprechauns.forEach((cell) => drawHat(pen, ...place(cell), size));
  for (const { kind, players } of eventsByFrame.get(frame) ?? []) {
    if (kind === "collision") burst(pen, ...place(cells[players[0]]), 1.9 * size);
    if (kind === "trade") drawTrade(pen, ...place(cells[players[0]]), 1.55 * size + 2);
  }
  const tokens = cells.map((cell, player) => ({ cell, player })).filter(({ cell }) => cell);
  crowd(tokens, place, size, ({ player }, x, y, radius) => {
    const [status, turn] = data.exits[player];
    if (player === followed) followRing(pen, x, y, radius);
    drawToken(pen, x, y, radius, player, turn === frame && status !== "won");
  });
  if (cells[followed] && frame > 0) drawAdvice(cellOf(followed, frame - 1), width);
}

function sackRow(player) {
  const bars = palette.MARBLES.map((fill, color) => {
    const bar = element("span", { className: "bar", title: data.colorNames[color] });
    bar.dataset.letter = letter(color);
    bar.style.setProperty("--color", fill);
    return bar;
  });
  const heading = [element("span", { className: "badge" }, player), element("span", { className: "name" }, data.names[player]), element("span", { className: "state" })];
  return [element("span", { className: "line" }, ...heading), element("span", { className: "bars" }, ...bars)];
}

function buildPanel() {
  const { rows, draw } = playersPart(`Sacks (goal ${data.goal}). Click to follow.`, "", sackRow, follow);
  parts.push(draw, ({ frame }) => rows.forEach((row, player) => {
    const [status, turn] = data.exits[player];
    const words = [frame === lastFrame && data.ranks && `#${data.ranks[player]}`, turn && turn <= frame && `${status} on turn ${turn}`];
    row.querySelector(".state").textContent = words.filter(Boolean).join(" ");
    row.querySelectorAll(".bar").forEach((bar, color) => {
      const marbles = data.frames[frame].sacks[player][color];
      bar.textContent = marbles;
      bar.style.setProperty("--full", `${100 * Math.min(1, marbles / data.goal)}%`);
    });
  }));
}

function tradeChips({ rates, change }) {
  const chip = (rate, color) => {
    const digits = String(rate), shown = digits.length > 4 ? `${digits.slice(0, 4)}…` : digits;
    const node = element("span", { title: `The rate of ${data.colorNames[color]}, ${digits}, and the change of its count` }, `${letter(color)} ${shown}\n${change[color] > 0 ? "+" : ""}${change[color]}`);
    Object.assign(node.style, { background: palette.MARBLES[color], color: palette.ON_MARBLES[color] });
    return node;
  };
  return rates ? [element("span", { className: "chips" }, ...rates.map(chip))] : [];
}

start({
  framesPerSecond: 3,
  board: {
    width: 2 * side - 0.4,
    height: (3 * side) / Math.sqrt(3),
    cells: data.colors.flatMap((colors, row) => colors.flatMap((color, col) => (color < 0 ? [] : [[row, col]]))),
    centre: ([row, col]) => [col - side + 1 - (row - side + 1) / 2, (Math.sqrt(3) / 2) * (row - side + 1)],
  },
  describeCell: ([row, col]) => `, ${data.colorNames[data.colors[row][col]]}`,
  chart: (followed) => ({
    heading: `Player ${followed}'s sack, and the goal dashed`,
    series: [{ value: () => data.goal, color: theme.muted, dashed: true }, ...palette.MARBLES.map((color, index) => ({ color, value: (frame) => data.frames[frame].sacks[followed][index] }))],
  }),
  legend: [["player", (...at) => drawToken(...at, 0)], ["leprechaun", drawHat], ["trade", drawTrade], ["collision", burst]],
  details: tradeChips,
  cellOf, drawBoard, buildPanel,
});
