"use strict";
// The controls and the drawing tools. Text reaches the page through `element` and canvases only.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const palette = data.palette;

function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function section(title, node) {
  byId("panel").append(element("h2", {}, title), node);
  return node;
}

/** A cleared context that counts in CSS pixels. */
function surface(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(pen, { textAlign: "center", textBaseline: "middle", lineJoin: "round", lineCap: "round" });
  return { pen, width, height };
}

function regular(x, y, radius, corners) {
  const angle = (corner) => (2 * Math.PI * corner) / corners;
  return Array.from({ length: corners }, (_, i) => [x + radius * Math.sin(angle(i)), y - radius * Math.cos(angle(i))]);
}

function trace(pen, points) {
  pen.beginPath();
  points.forEach(([x, y]) => pen.lineTo(x, y));
}

function polygon(pen, points, fill) {
  trace(pen, points);
  pen.fillStyle = fill;
  pen.fill();
}

function line(pen, points, width, color) {
  trace(pen, points);
  Object.assign(pen, { lineWidth: width, strokeStyle: color }).stroke();
}

function disc(pen, x, y, radius, fill, outline) {
  pen.beginPath();
  pen.arc(x, y, Math.max(radius, 0), 0, 2 * Math.PI);
  Object.assign(pen, { fillStyle: fill, strokeStyle: outline, lineWidth: Math.max(1, radius / 7) });
  pen.fill();
  pen.stroke();
}

function label(pen, x, y, text, size, color) {
  if (size >= 5) Object.assign(pen, { font: `600 ${size}px system-ui, sans-serif`, fillStyle: color }).fillText(text, x, y);
}

function burst(pen, x, y, radius) {
  const [outer, inner] = [regular(x, y, radius, 16), regular(x, y, 0.65 * radius, 16)];
  const points = outer.map((point, corner) => (corner % 2 ? inner[corner] : point));
  polygon(pen, points, "white");
  line(pen, [...points, points[0]], 2, palette.INK);
}

/** Calls `draw(piece, x, y, radius)`, with those that share a cell in a ring. */
function crowd(pieces, centre, radius, draw) {
  const cells = new Map();
  pieces.forEach((piece) => cells.set(`${piece.cell}`, [...(cells.get(`${piece.cell}`) ?? []), piece]));
  for (const group of cells.values()) {
    const alone = group.length === 1;
    const places = regular(...centre(group[0].cell), alone ? 0 : 0.62 * radius, group.length);
    group.forEach((piece, index) => draw(piece, ...places[index], alone ? radius : 0.65 * radius));
  }
}

/** Lines over all frames, `{ values, color, dashed }` each, with a mark at the current one. */
function chart(canvas, series, top, at) {
  const { pen, width, height } = surface(canvas);
  const x = (frame) => 34 + ((width - 38) * frame) / Math.max(1, data.frames.length - 1);
  const y = (value) => height - 8 - ((height - 16) * value) / top;
  for (const value of [0, top]) label(pen, 16, y(value), value < 1e4 ? value : value.toExponential(0), 10, palette.MUTED);
  line(pen, [[x(0), y(top)], [x(0), y(0)], [width, y(0)]], 1, palette.MUTED);
  for (const { values, color, dashed } of series) {
    const stride = Math.ceil(values.length / 600);
    pen.setLineDash(dashed ? [3, 5] : []);
    line(pen, values.flatMap((value, frame) => (frame % stride ? [] : [[x(frame), y(value)]])), 2, color);
  }
  pen.setLineDash([]);
  line(pen, [[x(at), y(0)], [x(at), y(top)]], 1, palette.INK);
}

/** Wires up the controls. Returns a function that draws the current frame again. */
function start(framesPerSecond, draw) {
  const [scrub, speed, last] = [byId("scrub"), byId("speed"), data.frames.length - 1];
  let [frame, timer] = [0, null];
  const show = (index) => {
    frame = scrub.value = Math.max(0, Math.min(last, index));
    draw(frame);
  };
  const pause = () => {
    timer = clearInterval(timer) ?? null;
    byId("play").textContent = "Play";
  };
  const play = () => {
    pause();
    if (frame === last) show(0);
    const rate = framesPerSecond * speed.value;
    const leap = Math.ceil(rate / 30);
    timer = setInterval(() => (show(frame + leap), frame === last && pause()), (1000 * leap) / rate);
    byId("play").textContent = "Pause";
  };
  const jump = (index) => (pause(), show(index));
  const toggle = () => (timer === null ? play() : pause());
  const shift = (by) => {
    speed.selectedIndex = Math.max(0, Math.min(speed.length - 1, speed.selectedIndex + by));
    if (timer !== null) play();
  };
  scrub.max = last;
  scrub.oninput = () => jump(Number(scrub.value));
  speed.onchange = () => shift(0);
  const buttons = { first: () => jump(0), back: () => jump(frame - 1), play: toggle, next: () => jump(frame + 1), last: () => jump(last) };
  for (const [id, action] of Object.entries(buttons)) byId(id).onclick = action;
  addEventListener("keydown", (event) => {
    const leap = event.shiftKey ? 10 : 1;
    const action = {
      " ": toggle, Home: buttons.first, End: buttons.last, ArrowLeft: () => jump(frame - leap), ArrowRight: () => jump(frame + leap),
      "+": () => shift(1), "=": () => shift(1), "-": () => shift(-1),
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  });
  new ResizeObserver(() => show(frame)).observe(byId("stage"));
  show(0);
  return () => show(frame);
}
