"use strict";
// What the report and `review` share. Text is only ever added as text nodes.

const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/gu;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat()) made.append(child);
  return made;
}

const byId = (id) => document.getElementById(id);
const note = (text) => element("p", { className: "note" }, text);
const percent = (value, digits = 2) => (Number.isFinite(value) ? `${(100 * value).toFixed(digits)}%` : "–");
const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const codeOf = (sign) => sign.codePointAt(0).toString(16).toUpperCase().padStart(4, "0");
const isRightToLeft = (text) => 2 * (text.match(RIGHT_TO_LEFT)?.length ?? 0) > (text.match(/\p{L}/gu)?.length ?? 0);

function bar(text, length) {
  const made = element("span", { className: "bar" }, text);
  made.style.setProperty("--length", `${100 * Math.min(1, length || 0)}%`);
  return made;
}

// The address after # is a view's name and its parameters, as in #pages?page=0003&line=7.
function readAddress() {
  const [view, query] = location.hash.slice(1).split("?");
  return { ...Object.fromEntries(new URLSearchParams(query)), view };
}

function addressOf({ view, ...parameters }) {
  const query = String(new URLSearchParams(Object.entries(parameters).filter(([, value]) => value !== undefined)));
  return `#${view}${query && "?"}${query}`;
}

// Scrolls only the list, never the window.
function centreIn(list, row) {
  const [outer, inner] = [list, row].map((each) => each.getBoundingClientRect());
  list.scrollTop += inner.top - outer.top - Math.max(0, (outer.height - inner.height) / 2.5);
}

// The doubts of a line that its present text still has, each with its place there. Typing may have shifted them.
function doubtsIn(line, text = line.text) {
  const tokens = [...text.matchAll(/\S+/g)];
  const shift = tokens.length - (line.text.match(/\S+/g)?.length ?? 0);
  const found = new Map();
  for (const doubt of line.doubts) {
    const [first, last] = [Math.min(0, shift), Math.max(0, shift)].map((step) => doubt.token + step);
    const token = tokens.find((token, index) => first <= index && index <= last && token[0] === doubt.text && !found.has(token));
    if (token) found.set(token, { ...doubt, start: token.index, end: token.index + token[0].length });
  }
  return [...found.values()].sort((a, b) => a.start - b.start);
}

// The text as nodes, with a mark around each of the spans.
function marked(text, spans, className = "doubt") {
  const nodes = spans.flatMap(({ start, end }, index) => [
    text.slice(spans[index - 1]?.end ?? 0, start),
    element("mark", { className }, text.slice(start, end)),
  ]);
  return [...nodes, text.slice(spans.at(-1)?.end ?? 0)];
}
