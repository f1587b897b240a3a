// Playback, the keys, and the order in which the page is drawn.

const state = { frame: 0, followed: 0, hasCoordinates: false };
const parts = [];
let [camera, timer] = [null, null];

function redraw() {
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
  const pick = (cell) => {
    const player = data.players.findIndex((_, each) => sameCell(cell, game.cellOf(each, state.frame)));
    follow(player < 0 ? state.followed : player);
  };
  const draw = () => {
    const own = game.cellOf(state.followed, state.frame);
    camera.aim(own);
    game.drawBoard(state);
    const where = (cell) => `(${cell[0]}, ${cell[1]})${game.describeCell(cell)}`;
    byId("place").textContent = camera.pointed
      ? `Cell ${where(camera.pointed)}`
      : `Following ${data.players[state.followed]}, ${own ? `at ${where(own)}` : "who is not on the board"}`;
  };
  camera = new Camera(game.board, draw, (cell) => cell && pick(cell));
  return draw;
}

/** `entries` are `[text, draw(pen, x, y, size)]`. */
function drawLegend(entries) {
  const step = (color) => (pen, x, y) => arrow(pen, [x - 24, y - 5], [x + 24, y - 5], 2.5, color);
  const all = [...entries, ["followed player's steps", step(theme.follow)], ...(data.adviser ? [["advised step", step(theme.advice)]] : [])];
  const canvases = all.map(() => element("canvas"));
  byId("legend").replaceChildren(...all.map(([text], index) => element("span", {}, canvases[index], text)));
  all.forEach(([, draw], index) => draw(surface(canvases[index]).pen, 12, 12, 9));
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
    coordinates: () => ((byId("coordinates").ariaPressed = state.hasCoordinates = !state.hasCoordinates), redraw()),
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
    }[event.key];
    // A control keeps the keys that work it.
    const isTaken = event.target.matches("select") || (event.key === " " && event.target.matches("button"));
    if (!action || isTaken || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  });
}

/** `game.buildPanel()` adds the game's own parts, which follow the result. */
function start(game) {
  byId("title").textContent = document.title = data.title;
  parts.push(boardPart(game), resultsPart());
  game.buildPanel();
  parts.push(chartPart(game.chart, jump));
  if (data.adviser) parts.push(advicePart(jump));
  const isMessage = ({ kind }) => kind === "message";
  const logs = [
    logPart("log", "Events", data.events.filter((event) => !isMessage(event)), game.details, jump, redraw),
    ...(data.events.some(isMessage) ? [logPart("messages", "Messages", data.events.filter(isMessage), game.details, jump, redraw)] : []),
  ];
  parts.push(...logs.map(({ draw }) => draw));
  wireControls(game, logs[0].log);
  const [system, paint] = [matchMedia("(prefers-color-scheme: dark)"), (isDark) => (useDarkScheme(isDark), drawLegend(game.legend), redraw())];
  system.onchange = () => paint(system.matches);
  byId("dark").onclick = () => paint(byId("dark").ariaPressed !== "true");
  paint(system.matches);
  // A notebook may lay a page out only when it is scrolled to.
  new ResizeObserver(() => (drawLegend(game.legend), redraw())).observe(byId("stage"));
}
