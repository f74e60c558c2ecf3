// A scan with its layout, and pictures of its lines. `scan` is what scans.py gives, with the image's address as `url`.

const MOST_ZOOM = 16;
const ZOOM_STEP = 1.5;
const CLICK_PIXELS = 4; // a pointer that moves less has clicked, not dragged

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) if (value !== undefined) made.setAttribute(name, value);
  for (const child of children.flat()) made.append(child);
  return made;
}

const cornersOf = (points) => (points.match(/[^\s,]+[\s,]+[^\s,]+/g) ?? []).map((pair) => pair.split(/[\s,]+/).map(Number));
const pointsOf = (corners) => corners.map((corner) => corner.join(",")).join(" ");
const cornersOfBox = ({ x, y, width, height }) => [[x, y], [x + width, y], [x + width, y + height], [x, y + height]];
const centreOf = ({ x, y, width, height }) => [x + width / 2, y + height / 2];

function turned(corners, degrees) {
  const [cos, sin] = [Math.cos, Math.sin].map((ratio) => ratio((degrees * Math.PI) / 180));
  return corners.map(([x, y]) => [x * cos - y * sin, x * sin + y * cos]);
}

function boxAround(corners) {
  const [xs, ys] = [0, 1].map((axis) => corners.map((corner) => corner[axis]));
  const [x, y] = [Math.min(...xs), Math.min(...ys)];
  return { x, y, width: Math.max(1, Math.max(...xs) - x), height: Math.max(1, Math.max(...ys) - y) };
}

function convexHull(corners) {
  const sorted = [...corners].sort((a, b) => a[0] - b[0] || a[1] - b[1]);
  const bendsInward = ([ax, ay], [bx, by], [cx, cy]) => (bx - ax) * (cy - ay) <= (by - ay) * (cx - ax);
  return [sorted, sorted.toReversed()].flatMap((side) => {
    const kept = [];
    for (const corner of side) {
      while (kept.length > 1 && bendsInward(kept.at(-2), kept.at(-1), corner)) kept.pop();
      kept.push(corner);
    }
    return kept.slice(0, -1);
  });
}

const viewBoxOf = ({ x, y, width, height }) => `${x} ${y} ${width} ${height}`;
const imageOf = ({ url, extent: [width, height] }) => shape("image", { href: url, width, height, preserveAspectRatio: "none" });

// Its size is known before the image has loaded, so nothing moves later. What lies outside the line is veiled.
function cropOf(scan, line, thickness) {
  const corners = turned(cornersOf(line.points), line.turn);
  const box = boxAround(corners);
  const area = Math.abs(corners.reduce((sum, [x, y], at) => sum + x * corners.at(at - 1)[1] - y * corners.at(at - 1)[0], 0)) / 2;
  const ownThickness = Math.max(area / box.width, box.height / 2); // of a slanted line, less than its box
  const margin = line === scan.line ? 0 : ownThickness / 8;
  const view = { x: box.x - 2 * margin, y: box.y - margin, width: box.width + 4 * margin, height: box.height + 2 * margin };
  const [width, height] = [view.width, view.height].map((side) => Math.round((side * thickness) / ownThickness));
  const doubts = (line.doubts ?? []).map((doubt) => shape("polygon", { class: "doubt", points: doubt.points }));
  return shape(
    "svg", { class: "crop", viewBox: viewBoxOf(view), width, height, role: "img", "aria-label": "Picture of the line" },
    shape("g", { transform: `rotate(${line.turn})` }, imageOf(scan), doubts),
    shape("path", { class: "veil", d: `M${pointsOf(cornersOfBox(view))}ZM${pointsOf(convexHull(corners))}Z` }),
  );
}

class ScanView {
  static hiddenLayers = new Set(); // the choice holds from page to page

  // `onpick` gets the key of the outline that was clicked. In a page that scrolls, the wheel zooms only with Ctrl.
  constructor(scan, { onpick, wheelZooms = false }) {
    Object.assign(this, { scan, onpick, layers: new Map() });
    const [width, height] = scan.extent;
    this.whole = this.view = boxAround(turned(cornersOfBox({ x: 0, y: 0, width, height }), scan.orientation));
    this.svg = shape("svg", { tabindex: 0, role: "img", "aria-label": "The scan. Plus and minus zoom, and the arrows move it." }, this.onPage(imageOf(scan)));
    const tool = (text, title, onclick) => element("button", { title, ariaLabel: title, onclick }, text);
    this.zoomTools = element(
      "span", { className: "zoom" },
      tool("−", "Zoom out", () => this.zoom(1 / ZOOM_STEP)), tool("+", "Zoom in", () => this.zoom(ZOOM_STEP)), tool("Fit", "Show the whole page", () => this.look(this.whole)),
    );
    this.element = element("div", { className: "scan" }, this.svg, element("div", { className: "tools" }, this.zoomTools));
    this.addRegions();
    this.svg.onpointerdown = (event) => event.button === 0 && this.drag(event);
    this.svg.onkeydown = (event) => this.steer(event);
    this.svg.addEventListener("wheel", (event) => {
      if (!wheelZooms && !event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.zoom(ZOOM_STEP ** Math.max(-1, Math.min(1, -event.deltaY / (event.ctrlKey ? 30 : 100))), this.pointAt(event));
    }, { passive: false });
    new ResizeObserver(() => this.look(this.view)).observe(this.element);
    this.look(this.whole);
  }

  onPage(...shapes) {
    return shape("g", { transform: `rotate(${this.scan.orientation})` }, ...shapes);
  }

  boxOf(points) {
    return boxAround(turned(cornersOf(points), this.scan.orientation));
  }

  addRegions() {
    const { regions, zones } = this.scan;
    const label = ({ points }, text, kind) => shape("text", { class: kind, x: this.boxOf(points).x, y: this.boxOf(points).y, dy: "-.25em" }, text);
    this.setLayer("regions", "Regions", [
      this.onPage(regions.map(({ points }) => shape("polygon", { points })), zones.map(({ points }) => shape("polygon", { class: "zone", points }))),
      ...regions.map((region, index) => label(region, `${index + 1} ${region.kind === "paragraph" ? "" : region.kind}`)),
      ...zones.filter((zone) => zone.kind !== "Separator").map((zone) => label(zone, zone.kind.toLowerCase(), "zone")),
    ]);
    const centres = regions.map((region) => centreOf(this.boxOf(region.points)));
    if (centres.length > 1) this.setLayer("order", "Order", [shape("polyline", { points: pointsOf(centres) })]);
  }

  // Each outline has its points, and may have a key, by which it is picked and chosen, and a class.
  setOutlines(name, label, outlines) {
    const polygons = outlines.map(({ points, key, className }) => shape("polygon", { points, "data-key": key, class: className }));
    if (polygons.length || this.layers.has(name)) this.setLayer(name, label, [this.onPage(polygons)]);
  }

  setLayer(name, label, shapes) {
    if (!this.layers.has(name)) {
      const layer = shape("g", { class: name });
      const show = (shown) => {
        ScanView.hiddenLayers[shown ? "delete" : "add"](name);
        button.ariaPressed = shown;
        layer.style.opacity = shown ? "" : 0; // hidden lines can still be clicked
      };
      const button = element("button", { className: name, onclick: () => show(button.ariaPressed === "false") }, label);
      show(!ScanView.hiddenLayers.has(name));
      this.zoomTools.before(button);
      this.svg.append(layer);
      this.layers.set(name, layer);
    }
    this.layers.get(name).replaceChildren(...shapes);
  }

  // Marks the outlines with that key, and brings them into sight.
  choose(key) {
    const outlines = [...this.svg.querySelectorAll("[data-key]")].filter((outline) => outline.classList.toggle("chosen", outline.dataset.key === key));
    if (!outlines.length || this.view === this.whole) return;
    const [x, y] = centreOf(this.boxOf(outlines[0].getAttribute("points")));
    const [width, height] = [this.svg.clientWidth, this.svg.clientHeight].map((side) => side * this.unit);
    const [across, down] = centreOf(this.view);
    this.move(Math.abs(x - across) > width / 2.5 ? x - across : 0, Math.abs(y - down) > height / 2.5 ? y - down : 0);
  }

  look(view) {
    this.view = view;
    this.unit = Math.max(view.width / this.svg.clientWidth, view.height / this.svg.clientHeight);
    this.svg.setAttribute("viewBox", viewBoxOf(view));
    this.svg.style.setProperty("--unit", Number.isFinite(this.unit) ? this.unit : 1);
    this.element.classList.toggle("zoomed", view !== this.whole);
  }

  zoom(factor, [x, y] = centreOf(this.view)) {
    const { view, whole } = this;
    const scale = Math.max(1 / factor, whole.width / MOST_ZOOM / view.width);
    const zoomed = { x: x + (view.x - x) * scale, y: y + (view.y - y) * scale, width: view.width * scale, height: view.height * scale };
    this.look(zoomed.width < 0.99 * whole.width ? zoomed : whole);
  }

  move(across, down) {
    const { view, whole } = this;
    if (view === whole) return;
    const within = (start, size, first, length) => Math.max(first - size / 2, Math.min(start, first + length - size / 2));
    this.look({ ...view, x: within(view.x + across, view.width, whole.x, whole.width), y: within(view.y + down, view.height, whole.y, whole.height) });
  }

  steer(event) {
    const step = this.view.width / 8;
    const action = {
      "+": () => this.zoom(ZOOM_STEP), "=": () => this.zoom(ZOOM_STEP), "-": () => this.zoom(1 / ZOOM_STEP), 0: () => this.look(this.whole),
      ArrowLeft: () => this.move(-step, 0), ArrowRight: () => this.move(step, 0), ArrowUp: () => this.move(0, -step), ArrowDown: () => this.move(0, step),
    }[event.key];
    if (!action || event.ctrlKey || event.altKey || event.metaKey) return;
    event.preventDefault();
    action();
  }

  pointAt({ clientX, clientY }) {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(this.svg.getScreenCTM().inverse());
    return [x, y];
  }

  // The points on the page of corners in this view.
  outlineOf(corners) {
    const within = (corner) => corner.map((value, axis) => Math.round(Math.max(0, Math.min(value, this.scan.extent[axis]))));
    return pointsOf(turned(corners, -this.scan.orientation).map(within));
  }

  // The next drag draws a box, whose outline on the page goes to `ondraw`. Without one, dragging moves the scan again.
  draw(ondraw) {
    this.ondraw = ondraw;
    this.element.classList.toggle("drawing", Boolean(ondraw));
  }

  drag(down) {
    const { svg, ondraw } = this;
    const start = this.pointAt(down);
    const sketch = shape("polygon", { class: "sketch" });
    const boxTo = (event) => cornersOfBox(boxAround([start, this.pointAt(event)]));
    let moved = false;
    svg.setPointerCapture(down.pointerId);
    svg.append(sketch);
    svg.onpointermove = (event) => {
      moved ||= Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) > CLICK_PIXELS;
      const [x, y] = this.pointAt(event);
      if (ondraw) sketch.setAttribute("points", pointsOf(boxTo(event)));
      else if (moved) this.move(start[0] - x, start[1] - y);
    };
    svg.onpointerup = svg.onpointercancel = (event) => {
      svg.onpointermove = svg.onpointerup = svg.onpointercancel = null;
      sketch.remove();
      if (event.type === "pointercancel") return;
      if (!moved) return ondraw || down.target.dataset.key === undefined || this.onpick(down.target.dataset.key);
      ondraw?.(this.outlineOf(boxTo(event)));
    };
  }
}
