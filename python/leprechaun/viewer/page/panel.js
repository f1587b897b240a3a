// The parts of the panel that both games have. Each returns a function that draws it for `{ frame, followed }`.

function section(heading, node, ...controls) {
  const title = element("h2", {}, heading);
  const isList = node.className === "log";
  const className = isList ? "grows" : ["results", "players"].includes(node.id) ? "shrinks" : "";
  const whole = element("section", { className }, element("div", { className: "filters" }, title, ...controls), node);
  byId(isList ? "lists" : "panel").append(whole);
  return { title, whole };
}

function choice(id, name, everything, options) {
  return element("select", { id, ariaLabel: name }, element("option", { value: "" }, everything), ...options.map(([value, text]) => element("option", { value }, text)));
}

function resultsPart() {
  const body = data.results ? resultsTable(data.results) : "This replay stops before the end of the game, so it has no result.";
  const { whole } = section(data.results ? "Result" : "Unfinished", element("div", { id: "results" }, body));
  return ({ frame }) => (whole.hidden = frame < lastFrame);
}

/** `content(player)` gives the row's children. */
function playersPart(heading, className, content, follow) {
  const rows = data.players.map((_, player) => element("button", { className: "row", onclick: () => follow(player) }, ...content(player)));
  rows.forEach((row, player) => (row.dataset.player = player));
  const list = element("div", { id: "players", className }, ...rows);
  section(heading, list);
  let shown = null;
  const draw = ({ followed }) => {
    rows.forEach((row, player) => (row.ariaPressed = player === followed));
    // Only the list moves, and only for a new player or size, so that it can be scrolled during playback.
    const { offsetTop, offsetHeight } = rows[followed];
    if (shown !== (shown = `${followed} ${list.clientHeight}`)) list.scrollTop = clamp(list.scrollTop, offsetTop + offsetHeight - list.clientHeight, offsetTop);
  };
  return { rows, draw };
}

/** `describe(followed)` gives a `heading`, and `series` of `{ value(frame), color, dashed }`. */
function chartPart(describe, jump) {
  const canvas = element("canvas", { id: "chart", className: "chart", role: "img", ariaLabel: "A chart of the game" });
  const { title } = section("", canvas);
  const stride = Math.ceil(data.frames.length / 600);
  const samples = [...data.frames.keys()].filter((frame) => frame % stride === 0 || frame === lastFrame);
  let left = 0;
  const span = () => canvas.clientWidth - left - 4;
  canvas.onclick = (event) => jump(Math.round(((event.offsetX - left) / span()) * lastFrame));
  return ({ frame, followed }) => {
    const [{ heading, series }, { pen, width, height }] = [describe(followed), surface(canvas)];
    const top = Math.max(1, ...series.flatMap(({ value }) => samples.map(value)));
    title.textContent = heading;
    left = 8 + 7 * `${top}`.length;
    const x = (at) => left + (span() * at) / Math.max(1, lastFrame);
    const y = (value) => height - 7 - ((height - 14) * value) / top;
    for (const value of [0, top]) label(pen, left / 2 - 2, y(value), value, 10, theme.muted);
    line(pen, [[x(0), y(top)], [x(0), y(0)], [width, y(0)]], 1, theme.muted);
    for (const { value, color, dashed } of series) {
      pen.setLineDash(dashed ? [3, 5] : []);
      line(pen, samples.map((at) => [x(at), y(value(at))]), 2, color);
    }
    pen.setLineDash([]);
    line(pen, [[x(frame), y(0)], [x(frame), y(top)]], 1.5, theme.follow);
  };
}

/** The list of events, with its filters. `details(event)` gives what follows an event's text. */
function logPart(id, heading, events, details, jump, redraw) {
  const log = new Moments(id, (event) => [event.text, ...details(event)], jump);
  const kinds = [...new Set(events.map(({ kind }) => kind))].sort();
  const player = choice(`${id}-player`, `${heading}: player`, "everybody", [...data.players.entries()]);
  const kind = choice(`${id}-kind`, `${heading}: kind`, "every kind", kinds.map((name) => [name, name]));
  const filter = () => log.fill(events.filter((event) => (!kind.value || event.kind === kind.value) && (!player.value || event.players.includes(Number(player.value)))));
  player.onchange = kind.onchange = () => (filter(), redraw());
  kind.hidden = kinds.length < 2;
  section(heading, log.node, player, kind);
  filter();
  return { log, draw: ({ frame }) => log.show(frame) };
}

/** By player: `{ frame, played, advised, chances }`. An action is an index of `data.actions`, or words. */
const decisions = Map.groupBy(data.decisions.map(([frame, player, played, advised, chances]) => ({ frame, player, played, advised, chances })), ({ player }) => player);

function decisionsAt({ frame, followed }) {
  const own = decisions.get(followed) ?? [];
  return own.slice(firstAfter(own, frame - 1), firstAfter(own, frame));
}

function advicePart(jump, redraw) {
  const named = (action) => (typeof action === "string" ? action : data.actions[action] ?? "no move");
  const compare = ({ played, advised }) => (played === advised ? `${named(played)}, as advised` : `${named(played)}, but the advice is ${named(advised)}`);
  const chip = (chance, action) => {
    const node = element("span", {}, `${named(action)}\n${(100 * chance).toFixed(0)}%`);
    node.style.setProperty("--full", `${100 * chance}%`);
    return node;
  };
  const thought = element("div", { id: "thought" });
  const differences = new Moments("differences", (decision) => [compare(decision)], jump);
  section(`Advice of ${data.adviser}`, thought);
  // Two trades are seldom the very same, and the engine makes them for many agents. So they have their own list.
  const isTrade = ({ played }) => typeof played === "string";
  const kind = choice("differences-kind", "Differences: kind", "moves", [["trades", "trades"]]);
  Object.assign(kind, { onchange: redraw, hidden: !data.decisions.some(([, , played]) => isTrade({ played })) });
  const { title } = section("", differences.node, kind);
  let [listed, own] = [null, []];
  return (state) => {
    const name = data.players[state.followed];
    if (listed !== (listed = `${state.followed} ${kind.value}`)) {
      own = (decisions.get(state.followed) ?? []).filter((decision) => isTrade(decision) === Boolean(kind.value));
      differences.fill(own.filter(({ played, advised }) => played !== advised));
    }
    title.textContent = `Where ${name} differs from it: ${differences.entries.length} of ${own.length} ${kind.value || "moves"}`;
    differences.show(state.frame);
    const lines = decisionsAt(state).map((decision) => element("div", {},
      element("div", { className: decision.played === decision.advised ? "" : "differs" }, `Plays ${compare(decision)}.`),
      element("div", { className: "chips" }, ...(decision.chances ?? []).flatMap((chance, action) => (chance > 0 ? [chip(chance, action)] : [])))));
    thought.replaceChildren(...(lines.length ? lines : [`This step has no decision of ${name}.`]));
  };
}
