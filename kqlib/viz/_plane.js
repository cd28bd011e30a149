// The plane of _plane.py. Python sends scenes; this paints them as SVG and sends back the points.
// A dragged point follows the pointer at once, and the scene follows when Python has answered.

const HEIGHT = 380; // of the plotting area, in SVG units
const ANCHORS = { left: "start", center: "middle", right: "end" };
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const MARKERS = {
  circle: (r) => `m${-r},0a${r},${r} 0 1 0 ${2 * r},0a${r},${r} 0 1 0 ${-2 * r},0z`,
  ring: (r) => MARKERS.circle(1.85 * r),
  square: (r) => `m${-0.9 * r},${-0.9 * r}h${1.8 * r}v${1.8 * r}h${-1.8 * r}z`,
  diamond: (r) => `m0,${-1.5 * r}l${1.5 * r},${1.5 * r}l${-1.5 * r},${1.5 * r}l${-1.5 * r},${-1.5 * r}z`,
  cross: (r) => `m${-r},${-r}l${2 * r},${2 * r}m0,${-2 * r}l${-2 * r},${2 * r}`,
};
const CLASSES = { 1: ["circle", "positive"], "-1": ["square", "negative"], 0: ["diamond", "accent"] };

const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

function set(node, attributes, text) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  if (text !== undefined) node.textContent = text;
  return node;
}
const svg = (tag, attributes = {}, text) =>
  set(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, text);
const html = (tag, attributes = {}, text) => set(document.createElement(tag), attributes, text);

// One scene: its axes, its shapes, and a layer above them for the movable points.
class Panel {
  constructor() {
    this.axes = svg("g", { class: "kq-axes" });
    this.area = svg("svg", { class: "kq-area" }); // a nested svg clips what leaves the scene
    this.layer = svg("g");
    this.root = svg("svg", { class: "kq-panel", role: "img" });
    this.root.append(this.axes, this.area, this.layer);
  }

  x(value) {
    return ((value - this.limits[0]) / (this.limits[1] - this.limits[0])) * this.width;
  }

  y(value) {
    return ((this.limits[3] - value) / (this.limits[3] - this.limits[2])) * HEIGHT;
  }

  // The pointer's place in SVG units, whatever the zoom.
  locate(event) {
    return new DOMPoint(event.clientX, event.clientY).matrixTransform(this.root.getScreenCTM().inverse());
  }

  toData({ x, y }) {
    const [left, right, bottom, top] = this.limits;
    return [left + clamp(x / this.width, 0, 1) * (right - left), top - clamp(y / HEIGHT, 0, 1) * (top - bottom)];
  }

  paint(scene) {
    this.limits = scene.limits;
    this.width = HEIGHT / scene.aspect;
    const [left, bottom] = scene.labels ? [54, 42] : [4, 4];
    const top = scene.title ? 26 : 10;
    const [width, height] = [this.width + left + 12, HEIGHT + top + bottom];
    set(this.root, { viewBox: `${-left} ${-top} ${width} ${height}` });
    Object.assign(this.root.style, { flex: `${width} 1 0`, maxWidth: `${width}px` });
    set(this.area, { width: this.width, height: HEIGHT });
    this.axes.replaceChildren(...this.frame(scene));
    this.area.replaceChildren(...scene.shapes.map((shape) => this.shape(shape)));
  }

  frame({ labels, ticks, title }) {
    const middle = this.width / 2;
    const nodes = [svg("text", { x: middle, y: -12, class: "kq-title" }, title)];
    if (!labels) return nodes;
    for (const [value, text] of ticks[0]) {
      nodes.push(svg("path", { d: `M${this.x(value)},0V${HEIGHT}`, class: "kq-grid" }));
      nodes.push(svg("text", { x: this.x(value), y: HEIGHT + 12 }, text));
    }
    for (const [value, text] of labels[1] ? ticks[1] : []) {
      nodes.push(svg("path", { d: `M0,${this.y(value)}H${this.width}`, class: "kq-grid" }));
      nodes.push(svg("text", { x: -6, y: this.y(value), style: "text-anchor: end" }, text));
    }
    const sideways = `translate(-44,${HEIGHT / 2})rotate(-90)`;
    nodes.push(svg("rect", { width: this.width, height: HEIGHT }));
    nodes.push(svg("text", { x: middle, y: HEIGHT + 31, class: "kq-title" }, labels[0]));
    nodes.push(svg("text", { transform: sideways, class: "kq-title" }, labels[1]));
    return nodes;
  }

  shape({ kind, paths, color, size, opacity, dashed, text, align }) {
    const places = paths.map((path) =>
      Array.from({ length: path.length / 2 }, (_, i) => [
        +((path[2 * i] / 1e4) * this.width).toFixed(1),
        +((1 - path[2 * i + 1] / 1e4) * HEIGHT).toFixed(1),
      ]),
    );
    const look = { class: `kq-${kind}-shape kq-${color}`, opacity };
    if (kind === "text") {
      const [x, y] = places[0][0];
      return svg("text", { ...look, x, y, "font-size": 13 * size, "text-anchor": ANCHORS[align] }, text);
    }
    if (kind in MARKERS) {
      return svg("path", { ...look, d: places.flat().map((at) => `M${at}${MARKERS[kind](5.5 * size)}`).join("") });
    }
    const d = places.map((path) => `M${path.join("L")}`).join("");
    return svg("path", { ...look, d, "stroke-width": 2.2 * size, "stroke-dasharray": dashed ? "6 5" : "none" });
  }
}

// The learner's side: pointer, keyboard and buttons, all acting on the first panel.
class Editor {
  constructor(model, panel) {
    Object.assign(this, { model, panel, drag: null });
    this.clearChoices();
    this.start = { points: model.get("points"), view: model.get("view") };
    this.points = this.start.points;
    this.toolbar = html("div", { class: "kq-tools" });
    this.help = html("div", { class: "kq-help" });
    this.buttons = {};
    if (this.points.length || this.can("turn")) this.listen();
  }

  can(tool) {
    return this.model.get("tools").includes(tool);
  }

  clearChoices() {
    this.selected = -1;
    this.adding = this.can("relabel") ? 1 : 0;
  }

  listen() {
    const root = set(this.panel.root, { tabindex: 0, role: "application", "data-lm-suppress-shortcuts": true });
    root.classList.add(this.can("turn") ? "kq-turns" : this.can("add") ? "kq-adds" : "kq-moves");
    root.addEventListener("pointerdown", (event) => this.press(event));
    root.addEventListener("pointermove", (event) => this.slide(event));
    root.addEventListener("pointerup", (event) => this.release(event));
    root.addEventListener("pointercancel", () => (this.drag = null));
    root.addEventListener("dblclick", () => this.pressedTwice && this.relabel());
    root.addEventListener("keydown", (event) => this.key(event));
    // A finger on a point drags it. Anywhere else it scrolls the page.
    const hold = (event) => (this.drag?.index >= 0 || this.can("turn")) && event.preventDefault();
    root.addEventListener("touchstart", hold, { passive: false });

    const labelled = this.can("relabel");
    if (this.can("add") && labelled) {
      this.button("positive", "Add ●", () => (this.adding = 1));
      this.button("negative", "Add ■", () => (this.adding = -1));
    }
    if (labelled) this.button("relabel", "Relabel", () => this.relabel());
    if (this.can("delete")) this.button("delete", "Delete", () => this.remove());
    this.button("reset", "Reset", () => {
      this.clearChoices();
      this.send(this.start);
    });
    const keys = ["N selects the next point", "arrows move it"];
    keys.push(...[["add", "A adds"], ["relabel", "R relabels"], ["delete", "Del deletes"]].filter(([tool]) => this.can(tool)).map(([, text]) => text));
    const thing = this.points.every(([, , label]) => label === 0) ? "a green diamond" : "a point";
    const orAdd = `, or click an empty spot to add ${labelled ? "the chosen shape" : "one"}`;
    this.instructions = this.can("turn")
      ? "Drag to turn the picture, or use the arrow keys."
      : `Drag ${thing}${this.can("add") ? orAdd : ""}. Keys: ${keys.join(", ")}.`;
  }

  button(name, text, action) {
    const button = html("button", { type: "button", class: `kq-${name}`, "data-lm-suppress-shortcuts": true }, text);
    button.addEventListener("click", () => {
      action();
      this.paint();
    });
    this.toolbar.append((this.buttons[name] = button));
  }

  paint() {
    if (this.selected >= this.points.length) this.selected = -1;
    // Nodes are reused: a touch ends if the node under the finger is replaced.
    const { layer } = this.panel;
    while (layer.children.length > this.points.length) layer.lastChild.remove();
    this.points.forEach(([x, y, label], i) => {
      const [marker, color] = CLASSES[label];
      set(layer.children[i] ?? layer.appendChild(svg("path")), {
        d: `M${this.panel.x(x)},${this.panel.y(y)}${MARKERS[marker](5.5)}`,
        class: `kq-point kq-${color}${i === this.selected ? " kq-selected" : ""}`,
      });
    });
    for (const name of ["relabel", "delete"]) this.buttons[name]?.toggleAttribute("disabled", this.selected < 0);
    this.buttons.positive?.setAttribute("aria-pressed", this.adding === 1);
    this.buttons.negative?.setAttribute("aria-pressed", this.adding === -1);
  }

  send(changes) {
    const news = Object.entries(changes).filter(([name, value]) => `${value}` !== `${this.model.get(name)}`);
    if (news.length) this.waiting ??= setTimeout(() => this.say("No answer from Python yet. If the kernel was restarted, run this cell again."), 4000);
    for (const [name, value] of news) this.model.set(name, value);
    this.model.save_changes();
    this.points = this.model.get("points");
    this.paint();
  }

  answered() {
    clearTimeout(this.waiting);
    this.waiting = null;
    this.say(this.instructions ?? "");
  }

  say(text) {
    this.help.textContent = text;
  }

  // The data's coordinates of a place in the picture, on the grid if there is one.
  place(at) {
    const grid = this.model.get("grid");
    return this.panel.toData(at).map((value) => (grid ? Math.round(value / grid) * grid : value));
  }

  change(point) {
    this.send({ points: this.points.map((old, i) => (i === this.selected ? point : old)) });
  }

  add(at) {
    const most = this.model.get("most_points");
    if (!this.can("add")) return;
    if (this.points.length >= most) return this.say(`This picture holds at most ${most} points.`);
    this.selected = this.points.length;
    this.send({ points: [...this.points, [...this.place(at), this.adding]] });
  }

  relabel() {
    const point = this.points[this.selected];
    if (point && this.can("relabel")) this.change([point[0], point[1], -point[2]]);
  }

  remove() {
    if (!this.can("delete") || this.selected < 0) return;
    const points = this.points.filter((_, i) => i !== this.selected);
    this.selected = -1;
    this.send({ points });
  }

  turn(right, down) {
    const [turn, tilt] = this.model.get("view");
    this.send({ view: [turn + right, clamp(tilt + down, -90, 90)] });
  }

  press(event) {
    if (event.button !== 0 || !event.isPrimary) return;
    const at = this.panel.locate(event);
    const offsets = this.points.map(([x, y]) => [this.panel.x(x) - at.x, this.panel.y(y) - at.y]);
    const distances = offsets.map((offset) => Math.hypot(...offset));
    const nearest = Math.min(...distances);
    const index = nearest < (event.pointerType === "touch" ? 24 : 13) ? distances.indexOf(nearest) : -1;
    this.pressedTwice = index >= 0 && index === this.lastPressed;
    this.lastPressed = this.selected = index;
    this.drag = { index, from: at, last: at, offset: offsets[index], moved: false };
    this.panel.root.setPointerCapture(event.pointerId);
    this.panel.root.focus({ preventScroll: true });
    this.paint();
  }

  slide(event) {
    if (!this.drag || !event.isPrimary) return;
    const [at, { index, from, last, offset }] = [this.panel.locate(event), this.drag];
    this.drag.moved ||= Math.hypot(at.x - from.x, at.y - from.y) > 2;
    this.drag.last = at;
    if (this.can("turn")) this.turn(0.5 * (at.x - last.x), 0.5 * (at.y - last.y));
    else if (this.drag.moved && this.points[index] && index === this.selected) {
      this.change([...this.place({ x: at.x + offset[0], y: at.y + offset[1] }), this.points[index][2]]);
    }
  }

  release(event) {
    const at = this.panel.locate(event);
    const inside = at.x >= 0 && at.x <= this.panel.width && at.y >= 0 && at.y <= HEIGHT;
    if (this.drag && !this.drag.moved && this.drag.index < 0 && inside) this.add(at);
    this.drag = null;
  }

  key(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const [arrow, point, count] = [ARROWS[event.key], this.points[this.selected], this.points.length];
    const step = this.panel.x(this.model.get("grid")) - this.panel.x(0) || (event.shiftKey ? 20 : 4);
    const letter = event.key.toLowerCase();
    if (arrow && this.can("turn")) this.turn(5 * arrow[0], -5 * arrow[1]);
    else if (arrow && point) {
      const to = { x: this.panel.x(point[0]) + step * arrow[0], y: this.panel.y(point[1]) - step * arrow[1] };
      this.change([...this.place(to), point[2]]);
    } else if (letter === "n" || arrow) this.selected = count ? (this.selected + (event.shiftKey && point ? count - 1 : 1)) % count : -1;
    else if (letter === "a") this.add({ x: this.panel.width / 2, y: HEIGHT / 2 });
    else if (letter === "r") this.relabel();
    else if (letter === "delete" || letter === "backspace") this.remove();
    else return;
    event.preventDefault();
    event.stopPropagation();
    this.paint();
  }
}

function render({ model, el }) {
  const panels = [new Panel()];
  const editor = new Editor(model, panels[0]);
  const row = html("div", { class: "kq-panels" });
  const status = html("div", { class: "kq-unseen", role: "status" });
  el.classList.add("kq-plane");
  el.append(row, editor.toolbar, editor.help, status);

  function paint() {
    model.get("scenes").forEach((scene, i) => {
      panels[i] ??= new Panel();
      if (!panels[i].root.parentNode) row.append(panels[i].root);
      panels[i].paint(scene);
      set(panels[i].root, { "aria-label": scene.title || "Plot" });
    });
    status.textContent = model.get("description");
    el.dataset.frame = model.get("frame");
    editor.answered();
    editor.paint();
  }
  model.on("change:frame", paint);
  model.on("change:points", () => {
    editor.points = model.get("points");
    editor.paint();
  });
  paint();
  return () => clearTimeout(editor.waiting);
}

export default { render };
