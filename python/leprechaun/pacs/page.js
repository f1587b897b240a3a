// PACS: a frame for each move. Frames hold indices into `data.pool`.

const [rows, cols] = [data.walls.length, data.walls[0].length];
const pooled = (index) => data.pool[index];
const spoken = (name) => name.replaceAll("_", " ");
const scores = element("div", { id: "score" });
byId("panel").append(scores);
const eyes = section("Seen by", element("select", { id: "eyes", onchange: () => redraw() },
  element("option", { value: "" }, "everybody"), ...data.players.map((name) => element("option", { value: name }, spoken(name)))));
const graph = section("Score: white dashed, black solid", element("canvas", { className: "chart" }));
const roster = section("Players and messages", element("div", { className: "list teams", id: "players" }));
const log = section("Kills and deliveries", element("div", { className: "log", id: "log" }));
const series = [0, 1].map((team) => ({ values: data.frames.map((frame) => pooled(frame[2])[team]), color: team ? palette.INK : palette.MUTED, dashed: !team }));

/** A frame, less all that the chosen player does not see. */
function unpack(at) {
  const [turn, ...indices] = data.frames[at];
  const players = indices.pop().map(pooled);
  const [toAct, score, messages, apples, bonuses, mines] = indices.map(pooled);
  const viewer = players.find(({ name }) => name === eyes.value);
  const sight = new Set(viewer ? pooled(viewer.sight) : []);
  const sees = ([row, col]) => !eyes.value || sight.has(row * cols + col);
  return {
    turn, toAct, score, messages, sees, players, apples: apples.filter(sees), bonuses: bonuses.filter(sees),
    mines: eyes.value ? viewer?.mines ?? [] : mines,
  };
}

function drawBoard(frame, kills) {
  const { pen, width, height } = surface(byId("board"));
  const size = Math.min(width / (cols + 0.3), height / (rows + 0.3));
  const centre = ([row, col]) => [width / 2 + size * (col + 0.5 - cols / 2), height / 2 + size * (row + 0.5 - rows / 2)];
  const eachCell = (draw) => data.walls.forEach((walls, row) => walls.forEach((_, col) => draw(row, col, ...centre([row, col]))));
  eachCell((row, col, x, y) => {
    const home = data.homes[row][col];
    pen.fillStyle = !frame.sees([row, col]) ? "#b4b7bf" : home < 0 ? palette.FLOOR : palette.HOMES[home];
    pen.fillRect(x - size / 2, y - size / 2, size + 0.5, size + 0.5);
    if (home >= 0) label(pen, x, y, "WB"[home], size / 2, palette.WALL);
  });
  eachCell((row, col, x, y) => {
    const corners = [[-1, -1], [1, -1], [1, 1], [-1, 1]].map(([across, down]) => [x + (across * size) / 2, y + (down * size) / 2]);
    corners.forEach((corner, wall) => (data.walls[row][col] >> wall) & 1 && line(pen, [corner, corners[(wall + 1) % 4]], size / 9, palette.WALL));
  });
  const piece = Math.max(8, size);
  for (const [x, y] of frame.apples.map(centre)) {
    disc(pen, x, y, 0.16 * piece, palette.APPLE, palette.APPLE);
    line(pen, [[x, y - 0.13 * piece], [x + 0.09 * piece, y - 0.27 * piece]], piece / 16, palette.CLOVER);
  }
  for (const [x, y] of frame.bonuses.map(centre)) {
    polygon(pen, regular(x, y, 0.3 * piece, 10).map((tip, corner) => (corner % 2 ? regular(x, y, 0.14 * piece, 10)[corner] : tip)), palette.BONUS);
  }
  for (const [x, y] of frame.mines.map(centre)) {
    regular(x, y, 0.24 * piece, 8).forEach((spike) => line(pen, [[x, y], spike], piece / 20, palette.INK));
    disc(pen, x, y, 0.13 * piece, palette.MUTED, palette.INK);
  }
  kills.filter(({ position }) => frame.sees(position)).forEach(({ position }) => burst(pen, ...centre(position), 0.7 * piece));
  crowd(frame.players.filter(({ cell }) => frame.sees(cell)), centre, 0.37 * piece, ({ name, load }, x, y, radius) => {
    const [team, role] = name.split("_");
    if (name === frame.toAct) disc(pen, x, y, 1.25 * radius, palette.BONUS, palette.BONUS);
    disc(pen, x, y, radius, team === "white" ? "white" : palette.INK, palette.INK);
    label(pen, x, y, palette.ROLE_LETTERS[role], 1.15 * radius, team === "white" ? palette.INK : palette.PAPER);
    if (!load || (eyes.value && name !== eyes.value)) return;
    const [color, ink] = role === "eater" ? [palette.APPLE, palette.PAPER] : [palette.BONUS, palette.INK];
    disc(pen, x + 0.8 * radius, y - 0.8 * radius, 0.48 * radius, color, color);
    label(pen, x + 0.8 * radius, y - 0.8 * radius, load, 0.75 * radius, ink);
  });
}

function playerRow(frame, { name }) {
  const [team, role] = name.split("_");
  return element("div", { className: name === frame.toAct ? "row chosen" : "row" }, element("span", { className: `badge ${team}` }, palette.ROLE_LETTERS[role]),
    element("span", { className: "name" }, spoken(name.slice(team.length + 1))), name in frame.messages ? element("code", {}, frame.messages[name]) : "");
}

function describe({ kind, player, killer, apples }) {
  if (kind === "delivered") return `${spoken(player)} delivers ${apples}`;
  return `${killer ? spoken(killer) : "a mine"} kills ${spoken(player)}`;
}

const redraw = start(12, (at) => {
  const [frame, past] = [unpack(at), data.events.filter((event) => event.frame <= at).slice(-20).reverse()];
  const isRecent = (event) => at - event.frame < 4;
  byId("clock").textContent = `Turn ${frame.turn} of ${data.maxTurns}`;
  drawBoard(frame, past.filter((event) => event.kind === "killed" && isRecent(event)));
  scores.replaceChildren(...["white", "black"].map((team, index) => element("div", { className: "row" }, element("span", { className: `badge ${team}` }, team[0].toUpperCase()),
    element("span", { className: "name" }, data.names[index]), element("span", { className: "score" }, frame.score[index]))));
  chart(graph, series, Math.max(1, ...series.map(({ values }) => values.at(-1))), at);
  const column = (team) => element("div", {}, ...frame.players.filter(({ name }) => name.startsWith(team)).map((player) => playerRow(frame, player)));
  roster.replaceChildren(column("white"), column("black"));
  log.replaceChildren(...past.map((event) => element("div", { className: isRecent(event) ? "now" : "" }, `Turn ${event.turn}: ${describe(event)}`)));
});
