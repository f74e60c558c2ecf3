// One line in the editor: its picture above its text. A state is the confirmed text, "" if removed, or else null.

const LINE_THICKNESS = 46; // pixels, in the picture
const SKETCH_HEIGHT = 10; // pixels; for drawing, the scan of a newspaper is enlarged until a line is so high

class LineRow {
  // `line` is what the server has said. A drawn line that is not saved yet is `local`.
  constructor(editor, line) {
    Object.assign(this, { editor, line, points: line.points });
    this.input = element("textarea", { rows: 1, spellcheck: false, autocapitalize: "off", tabIndex: -1, value: this.draft ?? this.base });
    this.marks = element("div", { ariaHidden: true });
    this.number = element("span", { className: "number" });
    this.crop = cropOf(editor.scan, line, LINE_THICKNESS);
    this.element = element("div", {}, this.number, this.crop, element("div", { className: "text" }, this.marks, this.input));
    this.element.onclick = (event) => event.target.matches("textarea, button, button *") || editor.focus(this);
    this.input.onfocus = () => editor.choose(this);
    this.input.onbeforeinput = (event) => editor.remember(this, event.inputType);
    this.input.oninput = () => editor.typed(this);
    if (this.draft !== null) this.keep();
    this.show();
  }

  get draft() {
    return stored.get("draft", this.editor.book, this.editor.page, this.points);
  }

  set draft(text) {
    stored.set(text, "draft", this.editor.book, this.editor.page, this.points);
  }

  get state() {
    return (outbox.waiting(this.editor, this.points).at(-1) ?? this.line).state;
  }

  get base() {
    return this.state || this.line.text;
  }

  get text() {
    return this.input.value;
  }

  get doubts() {
    return this.state === null ? doubtsIn(this.line, this.text) : [];
  }

  get rtl() {
    const text = /\p{L}/u.test(this.text) && this.text;
    return text ? isRightToLeft(text) || (Boolean(this.line.rtl) && text.match(RIGHT_TO_LEFT) !== null) : this.line.rtl || this.editor.rtl;
  }

  // What is typed stays in the browser's storage until the server has it.
  keep() {
    const unsaved = this.line.local || tidy(this.text) !== (this.line.state || this.line.text);
    this.draft = unsaved && this.state !== "" ? this.text : null;
  }

  // Takes what the server says now, which another tab may have changed. Typed text is never replaced.
  update(line) {
    const untouched = !outbox.waiting(this.editor, this.points).length && tidy(this.text) === this.base && this.draft === null;
    const changed = line.state !== this.line.state || line.text !== this.line.text;
    this.line = line;
    if (untouched && tidy(this.text) !== this.base) this.input.value = this.base;
    if (changed) this.show();
  }

  save(state) {
    const { book, page } = this.editor;
    if (state !== this.state) outbox.add({ book, page, points: this.points, state, before: this.state, rtl: this.rtl });
    this.keep();
    this.show();
  }

  show() {
    const { state, text } = this;
    this.kind = state === "" ? "removed" : tidy(text) !== this.base || (this.line.local && !state) ? "changed" : state ? "confirmed" : "";
    this.element.className = `row ${this.kind}${this === this.editor.row ? " chosen" : ""}`;
    this.element.dir = this.rtl ? "rtl" : "ltr";
    this.input.readOnly = state === "";
    this.marks.replaceChildren(...marked(`${text} `, this.doubts));
  }
}

// A box on the scan that the arrows move and size, for those who draw without a mouse.
class LineSketch {
  constructor(view, near, done) {
    const { whole } = view;
    const box = near ? view.boxOf(near) : { x: whole.x + whole.width / 5, y: whole.y + whole.height / 10, width: whole.width * 0.6, height: whole.height / 40 };
    Object.assign(this, { view, done, box: { ...box, y: box.y + (near ? box.height : 0) }, outline: shape("polygon", { class: "sketch" }) });
    this.step = box.height / 4;
    const enlargement = (SKETCH_HEIGHT * view.unit) / box.height;
    if (enlargement > 1) view.zoom(enlargement, centreOf(box));
    view.svg.append(this.outline);
    view.svg.focus();
    view.draw((points) => this.end(points));
    this.show();
  }

  show() {
    this.outline.setAttribute("points", pointsOf(cornersOfBox(this.box)));
  }

  end(points) {
    this.outline.remove();
    this.view.draw();
    this.done(points);
  }

  onkey(event, key) {
    const [across, down] = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key] ?? [];
    if (across !== undefined) {
      const [x, y] = event.shiftKey ? ["width", "height"] : ["x", "y"];
      const [step, least] = [this.step * (event.ctrlKey ? 8 : 1), event.shiftKey ? this.step : -Infinity];
      this.box[x] = Math.max(least, this.box[x] + 2 * step * across);
      this.box[y] = Math.max(least, this.box[y] + step * down);
      this.show();
    } else if (key === "Enter") this.end(this.view.outlineOf(cornersOfBox(this.box)));
    else if (key === "Escape" || key === "Ctrl+i") this.end();
    else return false;
    return true;
  }
}
