// A person's game. The server knows the rules, and sends the view to draw. A choice is an action of the text interface.

const [POLL_MILLISECONDS, WARNING_MINUTES] = [3000, 5];
const table = location.pathname.split("/").at(-1);
/** `hint` says what to do now. `isCutOff` is true while the server gives no state. */
let [state, camera, game, hint, isWaiting, isCutOff] = [data.state, null, null, "", false, false];

function note(text, isRefusal = false) {
  Object.assign(byId("note"), { textContent: text, className: isRefusal ? "refused" : "" });
}

function section(id, heading, ...children) {
  return byId("panel").appendChild(element("section", { id }, element("h2", {}, heading), ...children));
}

/** Throws the server's own words for a refusal. Any other failure, such as a proxy's, has no `status`. */
async function ask(route, body) {
  const options = body ? { method: "POST", body: JSON.stringify({ step: state.step, ...body }) } : { signal: AbortSignal.timeout(20000) };
  const response = await fetch(`${table}/${route}`, options).catch(() => null);
  if (response?.ok) return response.json();
  if (response?.headers.get("content-type")?.startsWith("text/plain") && ![502, 503, 504].includes(response.status)) {
    throw Object.assign(new Error(await response.text()), { status: response.status });
  }
  throw new Error("The server does not answer. This page keeps trying, and goes on when it is back.");
}

function showProblem(text, button) {
  byId("problem").hidden = !text;
  byId("problem").firstElementChild.textContent = text;
  for (const id of ["retry", "start-anew"]) byId(id).hidden = id !== button;
}

/** Shows what the server has now: another tab may have moved, or the server may have gone. */
async function refresh() {
  const asked = state;
  try {
    const next = await ask("state");
    if (state === asked && !isWaiting) show(next);
  } catch (error) {
    isCutOff = true;
    showProblem(error.message, error.status && "start-anew");
  }
}

const canAct = () => !(isWaiting || isCutOff || state.isOver || state.isBusy || state.hasFailed);

async function send(route, body) {
  document.body.ariaBusy = isWaiting = true;
  const [next, error] = await ask(route, body).then((reply) => [reply], (failure) => [null, failure]);
  document.body.ariaBusy = isWaiting = false;
  if (next) return show(next);
  if (error.status !== 422) await refresh();
  if (error.status && !state.isOver) note(error.message, true);
}

const act = (action, endsGo = true) => canAct() && send("act", { action, ends_go: endsGo });

function drawTable() {
  camera.aim(game.ownCell(state.view));
  game.drawBoard(state.view, state.marks);
}

function show(next, isFirst = false) {
  const [before, wasCutOff] = [state, isCutOff];
  [state, isCutOff] = [next, false];
  document.body.ariaBusy = state.isBusy;
  showProblem(state.hasFailed ? "An opponent does not answer. Your choices are kept." : "", "retry");
  const isNew = isFirst || ["step", "isOver", "view"].some((key) => JSON.stringify(state[key]) !== JSON.stringify(before[key]));
  if (isNew) showStep(before.view);
  if (state.minutesLeft <= WARNING_MINUTES) note(`Make a choice within ${state.minutesLeft > 1 ? `${state.minutesLeft} minutes` : "a minute"}, or you forfeit the game.`, true);
  else if (isNew || wasCutOff || before.minutesLeft <= WARNING_MINUTES) note(hint);
}

function showStep(before) {
  camera.dragged = null;
  byId("clock").textContent = state.isOver ? "Game over" : `Turn ${state.view.turn} of ${state.view.maxTurns}`;
  byId("ending").hidden = !state.isOver;
  byId("leave").hidden = state.isOver;
  byId("outcome").textContent = state.ending;
  if (state.isOver) byId("results").replaceChildren(resultsTable(state.results));
  byId("replay").href = `${table}/replay#${state.view.player}`;
  byId("story").hidden = !state.news.length;
  byId("news").replaceChildren(...state.news.toReversed().map(({ turn, text }) => element("div", {}, `By turn ${turn}: ${text}`)));
  const [advice, latest] = [game.update(state.view, before), state.news.filter(({ step }) => step === state.step)];
  hint = state.isOver ? state.ending : [...latest.map(({ text }) => text), advice].join(" ");
  drawTable();
}

const inputs = () => [...byId("panel").querySelectorAll("input")];
const moment = () => `${table} ${state.step}`;

function keepInputs() {
  kept.set("inputs", { moment: moment(), values: inputs().map((input) => [input.value, input.checked]) });
}

/** What was typed or ticked for this choice outlasts a reload. */
function restoreInputs() {
  const { moment: when, values } = kept.get("inputs") ?? {};
  if (when !== moment()) return;
  const changed = inputs().filter((input, index) => `${[input.value, input.checked]}` !== `${values[index]}`);
  inputs().forEach((input, index) => ([input.value, input.checked] = values[index]));
  changed.at(-1)?.dispatchEvent(new Event("input"));
}

function wireKeys() {
  // Space and Enter work a control only if Tab led to it. After a click, they do what the lesson says.
  let hasTabbed = false;
  addEventListener("pointerdown", () => (hasTabbed = false), true);
  addEventListener("keydown", (event) => {
    hasTabbed ||= event.key === "Tab";
    if (event.target.matches("input:not([type=checkbox])") || event.ctrlKey || event.metaKey || event.altKey) return;
    const code = event.code.replace("NumpadEnter", "Enter");
    if (["Space", "Enter"].includes(code) && event.target.matches("button, a, input, summary")) {
      if (hasTabbed) return event.repeat && event.preventDefault();
      event.preventDefault();
      event.target.blur();
    }
    if (!game.keys[code] || state.isOver) return;
    event.preventDefault();
    if (!event.repeat && canAct()) game.keys[code]();
  });
}

/** `update(view, before)` fills the game's panel, and returns what to do now. `keys` go by `event.code`. */
function start(own) {
  game = own;
  kept.set("table", table);
  camera = new Camera(game.board, drawTable, (cell) => cell && canAct() && game.pick(cell));
  byId("leave").onclick = () => canAct() && confirm("Give up this game?") && send("leave", {});
  byId("retry").onclick = () => isWaiting || send("retry", {});
  // The second half of a double click would make the next choice too, or hit whatever has moved under it.
  addEventListener("click", (event) => {
    if (event.detail < 2 || !event.target.closest("#board, aside button, aside a")) return;
    event.stopPropagation();
    event.preventDefault();
  }, true);
  wireKeys();
  const paint = () => (drawLegend(game.legend), drawTable());
  followScheme(paint, kept.get("dark"));
  show(state, true);
  restoreInputs();
  addEventListener("pagehide", keepInputs);
  byId("panel").addEventListener("input", keepInputs);
  new ResizeObserver(paint).observe(byId("stage"));
  const poll = async () => {
    if (!isWaiting && !state.isOver) await refresh();
    setTimeout(poll, POLL_MILLISECONDS);
  };
  setTimeout(poll, POLL_MILLISECONDS);
}
