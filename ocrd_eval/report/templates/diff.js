"use strict";
// Texts and their differences as elements. Text is only ever added as text nodes.

const contents = { pages: [], names: {}, spellings: {}, ...JSON.parse(document.getElementById("part-index")?.textContent ?? "{}") };
const SIGNS = { " ": "␣", "\n": "⏎", "\t": "⇥" };
const UNSEEN = /([\p{C}\p{Zl}\p{Zp}\u034f\ufe00-\ufe0d]|[^\S ])/u;
const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/gu;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat()) made.append(child);
  return made;
}

const codeOf = (sign) => sign.codePointAt(0).toString(16).toUpperCase().padStart(4, "0");
const nameOf = (sign) => contents.names[sign] ?? `U+${codeOf(sign)}`;
const namesOf = (text) => [...text].slice(0, 12).map(nameOf).join("\n");

// In running text, private-use characters appear as what they stand for, and joiners are left to do their work.
function identified(text, { blanks = false, codes = false } = {}) {
  return text.split(UNSEEN).flatMap((part, index) => {
    if (index % 2 === 0) return blanks ? part.replaceAll(" ", SIGNS[" "]) : part;
    if (part in SIGNS) return element("span", { className: "sign" }, SIGNS[part]);
    if (!blanks && "\u200c\u200d".includes(part)) return part;
    const spelling = contents.spellings[part];
    const title = nameOf(part) + (spelling ? `, stands for ${spelling}` : "");
    const code = element("span", { className: "code", title }, `U+${codeOf(part)}`);
    if (!spelling) return code;
    const spelled = element("span", { className: "spelled", title }, spelling);
    return codes ? [spelled, " ", code] : spelled;
  });
}

function identifySample(mark) {
  const text = mark.textContent;
  const alone = !mark.closest(".example");
  const base = /^\p{M}/u.test(text) ? ["◌"] : [];
  mark.title = namesOf(text);
  mark.replaceChildren(...base, ...(text ? identified(text, { blanks: true, codes: alone && text.length < 3 }) : ["∅"]));
}

// An alignment is a list of threes: matching text, true text, text read instead. This cuts it at the truth's lines.
function alignedLines(lines, pieces) {
  const cut = lines.map(([text, id]) => ({ text, id, parts: [] }));
  let at = 0;
  let room = cut[0].text.length;
  function take(text, part) {
    do {
      if (room === 0 && at < cut.length - 1) room = cut[++at].text.length;
      const length = at < cut.length - 1 ? Math.min(room, text.length) : text.length;
      cut[at].parts.push({ ...part, gt: text.slice(0, length) });
      part = part.differs ? { differs: true, ocr: "" } : part;
      text = text.slice(length);
      room -= length;
    } while (text);
  }
  for (let index = 0; index < pieces.length; index += 3) {
    if (pieces[index]) take(pieces[index], {});
    const [gt, ocr] = pieces.slice(index + 1, index + 3);
    if (gt !== undefined) take(gt, { differs: true, ocr, confusion: [gt, ocr] });
  }
  return cut;
}

function lineElement(line, image, isSought = () => false) {
  const exact = !line.parts.some((part) => part.differs);
  const row = (side, tag) => element("div", { className: `text ${side}` }, line.parts.flatMap((part) => {
    if (!part.differs) return identified(part.gt.replace(/\n$/, ""));
    const properties = { title: namesOf(part[side]), className: isSought(part) ? "sought" : "" };
    return element(tag, properties, part[side] ? identified(part[side], { blanks: part[side].length < 8 }) : []);
  }));
  const letters = line.text.match(/\p{L}/gu)?.length ?? 0;
  const dir = 2 * (line.text.match(RIGHT_TO_LEFT)?.length ?? 0) > letters ? "rtl" : "ltr";
  return element(
    "div", { className: exact ? "line exact" : "line", dir },
    image ? element("img", { src: image, alt: `Image of line ${line.id}` }) : [],
    row("gt", "del"),
    exact ? [] : row("ocr", "ins"),
  );
}

// Padding the narrower side of each difference keeps both rows in step. It would tear joined scripts apart.
function keepInStep(container) {
  const pairs = [...container.querySelectorAll(".line")].flatMap((line) => {
    if (line.textContent.match(RIGHT_TO_LEFT)) return [];
    const read = line.querySelectorAll("ins");
    return [...line.querySelectorAll("del")].map((truth, index) => [truth, read[index]]);
  });
  for (const mark of pairs.flat()) mark.style.paddingInline = 0;
  const widthOf = (mark) => [...mark.getClientRects()].reduce((sum, box) => sum + box.width, 0);
  const surpluses = pairs.map(([truth, read]) => widthOf(truth) - widthOf(read));
  pairs.forEach(([truth, read], index) => {
    const surplus = surpluses[index];
    (surplus > 0 ? read : truth).style.paddingInlineEnd = `${Math.abs(surplus) < 200 ? Math.abs(surplus) : 8}px`;
  });
}
