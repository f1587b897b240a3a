// Lists of moments to jump to. Their rows are built once, so a click during playback is not lost.

/** A longer list is shown a page at a time. */
const PAGE = 5000;

/** The index of the first entry after a frame. */
function firstAfter(entries, frame) {
  let [low, high] = [0, entries.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (entries[middle].frame > frame) high = middle;
    else low = middle + 1;
  }
  return low;
}

class Moments {
  /** `content(entry)` gives what follows the turn in its row. */
  constructor(id, content, jump) {
    Object.assign(this, { content, jump, node: element("div", { id, className: "log" }) });
    this.node.onkeydown = (event) => {
      const neighbour = { ArrowUp: "previousSibling", ArrowDown: "nextSibling" }[event.key];
      if (!neighbour) return;
      event.preventDefault();
      event.target[neighbour]?.focus();
    };
  }

  /** Each has a `frame`, and they are in order. */
  fill(entries) {
    Object.assign(this, { entries, page: null });
  }

  show(frame) {
    const past = firstAfter(this.entries, frame);
    const page = Math.floor(Math.max(0, past - 1) / PAGE);
    if (page !== this.page) this.build(page);
    const start = page * PAGE;
    const now = firstAfter(this.entries, frame - 1) - start;
    // Only the rows between the last frame shown and this one change.
    const [from, to] = [Math.min(now, this.marked[0]), Math.max(past - start, this.marked[1])];
    this.rows.slice(Math.max(0, from), to).forEach((row, offset) => {
      const index = Math.max(0, from) + offset;
      row.className = index < now ? "entry" : index < past - start ? "entry now" : "entry future";
    });
    const hasMoved = this.marked[1] !== past - start || this.marked[0] !== now;
    this.marked = [now, past - start];
    const current = this.rows[Math.max(0, past - start - 1)];
    if (!current) return;
    // Tab stops at one row, and the arrow keys reach the others.
    if (this.stop) this.stop.tabIndex = -1;
    (this.stop = current).tabIndex = 0;
    // Under the pointer, rows stay put during playback, and otherwise as long as the current one is in view.
    const below = current.offsetTop - this.node.scrollTop;
    const isInView = below >= 0 && below + current.offsetHeight <= this.node.clientHeight;
    const staysPut = this.node.matches(":hover") && (isInView || timer !== null);
    if (hasMoved && !staysPut) this.node.scrollTop = current.offsetTop + (current.offsetHeight - this.node.clientHeight) / 2;
  }

  choose({ frame }) {
    this.jump(frame);
    // On a phone the lists lie below the board.
    const main = document.querySelector("main");
    if (byId("stage").getBoundingClientRect().top < main.getBoundingClientRect().top) main.scrollTop = 0;
  }

  build(page) {
    const row = (entry, tabIndex, ...content) => element("button", { className: "entry future", tabIndex, onclick: () => this.choose(entry) }, ...content);
    const [earlier, later] = [this.entries[(page - 1) * PAGE], this.entries[(page + 1) * PAGE]];
    this.rows = this.entries.slice(page * PAGE, (page + 1) * PAGE).map((entry) => row(entry, -1, `Turn ${data.turns[entry.frame]}: `, ...this.content(entry)));
    this.node.replaceChildren(...(earlier ? [row(earlier, 0, "Earlier")] : []), ...this.rows, ...(later ? [row(later, 0, "Later")] : []));
    Object.assign(this, { page, marked: [-1, 0] });
  }
}
