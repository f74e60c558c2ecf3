// The report's controls: the chosen system, the list of pages, one page's diff, and a confusion's instances.

const LISTED_PAGES = 200;
const LISTED_INSTANCES = 50;
const byId = (id) => document.getElementById(id);
const pages = contents.pages.map(([id, characters, words, part, slot], index) => ({ id, characters, words, part, slot, index }));
const state = { system: 0, page: null, column: "CER", descending: true, listed: LISTED_PAGES, filter: "", search: null };

// A page opened from a file cannot fetch its neighbours, but it can run them as scripts.
const parts = new Map();
const receivers = new Map();
function receivePart(name, content) {
  receivers.get(name)(content);
}
function loadPart(name) {
  if (!parts.has(name)) {
    parts.set(name, new Promise((resolve, reject) => {
      if (!contents.folder) return resolve(JSON.parse(byId(`part-${name}`).textContent));
      receivers.set(name, resolve);
      const src = `${contents.folder}/${name}.js`;
      document.head.append(element("script", { src, onerror: () => reject(new Error(`${src} is missing. Keep that folder beside this file.`)) }));
    }));
  }
  return parts.get(name);
}

async function loadPage(page) {
  const [lines, alignments, images] = page.part === undefined ? [] : (await loadPart(`pages-${page.part}`))[page.slot];
  return { lines, pieces: alignments?.[state.system], images };
}
const loadImages = (page, images) => (images === true ? loadPart(`images-${page.part}-${page.slot}`) : {});

const rate = (errors, reference) => (errors ? errors / reference : 0);
const percent = (value) => (Number.isFinite(value) ? `${(100 * value).toFixed(2)}%` : "–");
const note = (text) => element("p", { className: "note" }, text);
const linkTo = (text, onclick) => element("button", { className: "link", onclick }, text);
const errorsOf = (page) => contents.errors[state.system][page.index];
const COLUMNS = {
  Page: (page) => page.index,
  CER: (page) => rate(errorsOf(page), page.characters),
  WER: (page) => rate(contents.wordErrors[state.system][page.index], page.words),
  Errors: errorsOf,
};

function sortedPages() {
  const values = pages.map(COLUMNS[state.column]);
  const order = (a, b) => (values[a.index] > values[b.index]) - (values[a.index] < values[b.index]);
  return pages.filter((page) => page.id.toLowerCase().includes(state.filter)).sort(state.descending ? (a, b) => order(b, a) : order);
}

function pageRow(page, highest) {
  const figure = (content) => element("td", { className: "figure" }, content);
  const bar = element("span", { className: "bar" }, percent(COLUMNS.CER(page)));
  bar.style.setProperty("--length", `${100 * Math.min(1, COLUMNS.CER(page) / highest)}%`);
  return element(
    "tr", { className: page === state.page ? "chosen" : "", onclick: () => showPage(page) },
    element("td", {}, linkTo(page.id)),
    figure(bar), figure(percent(COLUMNS.WER(page))), figure(errorsOf(page).toLocaleString("en")),
  );
}

function listPages() {
  const sorted = sortedPages();
  const highest = Math.min(1, pages.reduce((most, page) => Math.max(most, page.characters && COLUMNS.CER(page)), 0)) || 1;
  const heads = Object.keys(COLUMNS).map((column) => element("th", {
    className: column === "Page" ? "" : "figure",
    ariaSort: column !== state.column ? null : state.descending ? "descending" : "ascending",
    onclick() {
      Object.assign(state, { column, descending: column === state.column ? !state.descending : column !== "Page" });
      listPages();
    },
  }, column));
  const more = linkTo(`${(sorted.length - state.listed).toLocaleString("en")} more`, () => {
    state.listed *= 4;
    listPages();
  });
  const rows = sorted.slice(0, state.listed).map((page) => pageRow(page, highest));
  byId("page-list").querySelector(".scroll").replaceChildren(
    element("table", {}, element("thead", {}, element("tr", {}, heads)), element("tbody", {}, rows)),
    sorted.length > state.listed ? more : "",
  );
}

function pageKey(view) {
  const onchange = (event) => view.classList.toggle("errors-only", event.target.checked);
  return element(
    "p", { className: "key" },
    element("span", {}, element("b", { className: "true" }, "Truth"), " above ", element("b", { className: "read" }, contents.systems[state.system])),
    element("span", {}, element("span", { className: "spelled" }, "Dotted"), " is a private-use character"),
    element("label", {}, element("input", { type: "checkbox", checked: view.classList.contains("errors-only"), onchange }), " only lines with errors"),
  );
}

async function showPage(page, lineIndex) {
  const view = byId("page-view");
  state.page = page;
  listPages();
  const title = element("h3", {}, `${page.id} · CER ${percent(COLUMNS.CER(page))} of ${page.characters.toLocaleString("en")} characters`);
  try {
    const { lines, pieces, images } = await loadPage(page);
    const urls = await loadImages(page, images);
    if (state.page !== page) return;
    if (!pieces) throw new Error("Saved totals hold no text. For diffs, write the report with compare --html.");
    const shown = alignedLines(lines, pieces).map((line) => lineElement(line, urls[line.id]));
    const hint = images === false ? "Only the worst pages have line images. For more, use --images all." : images;
    const list = element("div", { className: "scroll" }, shown);
    view.replaceChildren(title, pageKey(view), list, typeof hint === "string" ? note(hint) : "");
    keepInStep(view);
    if (lineIndex !== undefined) {
      list.scrollTop = shown[lineIndex].offsetTop - shown[0].offsetTop;
      byId("pages").scrollIntoView();
    }
  } catch (error) {
    view.replaceChildren(title, note(error.message));
  }
}

async function* instancesOf(gt, ocr) {
  const isSought = (part) => part.confusion?.[0] === gt && part.confusion[1] === ocr;
  for (const page of pages.filter(errorsOf)) {
    const { lines, pieces, images } = await loadPage(page);
    if (!pieces?.some((piece, index) => index % 3 === 1 && piece === gt && pieces[index + 1] === ocr)) continue;
    const urls = await loadImages(page, images);
    for (const [index, line] of alignedLines(lines, pieces).entries()) {
      if (!line.parts.some(isSought)) continue;
      const shown = lineElement(line, urls[line.id], isSought);
      shown.prepend(linkTo(`${page.id}, line ${index + 1}`, () => showPage(page, index)));
      yield shown;
    }
  }
}

async function showInstances(row) {
  const { gt, ocr } = row.querySelector("[data-gt]").dataset;
  const search = (state.search = instancesOf(gt, ocr));
  const list = element("div", { className: "scroll" });
  const [truth, read] = row.cells;
  for (const other of row.parentNode.rows) other.classList.toggle("chosen", other === row);
  byId("instances").replaceChildren(element("h3", {}, truth.firstChild.cloneNode(true), " read as ", read.firstChild.cloneNode(true)), list);
  async function extend() {
    const batch = element("div", {});
    try {
      for (let next; batch.children.length < LISTED_INSTANCES && !(next = await search.next()).done; ) batch.append(next.value);
    } catch (error) {
      batch.append(note(error.message));
    }
    if (state.search !== search) return;
    const more = linkTo("More instances", () => (more.remove(), extend()));
    list.append(batch, batch.children.length >= LISTED_INSTANCES ? more : "");
    if (!list.querySelector(".line, .note")) list.append(note("Saved totals hold no text."));
    keepInStep(batch);
  }
  await extend();
}

function chooseSystem(index) {
  state.system = index;
  for (const part of document.querySelectorAll("[data-system]")) part.hidden = part.dataset.system !== contents.systems[index];
  [...byId("systems").children].forEach((button, at) => (button.ariaPressed = at === index));
  showPage(state.page ?? sortedPages().find((page) => page.characters) ?? pages[0]);
  byId("instances").replaceChildren(note("Click a confusion to see where it occurs."));
  state.search = null;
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

for (const mark of document.querySelectorAll("mark.sample")) identifySample(mark);
for (const context of document.querySelectorAll(".context")) context.replaceChildren(...identified(context.textContent));
for (const head of document.querySelectorAll("th")) head.onclick = () => sortTable(head);
for (const link of document.querySelectorAll("[data-gt]")) link.closest("tr").onclick = (event) => showInstances(event.currentTarget);
if (pages.length) {
  const oninput = (event) => {
    state.filter = event.target.value.toLowerCase();
    listPages();
  };
  byId("page-list").append(element("input", { type: "search", placeholder: "Find a page", oninput }), element("div", { className: "scroll" }));
  if (contents.systems.length > 1) {
    byId("systems").append(...contents.systems.map((name, index) => element("button", { onclick: () => chooseSystem(index) }, name)));
  }
  chooseSystem(0);
}
