// Texts and their differences as elements.

const contents = { systems: [], pages: [], names: {}, spellings: {}, ...JSON.parse(byId("part-index")?.textContent ?? "{}") };
const SIGNS = { " ": "␣", "\n": "⏎", "\t": "⇥" };
const UNSEEN = /([\p{C}\p{Zl}\p{Zp}\u034f\ufe00-\ufe0d]|[^\S ])/u;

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

const LINE_KINDS = {
  merged: "The OCR has run these lines together.",
  split: "The OCR has cut this line into several.",
  missed: "The OCR has no line here.",
  spurious: "The OCR has a line where the truth has none.",
  moved: "The OCR has this line elsewhere in the reading order.",
};
const LINE_THICKNESS = 32; // pixels, in a line's picture

// An alignment is a list of threes: matching text, true text, text read instead. This cuts it at the truth's lines.
function partsByLine(texts, pieces) {
  const cut = texts.map(() => []);
  let at = 0;
  let room = texts[0].length;
  function take(text, part) {
    do {
      if (room === 0 && at < cut.length - 1) room = texts[++at].length;
      const length = at < cut.length - 1 ? Math.min(room, text.length) : text.length;
      cut[at].push({ ...part, gt: text.slice(0, length) });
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

const alignedLines = (view, system) => partsByLine(view.lines.map(([text]) => text), view.pieces[system]);

// A row has the lines of the truth and of the OCR that lie in one place. Where places are unknown, it has a line of
// the truth and what the alignment gives it. Its key is the number of its first true line; 7.1 is spurious, after 7.
function rowsOf(view, system) {
  const matches = view.matches?.[system];
  if (!matches?.length) return alignedLines(view, system).map((parts, index) => ({ key: `${index + 1}`, truth: [index], outlines: [], parts }));
  let [number, spurious] = [0, 0];
  return matches.map(([kind, truth, outlines, pieces]) => {
    [number, spurious] = truth.length ? [truth[0] + 1, 0] : [number, spurious + 1];
    return { key: spurious ? `${number}.${spurious}` : `${number}`, kind, truth, outlines, parts: partsByLine([""], pieces)[0] };
  });
}

// The outlines of a row's true lines, as far as the scan has them.
function truthOf(row, view, scan) {
  if (scan?.line) return row.truth.length ? [scan.line] : [];
  return row.truth.flatMap((index) => scan?.linesById.get(view.lines[index][1]) ?? []);
}

function rowElement(row, view, scan, isSought = () => false) {
  const exact = !row.parts.some((part) => part.differs);
  const text = (side, tag) => element("div", { className: `text ${side}` }, row.parts.flatMap((part, index) => {
    if (!part.differs) return identified(index < row.parts.length - 1 ? part.gt : part.gt.replace(/\n$/, ""));
    const properties = { title: namesOf(part[side]), className: isSought(part) ? "sought" : "" };
    return element(tag, properties, part[side] ? identified(part[side], { blanks: part[side].length < 8 }) : []);
  }));
  const dir = isRightToLeft(row.parts.map((part) => part.gt || part.ocr).join("")) ? "rtl" : "ltr";
  const pictured = row.truth.length ? truthOf(row, view, scan) : scan?.lines ? row.outlines.map((points) => ({ points, turn: scan.orientation })) : [];
  const labelled = row.kind in LINE_KINDS;
  const made = element(
    "div", { className: `line${exact ? " exact" : ""}${labelled ? " faulty" : ""}`, dir },
    element("span", { className: "number" }, row.truth.length ? row.key : ""),
    labelled ? element("span", { className: `kind ${row.kind}`, title: LINE_KINDS[row.kind] }, row.kind) : [],
    pictured.map((line) => cropOf(scan, line, LINE_THICKNESS)),
    row.kind === "spurious" ? [] : text("gt", "del"),
    exact || row.kind === "missed" ? [] : text("ocr", "ins"),
  );
  made.dataset.key = row.key;
  return made;
}

// Padding the narrower side of each difference keeps both rows in step. It would tear joined scripts apart.
function keepInStep(container) {
  const pairs = [...container.querySelectorAll(".line")].flatMap((line) => {
    const read = line.querySelectorAll("ins");
    if (!read.length || line.textContent.match(RIGHT_TO_LEFT)) return [];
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
