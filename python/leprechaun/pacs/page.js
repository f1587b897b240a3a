// PACS: a frame for each move. Frames hold indices into `data.pool`.

/** In frames: how far back a trail looks, and how long a kill stays marked. */
const [TRAIL, KILL_SHOWN] = [120, 4];
const [rows, cols] = [data.walls.length, data.walls[0].length];
const pooled = (index) => data.pool[index];
const cellOf = (player, frame) => data.frames[frame].at(-1).map(pooled).find(({ name }) => name === data.ids[player])?.cell;
const kills = data.events.filter(({ kind }) => kind === "kill");
const eyes = choice("eyes", "Seen by", "seen by everybody", data.ids.map((id, player) => [id, `seen by ${data.players[player]}`]));

/** A frame, less all that the chosen player does not see. */
function unpack(at) {
  const indices = [...data.frames[at]];
  const players = indices.pop().map(pooled);
  const [toAct, score, messages, apples, bonuses, mines] = indices.map(pooled);
  const viewer = players.find(({ name }) => name === eyes.value);
  const sight = new Set(viewer ? pooled(viewer.sight) : []);
  const sees = ([row, col]) => !eyes.value || sight.has(row * cols + col);
  return {
    toAct, score, messages, sees, players, apples: apples.filter(sees), bonuses: bonuses.filter(sees),
    mines: eyes.value ? viewer?.mines ?? [] : mines,
  };
}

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

function drawMaze(sees) {
  const [{ pen, scale }, cells] = [camera, camera.visibleCells()];
  for (const [[row, col], x, y] of cells) {
    const home = sees([row, col]) ? data.homes[row][col] : -1;
    pen.fillStyle = !sees([row, col]) ? theme.unseen : home < 0 ? theme.floor : palette.HOMES[home];
    pen.fillRect(x - scale / 2, y - scale / 2, scale + 0.5, scale + 0.5);
    if (data.homes[row][col] >= 0) label(pen, x, y, "WB"[data.homes[row][col]], scale / 2, palette.WALL);
    else if (state.hasCoordinates) label(pen, x, y, `${row},${col}`, Math.min(0.27 * scale, 14), theme.muted);
  }
  for (const [[row, col], x, y] of cells) {
    const corners = [[-1, -1], [1, -1], [1, 1], [-1, 1]].map(([across, down]) => [x + (across * scale) / 2, y + (down * scale) / 2]);
    corners.forEach((corner, wall) => (data.walls[row][col] >> wall) & 1 && line(pen, [corner, corners[(wall + 1) % 4]], scale / 10, theme.wall));
  }
}

/** Back to the player's last death, at the most. */
function drawTrail({ frame, followed }, sees, width) {
  const death = kills.findLast((kill) => kill.frame <= frame && kill.players[0] === followed)?.frame ?? 0;
  for (let at = Math.max(death, frame - TRAIL) + 1; at <= frame; at++) {
    const [from, to] = [cellOf(followed, at - 1), cellOf(followed, at)];
    const isShown = from && to && !sameCell(from, to) && (eyes.value === data.ids[followed] || (sees(from) && sees(to)));
    if (isShown) arrow(camera.pen, camera.place(from), camera.place(to), width, theme.follow);
  }
}

function drawBoard({ frame: at, followed }) {
  const [{ pen, place, scale }, frame] = [camera, unpack(at)];
  const [size, width] = [Math.max(6, 0.35 * scale), clamp(scale / 16, 1.5, 4)];
  drawMaze(frame.sees);
  drawTrail(state, frame.sees, width);
  for (const [cells, draw] of [[frame.apples, drawApple], [frame.bonuses, drawBonus], [frame.mines, drawMine]]) cells.forEach((cell) => draw(pen, ...place(cell), size));
  const recent = kills.slice(firstAfter(kills, at - KILL_SHOWN), firstAfter(kills, at));
  recent.filter(({ position }) => frame.sees(position)).forEach(({ position }) => burst(pen, ...place(position), 2 * size));
  crowd(frame.players.filter(({ cell }) => frame.sees(cell)), place, size, ({ name, load }, x, y, radius) => {
    if (name === frame.toAct) disc(pen, x, y, 1.15 * radius + (name === data.ids[followed] ? 7 : 3), palette.BONUS);
    if (name === data.ids[followed]) followRing(pen, x, y, 0.95 * radius);
    drawToken(pen, x, y, radius, name);
    if (!load || (eyes.value && name !== eyes.value)) return;
    const [color, ink] = name.endsWith("eater") ? [palette.APPLE, palette.PAPER] : [palette.BONUS, palette.INK];
    disc(pen, x + 0.85 * radius, y - 0.85 * radius, 0.5 * radius, color);
    label(pen, x + 0.85 * radius, y - 0.82 * radius, load, 0.8 * radius, ink);
  });
  drawAdvice(cellOf(followed, at), width);
}

function playerRow(player) {
  const id = data.ids[player];
  return [element("span", { className: "line" }, element("span", { className: `badge ${id.split("_")[0]}` }, initials(id)),
    element("span", { className: "name" }, data.players[player].replace(/^\S+ /, "")), element("code", { hidden: true }))];
}

function buildPanel() {
  const scores = data.names.map(() => element("span", { className: "score" }));
  const teams = ["white", "black"].map((team, side) => element("div", { className: "line" },
    element("span", { className: `badge ${team}` }, team[0].toUpperCase()), element("span", { className: "name" }, data.names[side]), scores[side]));
  section("Score", element("div", { id: "score" }, ...teams), eyes);
  eyes.onchange = redraw;
  const { rows: listed, draw } = playersPart("Players. Click one to follow it.", "teams", playerRow, follow);
  parts.push(draw, ({ frame: at }) => {
    const { score, toAct, messages, players } = unpack(at);
    scores.forEach((node, side) => (node.textContent = score[side]));
    listed.forEach((row, player) => {
      const id = data.ids[player];
      row.classList.toggle("acting", id === toAct);
      row.classList.toggle("absent", !players.some(({ name }) => name === id));
      Object.assign(row.querySelector("code"), { hidden: !(id in messages), textContent: messages[id] ?? "" });
    });
  });
}

start({
  framesPerSecond: 12,
  hasMovesWithinTurns: true,
  board: {
    width: cols + 0.3,
    height: rows + 0.3,
    cells: data.walls.flatMap((walls, row) => walls.map((_, col) => [row, col])),
    centre: ([row, col]) => [col + 0.5 - cols / 2, row + 0.5 - rows / 2],
  },
  describeCell: ([row, col]) => ["", ", white's home", ", black's home"][data.homes[row][col] + 1],
  chart: () => ({
    heading: "Score: white dashed, black solid",
    series: [0, 1].map((side) => ({ value: (frame) => pooled(data.frames[frame][1])[side], color: side ? theme.ink : theme.muted, dashed: !side })),
  }),
  legend: [
    ...["eater", "explorer", "hunter", "ghost"].map((role) => [role, (...at) => drawToken(...at, `white_${role}`)]),
    ["apple", drawApple], ["bonus", drawBonus], ["mine", drawMine], ["kill", burst], ["has the go", (...at) => disc(...at, palette.BONUS)],
  ],
  details: ({ message }) => (message === undefined ? [] : [element("code", {}, message)]),
  cellOf, drawBoard, buildPanel,
});
