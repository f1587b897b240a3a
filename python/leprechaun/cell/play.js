// A person plays CELL.

const KEYS = { north_west: "W", north_east: "E", west: "A", east: "D", south_west: "Z", south_east: "X" };
const EXITS = { won: "reached the goal", stuck: "stuck", disqualified: "forfeited" };
const sum = (counts) => counts.reduce((a, b) => a + b);
/** The trade that the table shows, and the latest request for a preview of one. */
let [proposed, previewing] = [null, null];

function marble(color) {
  const node = element("span", { className: "marble" });
  node.style.background = palette.MARBLES[color];
  return node;
}

const bars = sackBars();
section("sack", `Your sack. You need ${state.view.goal} of each colour.`, element("span", { className: "bars" }, ...bars));
const steps = Object.entries(KEYS).map(([action, key]) => element("button", { onclick: () => step(action) },
  element("kbd", {}, key), element("span", { className: "name" }, action.replace("_", " ")), element("span")));
section("moves", "Your step", element("div", { id: "steps" }, ...steps));

const reserves = data.colorNames.map((name) => element("input", { type: "number", min: 0, max: 1e14, inputMode: "numeric", ariaLabel: `Keep ${name}`, oninput: useReserves }));
const [rates, owned, after] = [0, 1, 2].map(() => data.colorNames.map(() => element("td")));
const row = (heading, cells) => element("tr", {}, element("th", {}, heading), ...cells);
const worth = element("div", { id: "worth" });
const trade = element("button", { id: "trade", className: "main", onclick: accept }, "Trade");
section("offer", `Say how many to keep, and the rest buys all that it can. The goal is ${state.view.goal} of each.`,
  element("table", {},
    row("", data.colorNames.map((name, color) => element("th", { title: name }, marble(color), ` ${letter(color)}`))),
    row("rate", rates), row("own", owned), row("keep", reserves.map((input) => element("td", {}, input))), row("after", after)),
  element("div", { className: "buttons" }, trade,
    element("button", { id: "suggest", onclick: useSuggestion }, "Suggest one"),
    element("button", { id: "no-trade", onclick: () => act(`sack ${state.view.sack.join(" ")}`) }, "No trade")),
  worth);
const seats = section("seats", "Players", element("div")).lastChild;

function propose(preview, opening) {
  proposed = preview && `sack ${preview.sack.join(" ")}`;
  trade.disabled = !preview;
  after.forEach((cell, color) => (cell.textContent = preview?.sack[color] ?? ""));
  worth.textContent = preview
    ? `${opening} gives marbles worth ${preview.given.toFixed(1)} for marbles worth ${preview.received.toFixed(1)}, and turns your ${sum(state.view.sack)} into ${sum(preview.sack)}.${preview.wins ? " It reaches the goal!" : ""}`
    : opening;
}

function useSuggestion() {
  const { suggested, reserves: usual } = state.view.offer;
  reserves.forEach((input, color) => (input.value = usual[color]));
  previewing = null;
  propose(suggested, "The suggested trade");
}

function useReserves() {
  [proposed, previewing] = [null, null];
  const wrong = reserves.findIndex((input) => !input.validity.valid);
  if (wrong >= 0) return propose(null, `Say how many ${data.colorNames[wrong]} marbles to keep, as a whole number from 0 up.`);
  const action = `keep ${reserves.map((input) => Number(input.value)).join(" ")}`;
  const asked = ask("preview", { action }).then((preview) => [preview, "This trade"], (error) => [null, error.message]);
  const own = asked.then((reply) => own === previewing && propose(...reply)); // answers may arrive out of order
  previewing = own;
}

async function accept() {
  await previewing;
  if (proposed && state.view.offer) act(proposed);
}

function colorAt([row, col]) {
  return data.colors[row]?.[col] ?? -1;
}

function step(action) {
  const { cell, isLegal } = state.view.moves.find((move) => move.action === action);
  if (state.view.offer) note("Answer the offer first.", true);
  else if (isLegal) act(action);
  else if (colorAt(cell) < 0) note("That step leads off the board.", true);
  else note(`You have no ${data.colorNames[colorAt(cell)]} marble to pay for that step.`, true);
}

function update(view) {
  fillBars(bars, view.sack, view.goal);
  document.body.classList.toggle("trading", Boolean(view.offer));
  byId("offer").hidden = !view.offer;
  byId("moves").hidden = Boolean(view.offer) || state.isOver;
  byId("seats").hidden = state.isOver;
  seats.replaceChildren(...["you", ...data.opponents].map((name, seat) => element("div", { className: "line" },
    element("span", { className: "badge" }, seat), element("span", { className: "name" }, name), element("span", { className: "state" }, EXITS[view.status[seat]] ?? ""))));
  Object.keys(KEYS).forEach((action, index) => {
    const { cell, isLegal } = view.moves.find((move) => move.action === action);
    steps[index].disabled = !isLegal;
    steps[index].lastChild.replaceWith(colorAt(cell) < 0 ? element("span") : marble(colorAt(cell)));
  });
  if (!view.offer) return "Step to a marked cell.";
  view.offer.rates.forEach((rate, color) => {
    Object.assign(rates[color], { textContent: rate.toFixed(rate < 10 ? 3 : 2), title: rate });
    owned[color].textContent = view.sack[color];
  });
  useSuggestion();
  return "The leprechaun offers a trade. Enter accepts the one that is shown.";
}

function drawBoard({ cells, leprechauns, moves, player }, { earlier }) {
  const [{ pen, place, scale }, radius] = [camera, camera.scale / Math.sqrt(3)];
  const [size, width] = [Math.max(8, 0.36 * scale), clamp(scale / 14, 1.5, 4)];
  drawCells(false);
  for (const { cell } of moves.filter(({ isLegal }) => isLegal)) {
    const corners = regular(...place(cell), 0.84 * radius, 6);
    for (const [thickness, color] of [[width + 2.5, theme.paper], [width, theme.follow]]) line(pen, [...corners, corners[0]], thickness, color);
  }
  cells.forEach((cell, seat) => seat !== player && cell && earlier[seat] && arrow(pen, place(earlier[seat]), place(cell), 0.7 * width, theme.ink));
  leprechauns.forEach((cell) => drawHat(pen, ...place(cell), size));
  crowd(cells.map((cell, seat) => ({ cell, seat })).filter(({ cell }) => cell), place, size, ({ seat }, x, y, reach) => {
    if (seat === player) followRing(pen, x, y, reach);
    drawToken(pen, x, y, reach, seat);
  });
}

function pick(cell) {
  const move = state.view.moves.find((each) => sameCell(each.cell, cell));
  if (move) step(move.action);
  else note(state.view.offer ? "Answer the offer first." : "You can step only to a cell beside yours.", true);
}

for (const input of reserves) {
  input.onfocus = () => input.select();
  input.onkeydown = (event) => {
    if (event.key === "Enter" && !event.repeat) accept();
  };
}
start({
  board: hexagon,
  legend: [["you", (pen, x, y, size) => (followRing(pen, x, y, size - 3), drawToken(pen, x, y, size - 3, 0))], ["rival", (...at) => drawToken(...at, 1)], ["leprechaun", drawHat]],
  keys: { ...Object.fromEntries(Object.entries(KEYS).map(([action, key]) => [`Key${key}`, () => step(action)])), Enter: accept },
  ownCell: (view) => view.cells[view.player],
  update, drawBoard, pick,
});
