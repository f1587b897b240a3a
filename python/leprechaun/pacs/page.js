// PACS: a frame for each move. Frames hold indices into `data.pool`.

/** In frames: how far back a trail looks, and how long a kill stays marked. */
const [TRAIL, KILL_SHOWN] = [120, 4];
const pooled = (index) => data.pool[index];
const cellOf = (player, frame) => data.frames[frame].at(-1).map(pooled).find(({ name }) => name === data.ids[player])?.cell;
const kills = data.events.filter(({ kind }) => kind === "kill");
const hasPairs = data.frames.some((frame) => Object.keys(pooled(frame[3])).length);
const eyes = choice("eyes", "Seen by", "seen by everybody", data.ids.map((id, player) => [id, `seen by ${data.players[player]}`]));

/** A frame, less all that the chosen player does not see. At its death, it sees from where it died. */
function unpack(at) {
  const indices = [...data.frames[at]];
  const dying = kills.find(({ frame, victim }) => frame === at && pooled(victim).name === eyes.value);
  const players = indices.pop().map(pooled).filter(({ name }) => !dying || name !== eyes.value);
  if (dying) players.push(pooled(dying.victim));
  const [toAct, score, said, spoken, all, bonuses, mines] = indices.map(pooled);
  const apples = dying ? pooled(data.frames[at - 1][4]) : all; // its own have not been spilt yet
  const viewer = players.find(({ name }) => name === eyes.value);
  const sight = new Set(viewer ? pooled(viewer.sight) : []);
  const sees = ([row, col]) => !eyes.value || sight.has(row * cols + col);
  const hears = ([sender]) => !eyes.value || data.hearing === "all" || sender.startsWith(eyes.value.split("_")[0]);
  const [messages, pairs] = [said, spoken].map((bySender) => Object.fromEntries(Object.entries(bySender).filter(hears)));
  return {
    toAct, score, messages, pairs, sees, players, apples: apples.filter(sees), bonuses: bonuses.filter(sees),
    mines: eyes.value ? viewer?.mines ?? [] : mines,
  };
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

/** Each symbol stands in a corner of the cell that it names: white's above, and black's below. */
function drawPairs(pairs) {
  const [{ pen, place, scale }, written] = [camera, new Map()];
  for (const [sender, said] of Object.entries(pairs)) {
    for (const [row, col, symbol] of said) {
      const key = `${sender.startsWith("white")},${row},${col}`;
      written.set(key, new Set([...(written.get(key) ?? []), symbol]));
    }
  }
  for (const [key, symbols] of written) {
    const [isWhite, row, col] = JSON.parse(`[${key}]`);
    const [x, y] = place([row, col]);
    [...symbols].forEach((symbol, at) => drawSymbol(pen, x + (0.33 * at - 0.3) * scale, y + (isWhite ? -0.3 : 0.3) * scale, 0.17 * scale, symbol, isWhite));
  }
}

function drawSymbol(pen, x, y, size, symbol = 0, isWhite = true) {
  const corners = [[-1, -1], [1, -1], [1, 1], [-1, 1]].map(([across, down]) => [x + across * size, y + down * size]);
  polygon(pen, corners, isWhite ? "white" : palette.INK);
  line(pen, [...corners, corners[0]], 1, theme.follow);
  label(pen, x, y + 0.1 * size, symbol, 1.6 * size, isWhite ? palette.INK : palette.PAPER);
}

function drawBoard({ frame: at, followed }) {
  const [{ pen, place, scale }, frame] = [camera, unpack(at)];
  const [size, width] = [Math.max(6, 0.35 * scale), clamp(scale / 16, 1.5, 4)];
  drawMaze(frame.sees, state.hasCoordinates);
  drawTrail(state, frame.sees, width);
  drawElements(frame, size);
  const recent = kills.slice(firstAfter(kills, at - KILL_SHOWN), firstAfter(kills, at));
  recent.filter(({ position }) => frame.sees(position)).forEach(({ position }) => burst(pen, ...place(position), 2 * size));
  const drawn = crowd(frame.players.filter(({ cell }) => frame.sees(cell)), place, size, ({ name, load }, x, y, radius) => {
    if (name === frame.toAct) disc(pen, x, y, 1.15 * radius + (name === data.ids[followed] ? 7 : 3), palette.BONUS);
    if (name === data.ids[followed]) followRing(pen, x, y, 0.95 * radius);
    drawToken(pen, x, y, radius, name);
    if (!eyes.value || name === eyes.value) drawLoad(pen, x, y, radius, name, load);
  });
  drawPairs(frame.pairs);
  drawAdvice(cellOf(followed, at), width);
  return drawn.map((token) => ({ ...token, player: data.ids.indexOf(token.name) }));
}

const deathOf = (player, at) => kills.find(({ frame, players }) => frame === at && players[0] === player);

/** At its death, a player is shown where it died, and not at the home to which it has returned. */
function shownCell({ frame, followed }) {
  return deathOf(followed, frame)?.position ?? cellOf(followed, frame);
}

function caption({ frame, followed }, place) {
  const viewer = data.ids.indexOf(eyes.value);
  if (viewer >= 0 && !shownCell({ frame, followed: viewer })) return `The ${data.players[viewer]} is not on the board, so it sees nothing`;
  const where = deathOf(followed, frame) ? `who is killed at ${place}` : place ? `at ${place}` : "who is not on the board";
  return `Following ${data.players[followed]}, ${where}`;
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
  board: labyrinth,
  describeCell: ([row, col]) => ["", ", white's home", ", black's home"][data.homes[row][col] + 1],
  chart: () => ({
    heading: "Score: white dashed, black solid",
    series: [0, 1].map((side) => ({ value: (frame) => pooled(data.frames[frame][1])[side], color: side ? theme.ink : theme.muted, dashed: !side })),
  }),
  legend: [...PIECES, ["kill", burst], ["has the go", (...at) => disc(...at, palette.BONUS)], ...(hasPairs ? [["named by a symbol", drawSymbol]] : [])],
  details: ({ message }) => (message === undefined ? [] : [element("code", {}, message)]),
  shownCell, caption, drawBoard, buildPanel,
});
