// Which part of the board is shown, and which cell is pointed at.

const ZOOM_STEP = 1.6;
/** Zooming stops once a cell is about this many pixels wide. */
const WIDEST_CELL = 130;

/** `board` has its `width` and `height`, its `cells`, and `centre(cell)` from its middle, all in widths of a cell. */
class Camera {
  zoom = 1;
  /** Where the board has been dragged to. It follows the player again once it has been zoomed right out. */
  dragged = null;
  pointed = null;
  /** A finger, unlike a mouse, does not stay on its cell. */
  isTouched = false;

  constructor(board, onChange, onPick) {
    this.board = board;
    const canvas = byId("board");
    const zoomBy = (factor) => (this.zoomTo(this.zoom * factor), onChange());
    byId("zoom-in").onclick = () => zoomBy(ZOOM_STEP);
    byId("zoom-out").onclick = () => zoomBy(1 / ZOOM_STEP);
    canvas.onwheel = (event) => {
      if (!event.ctrlKey) return; // the wheel alone scrolls the notebook
      event.preventDefault();
      zoomBy(ZOOM_STEP ** (-Math.sign(event.deltaY) / 3));
    };
    let press = null;
    canvas.onpointerdown = (event) => {
      press = { x: event.offsetX, y: event.offsetY, middle: this.middle, moved: false };
      this.isTouched = event.pointerType !== "mouse";
    };
    canvas.onpointermove = (event) => {
      const [across, down] = event.buttons && press ? [event.offsetX - press.x, event.offsetY - press.y] : [0, 0];
      if (this.zoom > 1 && Math.hypot(across, down) > 4) {
        press.moved = true;
        this.dragged = [press.middle[0] - across / this.scale, press.middle[1] - down / this.scale];
        onChange();
      } else if (!sameCell(this.pointed, (this.pointed = this.cellAt(event)))) onChange();
    };
    canvas.onclick = (event) => press?.moved || onPick((this.pointed = this.cellAt(event)), event);
    canvas.onpointerleave = (event) => event.pointerType === "mouse" && ((this.pointed = null), onChange());
  }

  zoomTo(zoom) {
    this.zoom = zoom < 1.01 ? 1 : Math.min(zoom, Math.max(2, WIDEST_CELL / this.fit));
    if (this.zoom === 1) this.dragged = null;
    byId("board").classList.toggle("zoomed", this.zoom > 1);
  }

  /** Clears the canvas, and aims at a cell as far as the board's edges allow. */
  aim(cell) {
    const { pen, width, height } = surface(byId("board"));
    this.fit = Math.min(width / this.board.width, height / this.board.height);
    Object.assign(this, { pen, width, height, scale: this.fit * this.zoom });
    const wanted = this.dragged ?? (cell ? this.board.centre(cell) : this.middle ?? [0, 0]);
    const room = [this.board.width - width / this.scale, this.board.height - height / this.scale].map((spare) => Math.max(0, spare / 2));
    this.middle = wanted.map((at, axis) => clamp(at, -room[axis], room[axis]));
  }

  place = (cell) => {
    const [x, y] = this.board.centre(cell);
    return [this.width / 2 + this.scale * (x - this.middle[0]), this.height / 2 + this.scale * (y - this.middle[1])];
  };

  /** `[cell, x, y]` for each cell in view. */
  visibleCells() {
    const isNear = (at, size) => at > -this.scale && at < size + this.scale;
    return this.board.cells.map((cell) => [cell, ...this.place(cell)]).filter(([, x, y]) => isNear(x, this.width) && isNear(y, this.height));
  }

  cellAt({ offsetX, offsetY }) {
    const gap = ([, x, y]) => Math.hypot(x - offsetX, y - offsetY);
    return this.visibleCells().filter((each) => gap(each) < 0.71 * this.scale).sort((a, b) => gap(a) - gap(b))[0]?.[0] ?? null;
  }
}
