// A person plays CELL.

const KEYS = { north_west: "W", north_east: "E", west: "A", east: "D", south_west: "Z", south_east: "X" };
const sum = (counts) => counts.reduce((a, b) => a + b);
/** Where everybody stood at the person's last move, and the trade that the table shows. */
let [earlier, proposed] = [[], null];

function marble(color) {
  const node = element("span", { className: "marble" });
  node.style.background = palette.MARBLES[color];
  return node;
}

const bars = sackBars();
section("sack", `Your sack. You need ${state.view.goal} of each colour.`, element("span", { className: "bars" }, ...bars));
const steps = section("moves", "Your step", element("div", { id: "steps" })).lastChild;

const reserves = data.colorNames.map((name) => element("input", { type: "number", min: 0, inputMode: "numeric", ariaLabel: `Keep ${name}`, oninput: useReserves }));
const lines = data.colorNames.map((name, color) => element("tr", {}, element("td", {}, marble(color), ` ${name}`), element("td"), element("td"), element("td", {}, reserves[color]), element("td")));
const worth = element("div", { id: "worth" });
const trade = element("button", { id: "trade", className: "main", onclick: () => proposed && act(proposed) }, "Trade");
section("offer", "An offer. Say what to keep, and the rest buys all the marbles that it can.",
  element("table", {}, element("tr", {}, ...["colour", "rate", "you own", "keep", "after"].map((text) => element("th", {}, text))), ...lines),
  worth,
  element("div", { className: "buttons" }, trade,
    element("button", { id: "suggest", onclick: useSuggestion }, "Suggest one"),
    element("button", { id: "no-trade", onclick: () => act(`sack ${state.view.sack.join(" ")}`) }, "No trade")));
const seats = section("seats", "Players", element("div")).lastChild;

function propose(preview, opening) {
  proposed = preview && `sack ${preview.sack.join(" ")}`;
  trade.disabled = !preview;
  lines.forEach((row, color) => (row.lastChild.textContent = preview?.sack[color] ?? ""));
  worth.textContent = preview
    ? `${opening} gives a worth of ${preview.given.toFixed(1)} for ${preview.received.toFixed(1)}, and turns your ${sum(state.view.sack)} marbles into ${sum(preview.sack)}.${preview.wins ? " It wins!" : ""}`
    : opening;
}

function useSuggestion() {
  const { suggested, reserves: usual } = state.view.offer;
  reserves.forEach((input, color) => (input.value = usual[color]));
  useReserves.latest = null;
  propose(suggested, "The suggested trade");
}

async function useReserves() {
  const action = (useReserves.latest = `keep ${reserves.map((input) => input.value || 0).join(" ")}`);
  propose(null, worth.textContent);
  const reply = await ask("preview", { action }).then((preview) => [preview, "This trade"], (error) => [null, error.message]);
  if (action === useReserves.latest) propose(...reply); // answers may arrive out of order
}

function update(view, before) {
  const isNew = view.turn !== before.turn || Boolean(view.offer) !== Boolean(before.offer);
  if (isNew && !before.offer) earlier = before.cells;
  fillBars(bars, view.sack, view.goal);
  document.body.classList.toggle("trading", Boolean(view.offer));
  byId("offer").hidden = !view.offer;
  byId("moves").hidden = Boolean(view.offer) || state.isOver;
  byId("seats").hidden = state.isOver;
  seats.replaceChildren(...["you", ...data.opponents].map((name, seat) => element("div", { className: "line" },
    element("span", { className: "badge" }, seat), element("span", { className: "name" }, name), element("span", { className: "state" }, view.status[seat]))));
  steps.replaceChildren(...Object.entries(KEYS).map(([action, key]) => {
    const { cell: [row, col], isLegal } = view.moves.find((move) => move.action === action);
    const color = data.colors[row]?.[col] ?? -1;
    return element("button", { disabled: !isLegal, onclick: () => act(action) }, element("kbd", {}, key), element("span", { className: "name" }, action.replace("_", " ")), ...(color < 0 ? [] : [marble(color)]));
  }));
  if (view.offer) {
    lines.forEach((row, color) => {
      Object.assign(row.children[1], { textContent: view.offer.rates[color].toFixed(3), title: view.offer.rates[color] });
      row.children[2].textContent = view.sack[color];
    });
    useSuggestion();
    return "The leprechaun offers a trade. Enter accepts the one that is shown.";
  }
  const hasFled = isNew && !before.offer && before.leprechauns.some((cell) => sameCell(cell, view.cells[view.player]));
  return `${hasFled ? "A rival arrived with you, and the leprechaun fled. " : ""}Step to a marked cell.`;
}

function drawBoard({ cells, leprechauns, moves, player }) {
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
  if (state.view.offer) note("Answer the offer first.", true);
  else if (move) act(move.action);
  else if (!state.isOver) note("You can step only to a cell beside yours.", true);
}

reserves.forEach((input) => (input.onkeydown = (event) => event.key === "Enter" && trade.click()));
start({
  board: hexagon,
  legend: [["you", (pen, x, y, size) => (followRing(pen, x, y, size - 3), drawToken(pen, x, y, size - 3, 0))], ["rival", (...at) => drawToken(...at, 1)], ["leprechaun", drawHat]],
  keys: { ...Object.fromEntries(Object.entries(KEYS).map(([action, key]) => [`Key${key}`, () => act(action)])), Enter: () => state.view.offer && trade.click() },
  ownCell: (view) => view.cells[view.player],
  update, drawBoard, pick,
});
