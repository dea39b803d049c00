// The map: a layer of palette places, painted over a picture of the scene.

const MAX_PIXEL_SIZE = 48;
const HINT = "Double-click, pinch or Ctrl+scroll to zoom, and drag to move. Click the legend to isolate.";

const placesOf = remembered(async (layer) => {
  const buffer = await unpacked(layer.part).arrayBuffer();
  return layer.bytes === 1 ? new Uint8Array(buffer) : new Uint16Array(buffer);
});

class MapView {
  constructor(root) {
    this.root = root;
    this.article = root.closest("article");
    const { canvas: grid, layers, composites } = JSON.parse(root.dataset.map);
    Object.assign(this, { grid, layers, composites, zoom: 1, centre: [0.5, 0.5], pointers: new Map() });
    for (const name of ["viewport", "base", "curtain", "divider", "scale", "legend", "readout", "composite", "mode", "amount"]) {
      this[name] = root.querySelector(`.${name}`);
    }
    this.canvas = root.querySelector("canvas");
    [this.rows, this.cols] = grid.shape;
    this.viewport.style.setProperty("--aspect", this.cols / this.rows);
    this.listen();
    this.showComposite();
    this.blend();
    this.showLayer("labels");
    new ResizeObserver(() => this.place()).observe(this.viewport);
  }

  listen() {
    const { viewport } = this;
    this.root.onclick = ({ target: { dataset } }) => {
      if (dataset.layer) this.showLayer(dataset.layer);
      if (dataset.zoom) this.zoomBy(Number(dataset.zoom));
    };
    this.composite.onchange = () => this.showComposite();
    this.amount.oninput = () => this.blend();
    this.mode.onchange = () => {
      this.amount.value = this.mode.value === "swipe" ? 50 : this.amount.defaultValue;
      this.blend();
    };
    viewport.ondblclick = (event) => event.target.dataset.zoom || this.zoomBy(2, this.pointOf(event));
    const wheel = (event) => {
      if (!event.ctrlKey && !event.metaKey) return; // a plain wheel scrolls the page
      event.preventDefault();
      this.zoomBy(2 ** Math.max(-0.5, Math.min(0.5, -event.deltaY / 80)), this.pointOf(event));
    };
    viewport.addEventListener("wheel", wheel, { passive: false });
    viewport.onpointerdown = (event) => {
      if (event.target.dataset.zoom) return;
      event.target.setPointerCapture(event.pointerId);
      this.pointers.set(event.pointerId, this.pointOf(event));
      this.tell(this.pointOf(event));
    };
    viewport.onpointermove = (event) => this.pointerMoved(event);
    viewport.onpointerup = viewport.onpointercancel = (event) => this.pointers.delete(event.pointerId);
    viewport.onpointerleave = (event) => event.pointerType === "mouse" && this.hint();
    viewport.onkeydown = (event) => {
      const shift = { ArrowLeft: [60, 0], ArrowRight: [-60, 0], ArrowUp: [0, 60], ArrowDown: [0, -60] }[event.key];
      const factor = { "+": 2, "=": 2, "-": 0.5 }[event.key];
      if (shift) this.moveBy(shift);
      if (factor) this.zoomBy(factor);
      if (shift || factor) event.preventDefault();
    };
  }

  pointOf({ clientX, clientY }) {
    const { left, top } = this.viewport.getBoundingClientRect();
    return [clientX - left, clientY - top];
  }

  pointerMoved(event) {
    const now = this.pointOf(event);
    const before = this.pointers.get(event.pointerId);
    if (!before) return this.tell(now);
    const other = [...this.pointers.values()].find((point) => point !== before);
    this.pointers.set(event.pointerId, now);
    if (event.target === this.divider) {
      this.amount.value = (100 * now[0]) / this.viewport.clientWidth;
      this.blend();
    } else if (other) {
      const apart = ([x, y]) => Math.hypot(x - other[0], y - other[1]) || 1;
      this.zoomBy(apart(now) / apart(before), other);
    } else {
      this.moveBy([now[0] - before[0], now[1] - before[1]]);
    }
  }

  moveBy(shift) {
    this.centre = this.centre.map((share, axis) => share - shift[axis] / this.size[axis]);
    this.place();
  }

  // The place under `point` stays where it is.
  zoomBy(factor, point = this.box.map((side) => side / 2)) {
    const most = Math.max(4, (MAX_PIXEL_SIZE * this.cols * this.zoom) / this.size[0]);
    const zoom = Math.min(most, Math.max(1, this.zoom * factor));
    this.centre = this.centre.map(
      (share, axis) => share + ((point[axis] - this.box[axis] / 2) / this.size[axis]) * (1 - this.zoom / zoom),
    );
    this.zoom = zoom;
    this.place();
  }

  place() {
    if (!this.viewport.clientWidth) return;
    this.box = [this.viewport.clientWidth, this.viewport.clientHeight];
    const fit = Math.min(this.box[0] / this.cols, this.box[1] / this.rows);
    this.size = [this.cols, this.rows].map((side) => side * fit * this.zoom);
    this.centre = this.centre.map((share, axis) => {
      const half = Math.min(0.5, this.box[axis] / this.size[axis] / 2);
      return Math.min(1 - half, Math.max(half, share));
    });
    this.corner = this.centre.map((share, axis) => this.box[axis] / 2 - share * this.size[axis]);
    for (const { style } of [this.base, this.canvas]) {
      style.width = `${this.size[0]}px`;
      style.height = `${this.size[1]}px`;
      style.transform = `translate(${this.corner[0]}px, ${this.corner[1]}px)`;
    }
    this.viewport.classList.toggle("zoomed", this.zoom > 1);
    this.viewport.classList.toggle("coarse", fit * this.zoom >= 1);
    this.showScale(fit * this.zoom);
  }

  showScale(screenPerPixel) {
    const { to_map: toMap, metres, stride } = this.grid;
    if (!toMap || !metres) return;
    const perScreenPixel = (Math.hypot(toMap[0][0], toMap[1][0]) * metres * stride) / screenPerPixel;
    const power = 10 ** Math.floor(Math.log10(130 * perScreenPixel));
    const length = [5, 2, 1].map((digit) => digit * power).find((tried) => tried <= 130 * perScreenPixel);
    this.scale.hidden = false;
    this.scale.style.width = `${length / perScreenPixel}px`;
    this.scale.textContent = length >= 1000 ? `${length / 1000} km` : `${Number(length.toPrecision(1))} m`;
  }

  blend() {
    const swiping = this.mode.value === "swipe";
    const { value } = this.amount;
    this.curtain.style.opacity = swiping ? 1 : value / 100;
    this.curtain.style.clipPath = swiping ? `inset(0 ${100 - value}% 0 0)` : "";
    this.divider.style.left = `${value}%`;
    this.divider.hidden = !swiping;
  }

  showComposite() {
    const { type, part } = this.composites[this.composite.selectedIndex];
    this.base.src = `data:${type};base64,${partText(part)}`;
  }

  named(name) {
    return this.layers.find((layer) => layer.name === name);
  }

  showLayer(name) {
    this.layer = this.named(name);
    for (const button of all("[data-layer]", this.root)) {
      button.setAttribute("aria-pressed", button.dataset.layer === name);
    }
    const { ends, colours } = this.layer;
    const listed = ends.length ? this.named("labels") : this.layer;
    const picks = listed.names.map((text, at) => {
      const swatch = element("span", { className: "swatch", style: `background: ${listed.colours[at]}` });
      const pick = element("button", { className: "pick" }, ...(ends.length ? [] : [swatch]), text);
      Object.assign(pick.dataset, { of: listed.name, place: at + 1 });
      return pick;
    });
    const ramp = [
      element("div", { className: "ramp", style: `background: linear-gradient(90deg, ${colours})` }),
      element("div", { className: "ends aside" }, ...ends.map((text) => element("span", {}, text))),
    ];
    this.legend.replaceChildren(...(ends.length ? ramp : []), ...picks);
    this.hint();
    // Only a cluster can stay isolated on another layer: its table can still release it.
    const { isolation } = this.article;
    isolate(this.article, ["labels", name].includes(isolation?.of) ? isolation : null);
  }

  // Layers may be thinned differently, so they meet in the canvas's pixels.
  static at(layer, places, row, col) {
    return places[Math.floor(row / layer.stride) * layer.shape[1] + Math.floor(col / layer.stride)];
  }

  async paint() {
    const { layer } = this;
    const { isolation } = this.article;
    const mask = isolation && this.named(isolation.of);
    const [places, masking] = await Promise.all([placesOf(layer), mask && placesOf(mask)]);
    if (layer !== this.layer || isolation !== this.article.isolation) return;
    const table = Uint8Array.from([0, 0, 0, 0, ...layer.colours.flatMap((colour) => [...channels(colour), 255])]);
    const colours = new Uint32Array(table.buffer);
    const [rows, cols] = layer.shape;
    const image = new ImageData(cols, rows);
    const pixels = new Uint32Array(image.data.buffer);
    for (let row = 0, at = 0; row < rows; row++) {
      for (let col = 0; col < cols; col++, at++) {
        if (!mask || MapView.at(mask, masking, row * layer.stride, col * layer.stride) === isolation.place) {
          pixels[at] = colours[places[at]];
        }
      }
    }
    Object.assign(this.canvas, { width: cols, height: rows });
    this.canvas.getContext("2d").putImageData(image, 0, 0);
    this.root.dataset.painted = `${layer.name} ${isolation?.place ?? "all"}`;
  }

  hint() {
    const stride = this.grid.stride * this.layer.stride;
    const thinned = stride > 1 ? ` This shows one row and column in ${stride}; the GeoTIFFs have all.` : "";
    this.readout.textContent = HINT + thinned;
  }

  async tell(point) {
    const [col, row] = [this.cols, this.rows].map((side, axis) =>
      Math.floor(((point[axis] - this.corner[axis]) / this.size[axis]) * side),
    );
    if (col < 0 || row < 0 || col >= this.cols || row >= this.rows) return this.hint();
    const { stride, to_map: toMap, is_one_tile: isOneTile } = this.grid;
    const facts = [];
    for (const layer of this.layers.filter(({ name }) => name !== "errors")) {
      const name = layer.names[MapView.at(layer, await placesOf(layer), row, col) - 1];
      if (layer.name === "labels") facts.push(name ?? "No cluster");
      else if (name) facts.push(`${layer.name} ${layer.ends.length ? "≈ " : ""}${name}`);
    }
    if (isOneTile) facts.push(`row ${row * stride}, column ${col * stride}`);
    const placed = toMap?.map(([a, b, c]) => a * (col * stride + 0.5) + b * (row * stride + 0.5) + c);
    if (placed) facts.push(placed.map((value, axis) => `${"xy"[axis]} ${Number(value.toPrecision(8))}`).join(", "));
    this.readout.textContent = facts.join(" · ");
  }
}
