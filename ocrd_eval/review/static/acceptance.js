// The acceptance test: one character at a time, and one key for each.

const SHOWN_ACROSS = 30; // around the character, in heights of the page's letters
const SHOWN_DOWN = 7;

class TestView {
  constructor() {
    this.element = element("div", { className: "test" });
  }

  async start() {
    await this.show(await ask("test"));
  }

  // Keys count only while their character is in sight.
  async judge(judgement) {
    const { state } = this;
    if (!state || (judgement && !state.places.length) || (judgement === "right" && !state.places[0].text)) return;
    this.state = undefined;
    try {
      await this.show(await ask("test", {}, [state.number - !judgement, judgement]));
      warn();
    } catch (error) {
      this.state = state;
      warn(error.message);
    }
  }

  button(text, key, judgement, disabled = false) {
    return element("button", { className: judgement ?? "", disabled, onclick: () => this.judge(judgement) }, text, kbd(key));
  }

  async show(state) {
    const [place, ...ahead] = state.places;
    const back = this.button("Back", "Backspace", null, !state.number);
    this.element.replaceChildren(...(place ? await this.question(state, place, back) : this.result(state, back)));
    this.element.querySelector("a.record")?.focus();
    this.state = state;
    for (const { book, page } of ahead) preload(book, page);
  }

  async question({ judged, size, claim }, { book, page, box, size: letter, text = "", word: [start, end] = [0, 0], rtl }, back) {
    const scan = await loadScan(book, page).catch((error) => ({ error }));
    const reading = text ? marked(text, end ? [{ start, end }] : [], "") : "The OCR has no text here. If this is a character, it is missing.";
    return [
      element("progress", { max: size, value: judged }),
      element("h2", {}, `Character ${judged + 1} of ${size}`, element("small", {}, `${book && `${book} / `}${page} · testing a claim of ${claim}%`)),
      scan.error ? element("p", { className: "warning" }, scan.error.message) : this.picture(scan, box, letter),
      element("p", { className: text ? "text" : "text none", dir: text && (rtl || isRightToLeft(text)) ? "rtl" : "ltr" }, reading),
      element("p", {}, "Does the text have the marked character right? If the mark covers several characters, judge the one at its middle."),
      element("div", { className: "strip" }, this.button("Right", "Y", "right", !text), this.button("Wrong or missing", "N", "wrong"), this.button("Not a character of this page", "S", "skip"), back),
    ];
  }

  picture(scan, [left, top, right, bottom], letter) {
    const points = pointsOf([[left, top], [right, top], [right, bottom], [left, bottom]]);
    const whole = new ScanView({ ...scan, regions: [], zones: [] }, { onpick: () => {} });
    const box = whole.boxOf(points);
    const [x, y] = centreOf(box);
    const unit = Math.max(letter, box.height / 3);
    const around = (width, height) => ({ x: x - width / 2, y: y - height / 2, width, height });
    const frame = (className, size) => shape("rect", { class: className, rx: unit / 6, ...size });
    whole.svg.append(frame("mark", around(SHOWN_ACROSS * unit, SHOWN_DOWN * unit)));
    const near = shape(
      "svg", { viewBox: viewBoxOf(around(SHOWN_ACROSS * unit, SHOWN_DOWN * unit)), role: "img", "aria-label": "The character on the scan" },
      whole.onPage(imageOf(scan)), frame("mark", around(box.width + unit / 3, box.height + unit / 3)),
    );
    return element("div", { className: "picture" }, near, whole.element);
  }

  result({ cards, verdict }, back) {
    return [
      element("h2", {}, "The test is finished"),
      element("div", { className: "cards" }, cards.map(([label, value, remark]) => element("div", {}, label, element("b", {}, value), element("small", {}, remark)))),
      element("p", { className: verdict.startsWith("Passed") ? "lead" : "warning" }, verdict),
      element("div", { className: "strip" }, element("a", { className: "record", href: urlOf("/record") }, "Open the record to print it"), back),
    ];
  }

  onkey(event, key) {
    const judgement = { y: "right", ArrowRight: "right", n: "wrong", ArrowLeft: "wrong", s: "skip", ArrowDown: "skip", Backspace: null, "Ctrl+z": null }[key];
    if (judgement !== undefined && !event.repeat) this.judge(judgement);
    return judgement !== undefined;
  }
}
