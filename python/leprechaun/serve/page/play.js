// A person's game. The server knows the rules, and sends the view to draw. A choice is an action of the text interface.

let [state, camera, game, isWaiting] = [data.state, null, null, false];

function note(text, isRefusal = false) {
  Object.assign(byId("note"), { textContent: text, className: isRefusal ? "refused" : "" });
}

function section(id, heading, ...children) {
  return byId("panel").appendChild(element("section", { id }, element("h2", {}, heading), ...children));
}

/** Throws the server's own words for a refusal. */
async function ask(route, body) {
  const options = body && { method: "POST", body: JSON.stringify({ step: state.step, ...body }) };
  const response = await fetch(`${location.pathname}/${route}`, options).catch(() => {
    throw new Error("The server does not answer.");
  });
  if (!response.ok) throw Object.assign(new Error(await response.text()), { status: response.status });
  return response.json();
}

async function send(route, body) {
  if (isWaiting || state.isOver) return;
  document.body.ariaBusy = isWaiting = true;
  try {
    show(await ask(route, body));
  } catch (error) {
    if (error.status === 409) show(await ask("state")); // another tab has moved
    note(error.message, true);
  } finally {
    document.body.ariaBusy = isWaiting = false;
  }
}

const act = (action, endsGo = true) => send("act", { action, ends_go: endsGo });

function drawTable() {
  camera.aim(game.ownCell(state.view));
  game.drawBoard(state.view);
}

function show(next) {
  const before = state.view;
  [state, camera.dragged] = [next, null];
  byId("clock").textContent = state.isOver ? "Game over" : `Turn ${state.view.turn} of ${state.view.maxTurns}`;
  byId("ending").hidden = !state.isOver;
  byId("leave").hidden = state.isOver;
  if (state.isOver) byId("results").replaceChildren(resultsTable(state.results));
  byId("replay").href = `${location.pathname}/replay#${state.view.player}`;
  const hint = game.update(state.view, before);
  note(state.isOver ? "" : hint);
  drawTable();
}

/** `update(view, before)` fills the game's panel, and returns what to do now. `keys` go by `event.code`. */
function start(own) {
  game = own;
  camera = new Camera(game.board, drawTable, (cell) => cell && game.pick(cell));
  byId("leave").onclick = () => confirm("Give up this game?") && send("leave", {});
  addEventListener("keydown", (event) => {
    const action = game.keys[event.code];
    const isTaken = event.target.matches("input:not([type=checkbox])") || (["Space", "Enter"].includes(event.code) && event.target.matches(":is(button, a, input, summary):focus-visible"));
    if (!action || isTaken || state.isOver || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  });
  const paint = () => (drawLegend(game.legend), drawTable());
  followScheme(paint);
  show(state);
  new ResizeObserver(paint).observe(byId("stage"));
}
