"use strict";
// Elements and shapes. Text reaches the page through `element`, `textContent` and canvases only.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const palette = data.palette;
const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
const sameCell = (a, b) => Boolean(a && b) && a[0] === b[0] && a[1] === b[1];
/** The colours that change with the scheme, as the style sheet has them. */
const theme = {};

function useDarkScheme(isDark) {
  document.documentElement.classList.toggle("dark", isDark);
  byId("dark").ariaPressed = isDark;
  const style = getComputedStyle(document.documentElement);
  for (const name of ["paper", "ink", "muted", "floor", "wall", "unseen", "follow", "advice"]) theme[name] = style.getPropertyValue(`--${name}`);
}

/** Starts in the system's scheme unless `startsDark` is given, and follows the system and the button. */
function followScheme(onChange, startsDark) {
  const [system, use] = [matchMedia("(prefers-color-scheme: dark)"), (isDark) => (useDarkScheme(isDark), onChange())];
  system.onchange = () => use(system.matches);
  byId("dark").onclick = () => use(byId("dark").ariaPressed !== "true");
  use(startsDark ?? system.matches);
}

function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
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

function disc(pen, x, y, radius, fill, outline = fill) {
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
  line(pen, [...points, points[0]], Math.min(2, radius / 8), palette.INK);
}

/** An arrow over the middle of a step, clear of the letters at both its ends, and of a step back. */
function arrow(pen, [x, y], [toX, toY], width, color) {
  const at = (along, aside = 0) => [x + along * (toX - x) - aside * (toY - y), y + along * (toY - y) + aside * (toX - x)];
  const hasLetters = Math.hypot(toX - x, toY - y) >= 14.5;
  const strokes = hasLetters ? [at(0.34, 0.11), at(0.66, 0.11), at(0.56, 0.19), at(0.66, 0.11), at(0.56, 0.03)] : [at(0.1), at(0.9)];
  line(pen, strokes, width + 2.5, theme.paper);
  line(pen, strokes, width, color);
}

function followRing(pen, x, y, radius) {
  disc(pen, x, y, 1.15 * radius + 4, theme.paper);
  disc(pen, x, y, 1.15 * radius + 3, theme.follow);
}

/** Calls `draw(piece, x, y, radius)`, with those that share a cell in a ring. It returns the pieces with their `x` and `y`. */
function crowd(pieces, centre, radius, draw) {
  return [...Map.groupBy(pieces, ({ cell }) => `${cell}`).values()].flatMap((group) => {
    const alone = group.length === 1;
    const places = regular(...centre(group[0].cell), alone ? 0 : 0.62 * radius, group.length);
    group.forEach((piece, index) => draw(piece, ...places[index], alone ? radius : 0.65 * radius));
    return group.map((piece, index) => ({ ...piece, x: places[index][0], y: places[index][1] }));
  });
}

/** `entries` are `[text, draw(pen, x, y, size)]`. */
function drawLegend(entries) {
  const canvases = entries.map(() => element("canvas"));
  byId("legend").replaceChildren(...entries.map(([text], index) => element("span", {}, canvases[index], text)));
  entries.forEach(([, draw], index) => draw(surface(canvases[index]).pen, 12, 12, 9));
}

function resultsTable([headings, ...rows]) {
  const breakable = (text) => text.split(/(?=[+:/])/).flatMap((part) => [element("wbr"), part]);
  const cell = (tag) => (text, column) => element(tag, { className: headings[column] === "player" ? "name" : "" }, ...breakable(text));
  return element("table", {}, element("tr", {}, ...headings.map(cell("th"))), ...rows.map((row) => element("tr", {}, ...row.map(cell("td")))));
}
