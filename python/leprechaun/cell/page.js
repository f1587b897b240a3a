// CELL: a frame for each turn.

const [TRAIL, OTHERS_TRAIL] = [12, data.names.length > 8 ? 1 : 2];
const eventsByFrame = Map.groupBy(data.events, ({ frame }) => frame);
const cellOf = (player, frame) => data.frames[frame]?.cells[player];

const drawTrade = (pen, x, y, size) => disc(pen, x, y, size, palette.BONUS, palette.INK);

function drawTrail(player, frame, length, width, color) {
  for (let at = Math.max(1, frame - length + 1); at <= frame; at++) {
    const [from, to] = [cellOf(player, at - 1), cellOf(player, at)];
    if (to && !sameCell(from, to)) arrow(camera.pen, camera.place(from), camera.place(to), width, color);
  }
}

function drawBoard({ frame, followed }) {
  const [{ pen, place, scale }, { cells, leprechauns }] = [camera, data.frames[frame]];
  const [size, width] = [Math.max(8, 0.36 * scale), clamp(scale / 14, 1.5, 4)];
  drawCells(state.hasCoordinates);
  cells.forEach((cell, player) => cell && player !== followed && drawTrail(player, frame, OTHERS_TRAIL, 0.7 * width, theme.ink));
  drawTrail(followed, frame, TRAIL, width, theme.follow);
  leprechauns.forEach((cell) => drawHat(pen, ...place(cell), size));
  for (const { kind, players } of eventsByFrame.get(frame) ?? []) {
    if (kind === "collision") burst(pen, ...place(cells[players[0]]), 1.9 * size);
    if (kind === "trade") drawTrade(pen, ...place(cells[players[0]]), 1.55 * size + 2);
  }
  const tokens = cells.map((cell, player) => ({ cell, player })).filter(({ cell }) => cell);
  const drawn = crowd(tokens, place, size, ({ player }, x, y, radius) => {
    const [status, turn] = data.exits[player];
    if (player === followed) followRing(pen, x, y, radius);
    drawToken(pen, x, y, radius, player, turn === frame && status !== "won");
  });
  if (cells[followed] && frame > 0) drawAdvice(cellOf(followed, frame - 1), width);
  return drawn;
}

/** How a player's game has ended by this frame, or nothing. */
function fateOf(player, frame) {
  const [status, turn] = data.exits[player];
  if (!turn) return frame === lastFrame && data.ranks ? "ran out of time" : "";
  const isBeaten = data.exits.some(([other, when]) => other === "won" && when < turn) || data.ranks?.[player] > 1;
  const words = { won: isBeaten ? "finished" : "won", stuck: "got stuck", disqualified: "forfeited" }[status];
  return turn <= frame ? `${words} on turn ${turn}` : "";
}

function sackRow(player) {
  const heading = [element("span", { className: "badge" }, player), element("span", { className: "name" }, data.names[player]), element("span", { className: "state" })];
  return [element("span", { className: "line" }, ...heading), element("span", { className: "bars" }, ...sackBars())];
}

function buildPanel() {
  const { rows, draw } = playersPart(`Sacks (goal ${data.goal}). Click to follow.`, "", sackRow, follow);
  parts.push(draw, ({ frame }) => rows.forEach((row, player) => {
    const words = [frame === lastFrame && data.ranks && `#${data.ranks[player]}`, fateOf(player, frame)];
    row.querySelector(".state").textContent = words.filter(Boolean).join(" ");
    fillBars(row.querySelectorAll(".bar"), data.frames[frame].sacks[player], data.goal);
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
  board: hexagon,
  describeCell: ([row, col]) => `, ${data.colorNames[data.colors[row][col]]}`,
  chart: (followed) => ({
    heading: `The sack of ${data.players[followed]}, and the goal dashed`,
    series: [{ value: () => data.goal, color: theme.muted, dashed: true }, ...palette.MARBLES.map((color, index) => ({ color, value: (frame) => data.frames[frame].sacks[followed][index] }))],
  }),
  legend: [["player", (...at) => drawToken(...at, 0)], ["leprechaun", drawHat], ["trade", drawTrade], ["collision", burst]],
  details: tradeChips,
  shownCell: ({ frame, followed }) => cellOf(followed, frame),
  caption: ({ frame, followed }, place) => `Following ${data.players[followed]}${place ? `, at ${place}` : ""}${fateOf(followed, frame) ? `, who ${fateOf(followed, frame)}` : ""}`,
  drawBoard, buildPanel,
});
