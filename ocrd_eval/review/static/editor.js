// A page for proofreading: the scan beside its lines.

const MOST_ALTERNATIVES = 6;
const SMALLEST_LINE = 4; // pixels; a thinner box was drawn by accident

// Undo goes across pages. Each entry is a line as it was.
const changes = { undo: [], redo: [] };
const palettes = new Map(); // a book's signs keep their places, and so their keys

class PageEditor {
  constructor(book, page, scan, listing) {
    Object.assign(this, { book, page, scan, listing, rows: [], words: {} });
    this.rtl = isRightToLeft(scan.lines.map((line) => line.state || line.text).join(""));
    this.view = new ScanView(scan, { onpick: (key) => this.pick(key), wheelZooms: true });
    this.list = element("div", { className: "rows" });
    this.alternatives = element("span", { className: "alternatives" });
    this.removal = this.button("", "Ctrl+D", () => this.remove());
    this.strip = element("div", { className: "strip", dir: "ltr" }, this.alternatives, this.button("Confirm", "Enter", () => this.confirm()), this.removal);
    this.palette = element("div", { className: "palette", role: "toolbar", ariaLabel: "Signs" });
    this.progress = element("span", { className: "progress" });
    this.hint = element("span", { className: "hint", role: "status" });
    const tools = element(
      "div", { className: "strip" }, this.progress, this.hint,
      this.button("Next doubt", "Tab", () => this.nextDoubt(1)), this.button("Draw a line", "Ctrl+I", () => this.draw()), this.button("Undo", "Ctrl+Z", () => this.undo()),
    );
    this.element = element("div", { className: "editor" }, this.view.element, element("div", { className: "proof" }, this.list, element("footer", {}, this.palette, tools)));
    const pages = listing.sorted;
    const index = pages.findIndex((row) => row.name === page);
    this.neighbours = { [-1]: pages[index - 1]?.name, 1: pages[index + 1]?.name };
    const turner = (text, ariaLabel, step) => element("button", { ariaLabel, title: ariaLabel, disabled: !this.neighbours[step], onclick: () => this.turn(step) }, text);
    const { rate, measured } = pages[index] ?? {};
    const order = listing.order.column === "rate" && listing.order.descending ? ", worst first" : "";
    this.controls = [rate == null ? "" : `${measured ? "" : "≈ "}${percent(rate, 1)} errors`, turner("‹", "Previous page (PgUp)", -1), `${index + 1} of ${pages.length}${order}`, turner("›", "Next page (PgDn)", 1)];
    this.update(scan.lines);
    this.showPalette([]);
  }

  // A click on it leaves the caret in the line.
  button(text, key, onclick, properties = {}) {
    return element("button", { onclick, onmousedown: (event) => event.preventDefault(), ...properties }, element("span", {}, text), key ? kbd(key) : []);
  }

  async start({ line }) {
    const { book, page } = this;
    this.focus(this.rows[line - 1] ?? this.rows.find((row) => row.state === null || row.kind === "changed") ?? this.rows[0]);
    for (const name of [this.neighbours[1], this.neighbours[-1]].filter(Boolean)) preload(book, name);
    const { signs, words } = await ask("suggestions", { book, page });
    this.words = words;
    this.showPalette(signs);
    this.showAlternatives();
  }

  // Makes the rows those of the server, and adds the drawn lines that it does not have.
  update(lines) {
    const old = new Map(this.rows.map((row) => [row.points, row]));
    const rows = lines.map((line) => (old.get(line.points)?.update(line), old.get(line.points) ?? new LineRow(this, line)));
    this.lines = lines;
    for (const [points] of stored.below("draft", this.book, this.page)) {
      if (rows.some((row) => row.points === points)) continue;
      const box = this.view.boxOf(points);
      const line = { points, turn: this.scan.orientation + (box.height > 3 * box.width ? 90 : 0), text: "", doubts: [], state: null, local: true };
      old.get(points)?.update(line);
      const above = rows.findLastIndex((row) => {
        const other = this.view.boxOf(row.points);
        return other.y < box.y && other.x < box.x + box.width && box.x < other.x + other.width;
      });
      rows.splice(above + 1, 0, old.get(points) ?? new LineRow(this, line));
    }
    const place = this.rows.indexOf(this.row);
    for (const row of this.rows) if (!rows.includes(row)) row.element.remove();
    if (!this.rows.length) this.list.replaceChildren(...(rows.length ? [] : [note("This page has no lines. Draw them with Ctrl+I.")]));
    rows.forEach((row, index) => {
      if (this.list.children[index] !== row.element) this.list.insertBefore(row.element, this.list.children[index]);
      if (row.number.textContent === `${index + 1}`) return;
      row.number.textContent = index + 1;
      row.input.ariaLabel = `Line ${index + 1}`;
    });
    this.rows = rows;
    this.showProgress();
    if (place >= 0 && (!rows.includes(this.row) || document.activeElement === document.body)) this.focus(rows.includes(this.row) ? this.row : rows[Math.min(place, rows.length - 1)]);
  }

  showProgress() {
    const count = (kind) => this.rows.filter((row) => row.kind === kind).length;
    const changed = count("changed") ? `, ${count("changed")} changed but not confirmed` : "";
    this.progress.textContent = `${count("confirmed")} of ${counted(this.rows.length - count("removed"), "line")} confirmed${changed}`;
    this.view.setOutlines("lines", "Lines", this.rows.map(({ points, kind }) => ({ points, key: points, className: kind })));
    this.view.setOutlines("doubts", "Doubts", this.rows.flatMap((row) => row.doubts.map(({ points, token }) => ({ points, key: `${row.points}|${token}` }))));
    this.view.choose(this.row?.points);
    this.removal.firstChild.textContent = this.row?.state === "" ? "Bring back" : "Remove";
  }

  showPalette(signs) {
    const known = new Map([...(palettes.get(this.book) ?? []), ...signs]);
    palettes.set(this.book, known);
    this.palette.append(...[...known].map(([sign, title], index) => this.button(sign, index < 9 ? `Alt+${index + 1}` : "", () => this.type(sign), { title, tabIndex: -1, value: sign })).slice(this.palette.children.length));
  }

  get doubt() {
    const { doubts = [], input } = this.row ?? {};
    return doubts.find((doubt) => doubt.end >= input.selectionStart) ?? doubts.at(-1);
  }

  showAlternatives() {
    const { doubt } = this;
    const texts = doubt ? [...new Set([...doubt.alternatives, ...(Object.hasOwn(this.words, doubt.text) ? this.words[doubt.text] : [])])].filter((text) => text !== doubt.text) : [];
    const buttons = texts.slice(0, MOST_ALTERNATIVES).map((text, index) => this.button(text, `Ctrl+${index + 1}`, () => this.type(text, doubt)));
    this.alternatives.replaceChildren(...(buttons.length ? [element("bdi", {}, doubt.text), "→"] : []), ...buttons);
  }

  focus(row, { start, end } = {}) {
    if (!row) return void ((this.row = undefined), this.view.svg.focus());
    row.input.focus({ preventScroll: true });
    this.choose(row);
    if (start !== undefined) row.input.setSelectionRange(start, end);
    centreIn(this.list, row.element);
    this.showAlternatives();
  }

  choose(row) {
    const left = this.row;
    if (left === row) return;
    this.row = row;
    for (const each of [left, row].filter(Boolean)) {
      each.input.tabIndex = each === row ? 0 : -1;
      each.show();
    }
    row.element.append(this.strip);
    this.hint.textContent = "";
    this.showProgress();
    history.replaceState(null, "", addressOf({ view: "page", book: this.book || undefined, page: this.page, line: this.rows.indexOf(row) + 1 }));
  }

  pick(key) {
    const [points, token] = key.split("|");
    const row = this.rows.find((row) => row.points === points);
    this.focus(row, row.doubts.find((doubt) => `${doubt.token}` === token));
  }

  turn(step) {
    if (this.neighbours[step]) location.hash = this.listing.addressOf(this.neighbours[step]);
    else this.hint.textContent = `This is the ${step > 0 ? "last" : "first"} page of the list.`;
  }

  nextDoubt(step) {
    const { row: from, rows } = this;
    for (let index = rows.indexOf(from); rows[index]; index += step) {
      const { selectionStart: start, selectionEnd: end } = rows[index].input;
      const isBeyond = (doubt) => rows[index] !== from || (step > 0 ? doubt.start >= end : doubt.start < start);
      const doubt = rows[index].doubts.filter(isBeyond).at(step > 0 ? 0 : -1);
      if (doubt) return this.focus(rows[index], doubt);
    }
    this.hint.textContent = `No doubtful word ${step > 0 ? "follows" : "comes before"} on this page.`;
  }

  snapshot(points) {
    const row = this.rows.find((row) => row.points === points);
    return { book: this.book, page: this.page, points, text: row?.text, state: row?.state ?? null, start: row?.input.selectionStart, end: row?.input.selectionEnd };
  }

  // Typing of one kind at one place is undone as a whole.
  remember({ points, input }, typing) {
    const last = changes.undo.at(-1);
    if (typing && last?.typing === typing && last.points === points && last.caret === input.selectionStart) return;
    changes.undo.push({ ...this.snapshot(points), typing });
    changes.redo = [];
  }

  typed(row) {
    const { kind } = row;
    if (row.text.includes("\n")) row.input.value = row.text.replaceAll("\n", " ");
    if (changes.undo.length) changes.undo.at(-1).caret = row.input.selectionStart;
    row.keep();
    row.show();
    if (!outbox.edits.length) byId("saved").textContent = "";
    if (kind !== row.kind) this.showProgress();
    this.showAlternatives();
  }

  type(text, { start, end } = {}) {
    const { row } = this;
    if (!row || row.state === "") return;
    this.remember(row);
    row.input.setRangeText(text, start ?? row.input.selectionStart, end ?? row.input.selectionEnd, "end");
    row.input.focus({ preventScroll: true });
    this.typed(row);
  }

  // Without a text, the line is gone: it was drawn, and is no more.
  restore({ points, text, state, start, end }) {
    if (text !== undefined && !this.rows.some((row) => row.points === points)) {
      stored.set(text, "draft", this.book, this.page, points);
      this.update(this.lines);
    }
    const row = this.rows.find((row) => row.points === points);
    if (!row) return;
    if (text !== undefined) row.input.value = text;
    row.save(state);
    if (text === undefined) row.draft = null;
    else this.focus(row, { start, end });
    this.update(text === undefined ? this.lines.filter((line) => line.points !== points) : this.lines);
  }

  change(to) {
    this.remember(this.row);
    this.restore({ points: this.row.points, ...to });
  }

  async undo(from = "undo", to = "redo") {
    const entry = changes[from].at(-1);
    if (!entry) return void (this.hint.textContent = `There is nothing to ${from}.`);
    const editor = entry.book === this.book && entry.page === this.page ? this : await go({ view: "page", book: entry.book, page: entry.page });
    if (!(editor instanceof PageEditor)) return;
    changes[to].push(editor.snapshot(entry.points));
    editor.restore(changes[from].pop());
  }

  confirm(toDoubt) {
    const { row } = this;
    if (!row) return;
    const text = tidy(row.text);
    if (!text && row.state !== "") return void (this.hint.textContent = "Type the line's text, or remove the line with Ctrl+D.");
    if (row.state !== "" && text !== row.state) this.change({ text, state: text });
    const index = this.rows.indexOf(row);
    const open = this.rows.filter((other) => other.state === null || other.kind === "changed");
    if (toDoubt) this.nextDoubt(1);
    else if (index < this.rows.length - 1) this.focus(this.rows[index + 1], { start: 0, end: 0 });
    else if (open.length) this.hint.textContent = "This is the last line. PgDn turns the page.";
    else this.turn(1);
  }

  takeBack() {
    const { line } = this.row;
    this.change({ text: line.local || line.drawn ? undefined : line.text, state: null });
  }

  remove() {
    const { row } = this;
    if (row.state === "" || row.line.local || row.line.drawn) return this.takeBack();
    this.change({ text: row.text, state: "" });
    this.focus(this.rows[this.rows.indexOf(row) + 1] ?? row, { start: 0, end: 0 });
  }

  draw() {
    if (this.sketch) return this.sketch.end();
    this.hint.textContent = "Drag on the scan. Or use the arrows to move, with Shift to size, then Enter.";
    this.sketch = new LineSketch(this.view, this.row?.points, (points) => {
      this.sketch = undefined;
      this.hint.textContent = "";
      const box = points && boxAround(cornersOf(points));
      if (!box || Math.min(box.width, box.height) < SMALLEST_LINE || this.rows.some((row) => row.points === points)) return this.focus(this.row);
      this.remember({ points });
      this.restore({ points, text: "", state: null });
    });
  }

  // In the palette, a letter leads to the next sign that is made from it.
  onPaletteKey({ target }, key) {
    const signs = [...this.palette.children];
    const onward = [...signs.slice(signs.indexOf(target) + 1), ...signs.slice(0, signs.indexOf(target) + 1)];
    const isMadeFrom = ({ value, title }) => value.normalize("NFKD").toLowerCase().startsWith(key) || title.includes(` letter ${key} `);
    const next = { ArrowRight: onward[0], ArrowLeft: onward.at(-2) }[key] ?? (/^\p{L}$/u.test(key) && onward.find(isMadeFrom));
    if (next) next.focus();
    return next;
  }

  onkey(event, key) {
    if (this.sketch) return this.sketch.onkey(event, key);
    if (this.palette.contains(event.target) && this.onPaletteKey(event, key)) return true;
    const inLine = event.target === this.row?.input;
    const step = (by) => this.focus(this.rows[this.rows.indexOf(this.row) + by] ?? this.row, { start: 0, end: 0 });
    const action = {
      PageDown: () => this.turn(1), PageUp: () => this.turn(-1),
      F2: () => this.palette.firstChild?.focus(), F4: () => this.view.svg.focus(), "Ctrl+i": () => this.draw(),
      "Ctrl+z": () => this.undo(), "Ctrl+y": () => this.undo("redo", "undo"), "Ctrl+Shift+z": () => this.undo("redo", "undo"),
      Escape: () => (inLine || !this.row ? go({ view: "pages", book: this.book || undefined }) : this.focus(this.row)),
      ...(inLine && {
        // A key that is held down must not confirm lines that nobody has read.
        Enter: () => event.repeat || this.confirm(), "Ctrl+Enter": () => event.repeat || this.confirm(true), "Shift+Enter": () => step(-1),
        ArrowDown: () => step(1), ArrowUp: () => step(-1), Tab: () => this.nextDoubt(1), "Shift+Tab": () => this.nextDoubt(-1),
        "Ctrl+d": () => event.repeat || this.remove(), "Ctrl+u": () => this.takeBack(),
      }),
    }[key];
    const [, modifier, digit] = (inLine && key.match(/^(Ctrl|Alt)\+(?:Shift\+)?([1-9])$/)) || [];
    if (digit) (modifier === "Alt" ? this.palette : this.alternatives).querySelectorAll("button")[digit - 1]?.click();
    else action?.();
    return Boolean(digit || action);
  }
}
