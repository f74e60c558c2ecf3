// Shows the view that the address names, and hands it the keys.

let shown;
let following = 0;

async function viewAt({ view, book, page }) {
  if (view === "test" && about.test) return new TestView();
  if (view === "page") {
    const [scan, listing] = await Promise.all([loadScan(book, page).catch((error) => ({ error })), Listing.of(book)]);
    listing.visited = page;
    return scan.error ? failedPage(scan.error, listing, page) : new PageEditor(book, page, scan, listing);
  }
  if (view !== "pages" && !about.single) return new ListView(await Listing.of(undefined, true));
  if (Listing.known.has(undefined)) Listing.known.get(undefined).visited = book;
  return new ListView(await Listing.of(book, true));
}

// It must not bar the way to the pages after it.
function failedPage(error, listing, page) {
  const names = listing.sorted.map((row) => row.name);
  const targets = { PageUp: names[names.indexOf(page) - 1], PageDown: names[names.indexOf(page) + 1] };
  const next = targets.PageDown ? element("a", { href: listing.addressOf(targets.PageDown) }, "Next page ", kbd("PgDn")) : [];
  return {
    element: element("div", { className: "list" }, element("p", { className: "warning" }, error.message), next),
    onkey: (_, key) => (key === "Escape" ? go({ view: "pages", book: listing.book }) : Object.hasOwn(targets, key) && targets[key] && go({ view: "page", book: listing.book, page: targets[key] })),
  };
}

function showPath({ view, book, page }) {
  const steps = [[about.name, about.single ? "#pages" : "#books"]];
  if (view === "test") steps.push(["Acceptance test", "#test"]);
  if (book) steps.push([book, addressOf({ view: "pages", book })]);
  if (view === "page") steps.push([page, location.hash]);
  byId("path").replaceChildren(...steps.map(([text, href]) => element("a", { href }, text)));
  document.title = `${steps.at(-1)[0]} · ocrd-eval review`;
}

async function follow() {
  const place = { book: "", ...readAddress() };
  place.view ||= about.test ? "test" : "books";
  const turn = ++following;
  shown = undefined; // so that no key lands on the page that is being left
  byId("main").ariaBusy = true;
  const view = await viewAt(place).catch((error) => ({ element: element("div", { className: "list" }, element("p", { className: "warning" }, error.message)) }));
  if (turn !== following) return;
  shown = view;
  showPath(place);
  byId("main").ariaBusy = false;
  byId("main").replaceChildren(view.element);
  byId("controls").replaceChildren(...(view.controls ?? []));
  view.start?.(place).catch((error) => warn(error.message));
  return view;
}

function go(place) {
  history.pushState(null, "", addressOf(place));
  return follow();
}

// As in "Ctrl+Shift+z". A letter of another script counts as the Latin one on its key, and AltGr only types.
function nameOfKey(event) {
  if (event.getModifierState("AltGraph") || event.isComposing) return "";
  const commanded = event.ctrlKey || event.metaKey;
  const latin = (commanded || shown instanceof TestView) && /^[^\0-\x7f]$/.test(event.key) && event.code.match(/^Key(.)$/)?.[1];
  const key = latin || event.key;
  return `${commanded ? "Ctrl+" : ""}${event.altKey ? "Alt+" : ""}${event.shiftKey ? "Shift+" : ""}${key.length === 1 ? key.toLowerCase() : key}`;
}

document.addEventListener("keydown", (event) => {
  if (byId("keys").open) return;
  if (event.key === "F1") byId("keys").showModal();
  else if (shown ? !shown.onkey?.(event, nameOfKey(event)) : !event.target.matches("textarea")) return;
  event.preventDefault();
  event.stopPropagation();
}, { capture: true });
document.addEventListener("selectionchange", () => shown?.showAlternatives?.());
byId("help").onclick = () => byId("keys").showModal();
outbox.onanswer = ({ book, page, points }, { lines }) => {
  if (!(shown instanceof PageEditor) || shown.book !== book || shown.page !== page) return;
  shown.update(lines ?? shown.lines);
  const row = shown.rows.find((row) => row.points === points);
  row?.keep();
  row?.show();
  shown.showProgress();
};
onhashchange = follow;
follow();
