// Playback, the keys, and the order in which the page is drawn.

const lastFrame = data.frames.length - 1;
/** The address may name the player to follow. */
const state = { frame: 0, followed: Math.max(0, data.ids?.indexOf(location.hash.slice(1)) ?? 0), hasCoordinates: false };
const parts = [];
let [camera, timer] = [null, null];

function redraw() {
  if (camera.isTouched) camera.pointed = null;
  byId("scrub").value = state.frame;
  byId("clock").textContent = `Turn ${data.turns[state.frame]} of ${data.maxTurns}`;
  parts.forEach((draw) => draw(state));
}

function show(frame) {
  state.frame = clamp(frame, 0, lastFrame);
  redraw();
}

function pause() {
  clearInterval(timer);
  timer = null;
  byId("play").textContent = "Play";
}

function jump(frame) {
  pause();
  show(frame);
}

function follow(player) {
  [state.followed, camera.dragged] = [player, null];
  redraw();
}

/** Draws the adviser's move, where it is another than the one made from that cell. */
function drawAdvice(cell, width) {
  for (const { played, advised } of decisionsAt(state)) {
    const step = played !== advised && data.steps[advised];
    if (step) arrow(camera.pen, camera.place(cell), camera.place([cell[0] + step[0], cell[1] + step[1]]), width, theme.advice);
  }
}

function boardPart(game) {
  let tokens = [];
  const pick = (cell, { offsetX, offsetY }) => {
    const gap = ({ x, y }) => Math.hypot(x - offsetX, y - offsetY);
    const [nearest] = tokens.filter((token) => sameCell(token.cell, cell)).sort((a, b) => gap(a) - gap(b));
    if (nearest) follow(nearest.player);
    else draw();
  };
  const draw = () => {
    const own = game.shownCell(state);
    camera.aim(own);
    tokens = game.drawBoard(state);
    const where = (cell) => `(${cell[0]}, ${cell[1]})${game.describeCell(cell)}`;
    byId("place").textContent = camera.pointed ? `Cell ${where(camera.pointed)}` : game.caption(state, own && where(own));
  };
  camera = new Camera(game.board, draw, pick);
  return draw;
}

function legendOf(game) {
  const step = (color) => (pen, x, y) => arrow(pen, [x - 24, y - 5], [x + 24, y - 5], 2.5, color);
  return [...game.legend, ["followed player's steps", step(theme.follow)], ...(data.adviser ? [["advised step", step(theme.advice)]] : [])];
}

/** It zooms in as far as they need to be read. */
function toggleCoordinates() {
  byId("coordinates").ariaPressed = state.hasCoordinates = !state.hasCoordinates;
  if (state.hasCoordinates) camera.zoomTo(Math.max(camera.zoom, camera.board.scaleForCoordinates / camera.fit));
  redraw();
}

function wireControls(game, log) {
  const [scrub, speed] = [byId("scrub"), byId("speed")];
  const play = () => {
    pause();
    if (state.frame === lastFrame) show(0);
    const rate = game.framesPerSecond * speed.value;
    const leap = Math.ceil(rate / 30);
    timer = setInterval(() => (show(state.frame + leap), state.frame === lastFrame && pause()), (1000 * leap) / rate);
    byId("play").textContent = "Pause";
  };
  const shiftSpeed = (by) => {
    speed.selectedIndex = clamp(speed.selectedIndex + by, 0, speed.length - 1);
    if (timer !== null) play();
  };
  const toEvent = (index) => log.entries[index] && jump(log.entries[index].frame);
  const buttons = {
    first: () => jump(0),
    back: () => jump(state.frame - 1),
    play: () => (timer === null ? play() : pause()),
    next: () => jump(state.frame + 1),
    last: () => jump(lastFrame),
    "back-turn": () => jump(data.turns.indexOf(data.turns[Math.max(0, state.frame - 1)])),
    "next-turn": () => jump(data.turns.lastIndexOf(data.turns[state.frame]) + 1),
    "back-event": () => toEvent(firstAfter(log.entries, state.frame - 1) - 1),
    "next-event": () => toEvent(firstAfter(log.entries, state.frame)),
    coordinates: toggleCoordinates,
  };
  for (const [id, action] of Object.entries(buttons)) byId(id).onclick = action;
  byId("by-turn").hidden = !game.hasMovesWithinTurns;
  scrub.max = lastFrame;
  scrub.oninput = () => jump(Number(scrub.value));
  speed.onchange = () => shiftSpeed(0);
  addEventListener("keydown", (event) => {
    const leap = event.shiftKey ? 10 : 1;
    const action = {
      " ": buttons.play, Home: buttons.first, End: buttons.last,
      ArrowLeft: () => jump(state.frame - leap), ArrowRight: () => jump(state.frame + leap),
      "[": buttons["back-turn"], "]": buttons["next-turn"], p: buttons["back-event"], n: buttons["next-event"],
      "+": () => shiftSpeed(1), "=": () => shiftSpeed(1), "-": () => shiftSpeed(-1),
    }[event.key.length === 1 ? event.key.toLowerCase() : event.key];
    const isTaken = event.key === " " && event.target.matches("button, select");
    if (!action || isTaken || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    if (event.target.matches("select")) event.target.blur(); // Firefox would change it all the same
    action();
  });
}

/** `game.buildPanel()` adds the game's own parts, which follow the result. */
function start(game) {
  byId("title").textContent = document.title = data.title;
  parts.push(boardPart(game), resultsPart());
  game.buildPanel();
  parts.push(chartPart(game.chart, jump));
  if (data.adviser) parts.push(advicePart(jump, redraw));
  const isMessage = ({ kind }) => kind === "message";
  const logs = [
    logPart("log", "Events", data.events.filter((event) => !isMessage(event)), game.details, jump, redraw),
    ...(data.events.some(isMessage) ? [logPart("messages", "Messages", data.events.filter(isMessage), game.details, jump, redraw)] : []),
  ];
  parts.push(...logs.map(({ draw }) => draw));
  wireControls(game, logs[0].log);
  const paint = () => (drawLegend(legendOf(game)), redraw());
  followScheme(paint);
  // A notebook may lay a page out only when it is scrolled to.
  new ResizeObserver(paint).observe(byId("stage"));
}
