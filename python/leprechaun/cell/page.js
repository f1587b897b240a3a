// CELL: a frame for each turn.

const TRAIL = data.names.length > 8 ? 2 : 6;
const side = (data.colors.length + 1) / 2;
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const signed = (number) => (number > 0 ? `+${number}` : `${number}`);
const sacks = section(`Sacks: a full bar is the goal of ${data.goal}`, element("div", { className: "list", id: "players" }));
const graph = section("", element("canvas", { className: "chart" }));
const log = section("Trades (rate, then change) and collisions", element("div", { className: "log", id: "log" }));
let chosen = 0;

function drawBoard(at) {
  const { pen, width, height } = surface(byId("board"));
  const radius = Math.min(width / (Math.sqrt(3) * (2 * side - 1) + 1), height / (3 * side));
  const centre = ([row, col]) => [width / 2 + Math.sqrt(3) * radius * (col - side + 1 - (row - side + 1) / 2), height / 2 + 1.5 * radius * (row - side + 1)];
  data.colors.forEach((colors, row) => colors.forEach((color, col) => {
    if (color < 0) return;
    const [x, y] = centre([row, col]);
    polygon(pen, regular(x, y, radius * (radius > 4 ? 0.95 : 1.05), 6), palette.MARBLES[color]);
    label(pen, x, y, palette.LETTERS[color].toUpperCase(), Math.min(0.6 * radius, 18), palette.ON_MARBLES[color]);
  }));
  const [frame, size] = [data.frames[at], Math.max(9, 0.72 * radius)];
  frame.moved.forEach((cell, player) => {
    if (cell[0] < 0) return;
    const trail = data.frames.slice(Math.max(0, at - TRAIL), at + 1).map((past) => centre(past.moved[player]));
    line(pen, trail, Math.min(7, size / 2.4), palette.PAPER);
    line(pen, trail, Math.min(3, size / 5), palette.INK);
  });
  for (const [x, y] of frame.leprechauns.map(centre)) {
    disc(pen, x, y, size, palette.PAPER, palette.CLOVER);
    for (const [left, top, across, down, fill] of [[-0.36, -0.55, 0.72, 0.9, palette.CLOVER], [-0.62, 0.28, 1.24, 0.18, palette.CLOVER], [-0.36, 0.05, 0.72, 0.2, palette.BONUS]]) {
      pen.fillStyle = fill;
      pen.fillRect(x + left * size, y + top * size, across * size, down * size);
    }
  }
  frame.collisions.forEach((cell) => burst(pen, ...centre(cell), 1.8 * size));
  frame.trades.forEach(({ player }) => disc(pen, ...centre(frame.moved[player]), 1.45 * size, palette.BONUS, palette.INK));
  const players = frame.moved.map((cell, player) => ({ cell, player })).filter(({ cell }) => cell[0] >= 0);
  crowd(players, centre, size, ({ player }, x, y, r) => {
    disc(pen, x, y, r, palette.INK, palette.PAPER);
    label(pen, x, y, player, r * (player < 10 ? 1.2 : 0.95), palette.PAPER);
  });
}

function sackRow(frame, player, isLast) {
  const bars = frame.sacks[player].map((marbles, color) => {
    const [bar, full] = [element("span", { className: "bar", title: `${marbles} ${data.colorNames[color]}` }, marbles), 100 * Math.min(1, marbles / data.goal)];
    bar.style.background = `linear-gradient(to top, ${palette.MARBLES[color]} ${full}%, ${palette.FLOOR} ${full}%)`;
    bar.style.borderBottom = `3px solid ${palette.MARBLES[color]}`;
    if (full > 60) bar.style.color = palette.ON_MARBLES[color];
    return bar;
  });
  const state = [isLast && `#${frame.ranks[player]}`, frame.status[player] !== "playing" && frame.status[player]].filter(Boolean).join(" ");
  const row = element("div", { className: player === chosen ? "row chosen" : "row", onclick: () => ((chosen = player), redraw()) },
    element("span", { className: "badge" }, player), element("span", { className: "name", title: data.names[player] }, data.names[player]),
    element("b", { className: "state" }, state), ...bars);
  row.dataset.player = player;
  return row;
}

function logEntries(frame, turn, className) {
  const chip = ({ rates, change }, color) => {
    const node = element("span", {}, `${palette.LETTERS[color].toUpperCase()} ${rates[color].toFixed(2)}\n${signed(change[color])}`);
    Object.assign(node.style, { background: palette.MARBLES[color], color: palette.ON_MARBLES[color] });
    return node;
  };
  return [
    ...frame.trades.map((trade) => element("div", { className }, `Turn ${turn}: player ${trade.player} trades, ${signed(sum(trade.change))} marbles`,
      element("div", { className: "chips" }, ...trade.rates.map((_, color) => chip(trade, color))))),
    ...frame.collisions.map(([row, col]) => element("div", { className }, `Turn ${turn}: collision at (${row}, ${col})`)),
  ];
}

const redraw = start(3, (at) => {
  const frame = data.frames[at];
  byId("clock").textContent = `Turn ${at} of ${data.maxTurns}`;
  drawBoard(at);
  sacks.replaceChildren(...data.names.map((_, player) => sackRow(frame, player, at === data.frames.length - 1)));
  graph.previousSibling.textContent = `Player ${chosen}'s sack over time (click another)`;
  const series = palette.MARBLES.map((color, index) => ({ color, values: data.frames.map((each) => each.sacks[chosen][index]) }));
  const top = series.reduce((most, { values }) => values.reduce((a, b) => Math.max(a, b), most), data.goal);
  chart(graph, [{ values: data.frames.map(() => data.goal), color: palette.MUTED, dashed: true }, ...series], top, at);
  const entries = [];
  for (let turn = at; turn > 0 && entries.length < 20; turn--) entries.push(...logEntries(data.frames[turn], turn, turn === at ? "now" : ""));
  log.replaceChildren(...entries);
});
