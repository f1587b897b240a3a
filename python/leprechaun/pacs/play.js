// A person plays PACS.

const ARROWS = { ArrowUp: [-1, 0], ArrowRight: [0, 1], ArrowDown: [1, 0], ArrowLeft: [0, -1] };
const spoken = (id) => id.replaceAll("_", " ");

const scores = [0, 1].map(() => element("span", { className: "score" }));
section("score", "Score", ...["white", "black"].map((team, side) => element("div", { className: "line" },
  element("span", { className: `badge ${team}` }, team[0].toUpperCase()),
  element("span", { className: "name" }, state.view.player.startsWith(team) ? "your team" : data.opponents[0]), scores[side])));
const [mine, spare] = ["mine", "spare"].map((id) => element("input", { id, type: "checkbox" }));
const message = element("input", { id: "message", maxLength: 3, autocomplete: "off", autocapitalize: "off" });
section("go", "Your go",
  element("div", { className: "buttons" }, element("button", { id: "stop", className: "main", onclick: stop }, "End my go here")),
  element("label", {}, spare, "Let me use the moves that are left after a click"),
  element("label", {}, mine, "Lay a mine on the cell that I leave"),
  element("label", {}, `With my next move, say to ${state.view.isOverheard ? "both teams" : "my team"}:`, message));
const heard = section("heard", "Messages. Bots use a code of their own.", element("div")).lastChild;
/** The step at which the person's go ended by itself, as its moves ran out. They may still mean to end that go. */
let spentAt = null;

const BAD_MESSAGE = "A message can have only letters without accents, digits and punctuation.";
const isSayable = () => /^[ -~]*$/.test(message.value);

message.onkeydown = (event) => {
  if (event.key !== "Enter" && event.key !== "Escape") return;
  if (!isSayable()) return note(BAD_MESSAGE, true);
  message.blur();
  note(message.value ? "Your message will be sent with your next move, or when you end your go." : hint);
};

async function order(action, endsGo) {
  if (!isSayable()) return note(BAD_MESSAGE, true);
  const [before, extras] = [state, [mine.checked && "mine", message.value && `say ${JSON.stringify(message.value)}`]];
  await act([action, ...extras.filter(Boolean)].join(" "), endsGo);
  const isSameGo = state.view.turn === before.view.turn && state.view.player === before.view.player;
  if (!endsGo && !isSameGo) spentAt = state.step;
}

function stop() {
  if (spentAt === state.step) note("Your last go had already ended, as its moves were used up. This is your next go.", true);
  else if (mine.checked) note("A mine is laid on the cell that you leave. Take a step, or untick the box.", true);
  else order("stop", true);
  spentAt = null;
}

function goTo(cell, endsGo) {
  const { cell: here, reach, movesLeft, players } = state.view;
  if (sameCell(cell, here)) note("You are here. To stay, end your go.", true);
  else if (reach.some((each) => sameCell(each, cell))) order(`go ${cell.join(" ")}`, endsGo);
  else if (Object.values(players).some((each) => sameCell(each, cell))) note("A player is there, and you cannot go to it now.", true);
  else if (data.homes[cell[0]][cell[1]] === Number(state.view.player.startsWith("white"))) note("You cannot enter the other team's homes.", true);
  else note(`You cannot get there with ${moves(movesLeft)}. Choose a marked cell.`, true);
}

const moves = (count) => `${count} move${count === 1 ? "" : "s"}`;

function update(view, before) {
  scores.forEach((node, side) => (node.textContent = view.score[side]));
  byId("go").hidden = byId("heard").hidden = state.isOver;
  [mine.checked, mine.parentNode.hidden, message.value, message.disabled] = [false, !view.canMine, "", !view.canTalk];
  heard.replaceChildren(...Object.entries(view.messages).map(([id, text]) => element("div", { className: "line" },
    element("span", { className: `badge ${id.split("_")[0]}` }, initials(id)), element("span", { className: "name" }, spoken(id)), element("code", {}, text))));
  const gains = ["White", "Black"].flatMap((team, side) => (view.score[side] > before.score[side] ? [`${team} scored ${view.score[side] - before.score[side]}. `] : []));
  const load = view.load ? `, and carry ${view.load}` : "";
  return `${gains.join("")}You are the ${spoken(view.player)}, with ${moves(view.movesLeft)} left${load}.`;
}

function drawBoard(view, { mines, deaths }) {
  const [{ pen, place, scale }, sight] = [camera, new Set(view.sight)];
  const size = Math.max(6, 0.35 * scale);
  drawMaze(([row, col]) => sight.has(row * cols + col), false);
  Object.assign(pen, { globalAlpha: 0.22, fillStyle: theme.follow });
  (state.isOver ? [] : view.reach.slice(1)).map(place).forEach(([x, y]) => pen.fillRect(x - 0.38 * scale, y - 0.38 * scale, 0.76 * scale, 0.76 * scale));
  pen.globalAlpha = 1;
  Object.values(deaths).forEach((cell) => burst(pen, ...place(cell), 1.3 * size));
  drawElements({ ...view, mines: [...view.mines, ...mines] }, size);
  const players = Object.entries({ ...view.players, ...(view.cell && { [view.player]: view.cell }) }).map(([name, cell]) => ({ name, cell }));
  crowd(players, place, size, ({ name }, x, y, radius) => {
    if (name === view.player) followRing(pen, x, y, 0.95 * radius);
    drawToken(pen, x, y, radius, name);
    if (name === view.player) drawLoad(pen, x, y, radius, name, view.load);
  });
}

/** A click on the cell behind a wall may lead round it, and a key must not. */
function stepTo(way) {
  const [[row, col], [down, across]] = [state.view.cell, Object.values(ARROWS)[way]];
  if ((data.walls[row][col] >> way) & 1) note("A wall is in the way.", true);
  else goTo([row + down, col + across], false);
}

start({
  board: labyrinth,
  legend: [...PIECES, ["your death", burst]],
  keys: { ...Object.fromEntries(Object.keys(ARROWS).map((key, way) => [key, () => stepTo(way)])), Space: stop },
  ownCell: (view) => view.cell,
  pick: (cell) => goTo(cell, !spare.checked),
  update, drawBoard,
});
