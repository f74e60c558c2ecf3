// The report's controls. The address says what they show: the system, a book, a page and its line, and a confusion.

const LISTED_PAGES = 200;
const LISTED_INSTANCES = 50;
const CAUSES = { recognition: "misread", segmentation: "from wrong lines", reading_order: "from the reading order" };
const ONLY_THE_WORST = "Only the worst pages have their scan in this report.";

const pages = contents.pages.map(([id, characters, words, part, slot], index) => ({ id, characters, words, part, slot, index }));
const estimates = JSON.parse(byId("part-estimates")?.textContent ?? "[]")
  .map(([id, rate, interval, measured, characters, scan], index) => ({ id, rate, interval, measured, characters, scan, index }));
let place = readAddress();
let system = 0;

// A page opened from a file cannot fetch its neighbours, but it can run them as scripts.
const parts = new Map();
const receivers = new Map();
function receivePart(name, content) {
  receivers.get(name)(content);
}
function loadPart(name) {
  if (!parts.has(name)) {
    parts.set(name, new Promise((resolve, reject) => {
      if (byId(`part-${name}`)) return resolve(JSON.parse(byId(`part-${name}`).textContent));
      receivers.set(name, resolve);
      const src = `${contents.folder}/${name}.js`;
      document.head.append(element("script", { src, onerror: () => reject(new Error(`${src} is missing. Keep that folder beside this file.`)) }));
    }));
  }
  return parts.get(name);
}

// Every line's picture names the image, and a short address is much cheaper than the data.
async function loadScan(name) {
  const scan = await loadPart(name);
  scan.url ??= URL.createObjectURL(new Blob([Uint8Array.from(atob(scan.image.split(",")[1]), (byte) => byte.charCodeAt(0))], { type: "image/jpeg" }));
  scan.linesById ??= new Map(scan.lines?.map((line) => [line.id, line]));
  return scan;
}

async function loadPage(page) {
  const [view, status] = page.part === undefined ? [] : (await loadPart(`pages-${page.part}`))[page.slot];
  return { view, status, scanOf: () => status === true ? loadScan(`images-${page.part}-${page.slot}`) : undefined };
}

const rate = (errors, reference) => (errors ? errors / reference : 0);
const linkTo = (text, onclick) => element("button", { className: "link", onclick }, text);
const errorsOf = (page) => contents.errors[system][page.index];
const cerOf = (page) => rate(errorsOf(page), page.characters);
const inBook = (page) => place.book === undefined || (place.book ? page.id.startsWith(`${place.book}/`) : !page.id.includes("/"));
const soughtIn = ({ gt, ocr }) => (part) => part.confusion !== undefined && part.confusion[0] === gt && part.confusion[1] === ocr;

// A sortable list of pages, of which it shows one in the panel beside it.
// Each column gives a page's figure and how to write it. The first is the one that says which page is worst.
class PageList {
  constructor(section, name, all, columns, showPage) {
    Object.assign(this, { section, all, columns, showPage, panel: byId(`${name}-view`), listed: LISTED_PAGES, descending: true });
    this.column = Object.keys(columns)[0];
    this.search = element("input", { type: "search", placeholder: "Find a page", ariaLabel: "Find a page", oninput: () => this.list() });
    this.filter = element("button", { className: "filter", title: "Show the pages of all books", onclick: () => go({ book: undefined }) });
    this.heads = ["Page", ...Object.keys(columns)].map((column) => element("th", { className: column in columns ? "figure" : "", onclick: () => this.sortBy(column) }, element("button", {}, column)));
    this.body = element("tbody", {});
    this.more = linkTo("", () => ((this.listed *= 4), this.list()));
    this.scroll = element("div", { className: "scroll" }, element("table", {}, element("thead", {}, element("tr", {}, this.heads)), this.body), this.more);
    byId(`${name}-list`).append(this.filter, this.search, this.scroll);
  }

  sortBy(column) {
    Object.assign(this, { column, descending: column === this.column ? !this.descending : column !== "Page" });
    this.list();
  }

  list() {
    const values = this.all.map(this.columns[this.column]?.[0] ?? ((page) => page.index)).map((value) => value ?? -1);
    const order = (a, b) => (values[a.index] > values[b.index]) - (values[a.index] < values[b.index]);
    const sought = this.search.value.toLowerCase();
    this.sorted = this.all.filter((page) => inBook(page) && page.id.toLowerCase().includes(sought)).sort(this.descending ? (a, b) => order(b, a) : order);
    const [[worstOf]] = Object.values(this.columns);
    const highest = Math.min(1, this.all.reduce((most, page) => Math.max(most, page.characters && (worstOf(page) ?? 0)), 0)) || 1;
    this.rows = new Map(this.sorted.slice(0, this.listed).map((page) => [page, this.row(page, highest)]));
    this.body.replaceChildren(...this.rows.values());
    for (const head of this.heads) head.ariaSort = head.textContent !== this.column ? null : this.descending ? "descending" : "ascending";
    Object.assign(this.more, { hidden: this.sorted.length <= this.listed, textContent: `${(this.sorted.length - this.listed).toLocaleString("en")} more` });
    Object.assign(this.filter, { hidden: place.book === undefined, textContent: `${place.book || "(no book)"} ×` });
  }

  row(page, highest) {
    const figures = Object.values(this.columns).map(([figure, written], index) => (index ? written(figure(page), page) : bar(written(figure(page)), figure(page) / highest)));
    const onclick = () => go({ view: this.section, page: page.id, line: undefined }, this.panel);
    const name = place.book ? page.id.slice(place.book.length + 1) : page.id;
    return element("tr", { className: page === this.page ? "chosen" : "", onclick }, element("td", {}, linkTo(name)), figures.map((figure) => element("td", { className: "figure" }, figure)));
  }

  // The rows stay as they are unless they must change, so that the focus stays too.
  async follow() {
    const listing = JSON.stringify([system, place.book]);
    if (this.listing !== listing) this.list();
    this.listing = listing;
    const page = this.all.find((page) => page.id === place.page) ?? this.sorted.find((page) => page.characters) ?? this.sorted[0];
    this.rows.get(this.page)?.classList.remove("chosen");
    this.rows.get(page)?.classList.add("chosen");
    const showing = JSON.stringify([system, page?.id, place.gt, place.ocr]);
    if (this.showing !== showing) {
      Object.assign(this, { page, showing });
      this.shown = page ? this.showPage(page).catch((error) => ({ nodes: [element("h3", {}, page.id), note(error.message)] })) : { nodes: [note("This book has no such pages.")] };
    }
    const shown = await this.shown;
    if (this.showing !== showing) return;
    if (this.panel.firstChild !== shown.nodes[0]) {
      this.panel.replaceChildren(...shown.nodes);
      keepInStep(this.panel);
    }
    shown.choose?.(page.id === place.page ? place.line : undefined);
  }
}

// The rows beside their scan, if there is one. `keyOf` finds the row that the address means by a line.
function besideScan(section, page, rows, scan, keyOf = (line) => line) {
  const list = element("div", { className: "scroll" }, rows);
  let clicked;
  const pick = (line) => go({ view: section, page: page.id, line }, null, "replaceState");
  const view = scan?.lines && new ScanView(scan, { onpick: pick });
  for (const row of rows) row.onclick = () => pick((clicked = row).dataset.key);
  function choose(line) {
    const key = line && keyOf(line);
    const [row] = rows.filter((row) => row.classList.toggle("chosen", row.dataset.key === key));
    if (row && row !== clicked) centreIn(list, row);
    clicked = undefined;
    view?.choose(key);
  }
  return { node: element("div", { className: "beside" }, view?.element ?? [], list), view, choose };
}

function onlySwitch(panel, label) {
  const onchange = (event) => {
    panel.classList.toggle("errors-only", event.target.checked);
    keepInStep(panel);
    if (panel.querySelector(".line.chosen")) centreIn(panel.querySelector(".scroll"), panel.querySelector(".line.chosen"));
  };
  return element("label", {}, element("input", { type: "checkbox", checked: panel.classList.contains("errors-only"), onchange }), ` only lines with ${label}`);
}

function causesOf(page, view, rows) {
  const causes = Object.entries(CAUSES).flatMap(([cause, words]) => (view.causes?.[system]?.[cause] ? `${view.causes[system][cause].toLocaleString("en")} ${words}` : []));
  const kinds = Object.keys(LINE_KINDS).flatMap((kind) => {
    const count = rows.reduce((sum, row) => sum + (row.kind === kind ? row.truth.length || row.outlines.length || 1 : 0), 0);
    return count ? `${count} ${kind}` : [];
  });
  const errors = `${counted(errorsOf(page), "error")} in ${counted(page.characters, "character")}${causes.length ? ": " : ""}${causes.join(", ")}.`;
  return element("p", { className: "causes" }, errors, kinds.length ? ` Lines: ${kinds.join(", ")}.` : "");
}

async function showDiff(page) {
  const { view, status, scanOf } = await loadPage(page);
  if (!view) throw new Error("Saved totals hold no text. For diffs, write the report with compare --html.");
  const scan = await scanOf();
  const rows = rowsOf(view, system);
  const keyOf = (line) => (rows.find((row) => row.key === line) ?? rows.find((row) => row.truth.includes(parseInt(line) - 1)))?.key;
  const beside = besideScan("pages", page, rows.map((row) => rowElement(row, view, scan, soughtIn(place))), scan, keyOf);
  const outlined = (row, points) => ({ points, key: row.key, className: row.kind in LINE_KINDS && row.kind !== "moved" ? "faulty" : "" });
  beside.view?.setOutlines("ocr", "OCR", rows.flatMap((row) => row.outlines.map((points) => outlined(row, points))));
  beside.view?.setOutlines("truth", "Truth", rows.flatMap((row) => truthOf(row, view, scan).map(({ points }) => outlined(row, points))));
  const name = contents.systems[system];
  const key = element(
    "p", { className: "key" },
    element("span", {}, element("b", { className: "true" }, "Truth"), " above ", element("b", { className: "read" }, name)),
    beside.node.querySelector(".spelled") ? element("span", {}, element("span", { className: "spelled" }, "Dotted"), " is a private-use character") : [],
    onlySwitch(byId("page-view"), "errors"),
  );
  const hint = status === false ? `${ONLY_THE_WORST} For more, use --images all.` : status;
  const title = element("h3", {}, `${page.id} · ${name} · CER ${percent(cerOf(page))}`);
  return { nodes: [title, causesOf(page, view, rows), key, beside.node, typeof hint === "string" ? note(hint) : ""], choose: beside.choose };
}

async function showDoubts(page) {
  if (page.scan !== true) throw new Error(page.scan || `${ONLY_THE_WORST} To see any page, open the workspace with ocrd-eval review.`);
  const scan = await loadScan(`doubts-${page.index}`);
  const rows = scan.lines.map((line, index) => {
    const row = element(
      "div", { className: line.doubts.length ? "line" : "line exact", dir: line.rtl || isRightToLeft(line.text) ? "rtl" : "ltr" },
      element("span", { className: "number" }, index + 1), cropOf(scan, line, LINE_THICKNESS), element("div", { className: "text" }, marked(line.text, doubtsIn(line))),
    );
    row.dataset.key = index + 1;
    return row;
  });
  const beside = besideScan("estimate", page, rows, scan);
  const doubts = scan.lines.flatMap((line) => line.doubts);
  beside.view.setOutlines("lines", "Lines", scan.lines.map(({ points }, index) => ({ points, key: index + 1 })));
  beside.view.setOutlines("doubts", "Doubts", doubts);
  const key = element("p", { className: "key" }, element("mark", { className: "doubt" }, counted(doubts.length, "doubtful word")), onlySwitch(byId("estimate-view"), "doubts"));
  return { nodes: [element("h3", {}, `${page.id} · estimated CER ${percent(page.rate, 1)}`), key, beside.node], choose: beside.choose };
}

async function* instancesOf(confusion) {
  const [isSought, searched] = [soughtIn(confusion), system];
  for (const page of pages.filter(errorsOf)) {
    const { view, scanOf } = await loadPage(page);
    if (!view?.pieces[searched].some((piece, index, all) => index % 3 === 1 && piece === confusion.gt && all[index + 1] === confusion.ocr)) continue;
    const [scan, rows] = [await scanOf(), rowsOf(view, searched)];
    for (const [index, parts] of alignedLines(view, searched).entries()) {
      if (!parts.some(isSought)) continue;
      const shown = rowElement(rows.find((row) => row.truth.includes(index)), view, scan, isSought);
      shown.querySelector(".number").replaceWith(linkTo(`${page.id}, line ${index + 1}`, () => go({ view: "pages", book: undefined, page: page.id, line: index + 1 }, byId("pages"), "pushState", "start")));
      if (!shown.querySelector(".sought")) shown.append(note("It arises when the whole page is compared, from a wrong order or wrong line breaks."));
      yield shown;
    }
  }
}

let searching;
async function followConfusion() {
  const search = JSON.stringify([system, place.gt, place.ocr]);
  if (searching === search) return;
  searching = search;
  for (const link of document.querySelectorAll("[data-gt]")) link.closest("tr").classList.toggle("chosen", link.dataset.gt === place.gt && link.dataset.ocr === place.ocr);
  if (place.gt === undefined || place.ocr === undefined) return byId("instances").replaceChildren(note("Choose a confusion to see where it occurs."));
  const [instances, list] = [instancesOf(place), element("div", { className: "scroll" })];
  const [truth, read] = [place.gt, place.ocr].map((text) => element("mark", { className: "sample" }, text));
  byId("instances").replaceChildren(element("h3", {}, element("bdi", { className: "text" }, truth), " read as ", element("bdi", { className: "text" }, read), ` by ${contents.systems[system]}`), list);
  [truth, read].forEach(identifySample);
  async function extend() {
    const batch = element("div", {});
    try {
      for (let next; batch.children.length < LISTED_INSTANCES && !(next = await instances.next()).done; ) batch.append(next.value);
    } catch (error) {
      batch.append(note(error.message));
    }
    const more = linkTo("More instances", () => (more.remove(), extend()));
    list.append(batch, batch.children.length >= LISTED_INSTANCES ? more : "");
    if (!list.querySelector(".line, .note")) list.append(note(pages[0].part === undefined ? "Saved totals hold no text." : "This system never does that."));
    keepInStep(batch);
  }
  await extend();
}

function followSystem() {
  // Sections above may be higher or lower for another system, and the one in sight must not move.
  const inSight = [...document.querySelectorAll("section")].find((section) => section.getBoundingClientRect().bottom > innerHeight / 2);
  const top = inSight?.getBoundingClientRect().top;
  system = Math.max(0, contents.systems.indexOf(place.system));
  for (const part of document.querySelectorAll("[data-system]")) part.hidden = part.dataset.system !== contents.systems[system];
  [...byId("systems").children].forEach((button, index) => (button.ariaPressed = index === system));
  printedSystem.textContent = contents.systems.length ? `System: ${contents.systems[system]}` : "";
  if (inSight && scrollY) scrollBy(0, inSight.getBoundingClientRect().top - top);
}

async function follow() {
  place = readAddress();
  followSystem();
  await Promise.all([...lists.map((list) => list.follow()), pages.length && followConfusion()]);
}

// Changes the address, shows what it now says, and scrolls the target into sight.
async function go(changes, target, method = "pushState", block = "nearest") {
  history[method](null, "", addressOf({ ...place, ...changes }));
  await follow();
  target?.scrollIntoView({ block });
}

function sortTable(head) {
  const body = head.closest("table").tBodies[0];
  const descending = head.ariaSort ? head.ariaSort === "ascending" : head.matches(".figure");
  const valueOf = (row) => row.cells[head.cellIndex].textContent;
  const numberOf = (row) => parseFloat(valueOf(row).replace(/[,<]/g, "")) || 0;
  const order = head.matches(".figure") ? (a, b) => numberOf(a) - numberOf(b) : (a, b) => valueOf(a).localeCompare(valueOf(b), "en", { numeric: true });
  for (const other of head.parentNode.cells) other.ariaSort = null;
  head.ariaSort = descending ? "descending" : "ascending";
  body.append(...[...body.rows].sort(descending ? (a, b) => order(b, a) : order));
}

function showBook(book) {
  const measured = pages.some((page) => page.id.startsWith(book && `${book}/`));
  const view = measured || !estimates.length ? "pages" : "estimate";
  go({ view, book, page: undefined, line: undefined }, byId(view === "pages" ? view : "estimate-list"), "pushState", "start");
}

const whole = (number) => number.toLocaleString("en");
const rough = (value) => percent(value, 1);
const lists = [];
if (pages.length) {
  const werOf = (page) => rate(contents.wordErrors[system][page.index], page.words);
  lists.push(new PageList("pages", "page", pages, { CER: [cerOf, percent], WER: [werOf, (value) => percent(value)], Errors: [errorsOf, whole] }, showDiff));
}
if (byId("estimate-list")) {
  const columns = { "Estimated CER": [(page) => page.rate, rough] };
  if (estimates.some((page) => page.interval)) columns.Interval = [(page) => page.interval?.[1], (_, page) => page.interval?.map(rough).join("–") ?? ""];
  if (estimates.some((page) => page.measured !== null)) columns["True CER"] = [(page) => page.measured, rough];
  else columns.Characters = [(page) => page.characters, whole];
  lists.push(new PageList("estimate", "estimate", estimates, columns, showDoubts));
}
const printedSystem = document.querySelector("header").appendChild(element("p", { className: "printed" }));
for (const mark of document.querySelectorAll("mark.sample")) identifySample(mark);
for (const context of document.querySelectorAll(".context")) context.replaceChildren(...identified(context.textContent));
for (const head of document.querySelectorAll("th")) head.onclick ??= () => sortTable(head);
for (const link of document.querySelectorAll("[data-gt]")) link.closest("tr").onclick = () => go({ view: "confusions", ...link.dataset }, byId("instances"));
for (const link of document.querySelectorAll("[data-book]")) link.closest("tr").onclick = (event) => event.target.matches("a") || showBook(link.dataset.book);
for (const link of document.querySelectorAll("nav a")) {
  const view = link.hash.slice(1);
  link.onclick = (event) => (event.preventDefault(), go({ view }, byId(view), "pushState", "start"));
}
if (contents.systems.length > 1) {
  // The page that was shown as the worst of one system stays, whichever is the worst of the other.
  const choose = (name) => go({ system: name, page: place.page ?? lists[0].page?.id });
  byId("systems").append(...contents.systems.map((name) => element("button", { onclick: () => choose(name) }, name)));
}
const menu = document.querySelector("nav");
const measureMenu = () => document.documentElement.style.setProperty("--menu", `${menu.offsetHeight}px`);
new ResizeObserver(measureMenu).observe(menu);
history.scrollRestoration = "manual"; // the panels fill too late for the browser's own
onpopstate = async () => {
  await follow();
  measureMenu();
  (byId(place.view === "estimate" && place.page ? "estimate-view" : place.view) ?? document.body).scrollIntoView();
};
onpopstate();
