// The list of a shelf's books, and that of a book's pages.

const LISTED_ROWS = 200;

// A failure is worst of all. Pages without a figure, such as blank ones, come last.
const badness = (row) => row.rate ?? (row.failure ? Infinity : -1);
const ORDERS = { name: (row) => row.index, rate: badness, pages: (row) => row.pages ?? 0, proofread: (row) => row.proofread ?? 0 };

class Listing {
  static known = new Map();

  // Without a book, it is the list of books.
  static async of(book, fresh) {
    const listing = Listing.known.get(book) ?? new Listing(book);
    if (fresh || !listing.rows) await listing.load();
    Listing.known.set(book, listing);
    return listing;
  }

  constructor(book) {
    Object.assign(this, { book, kind: book === undefined ? "books" : "pages" });
  }

  async load() {
    const { rows, group } = await ask(this.kind, { book: this.book ?? "" });
    Object.assign(this, { group, rows: rows.map((row, index) => ({ ...row, index })) });
  }

  get order() {
    return stored.get("order", this.kind) ?? { column: "rate", descending: true };
  }

  get sorted() {
    const { column, descending } = this.order;
    const compare = (a, b) => (ORDERS[column](a) > ORDERS[column](b)) - (ORDERS[column](a) < ORDERS[column](b));
    return [...this.rows].sort(descending ? (a, b) => compare(b, a) : compare);
  }

  addressOf(name) {
    return addressOf(this.kind === "books" ? { view: "pages", book: name } : { view: "page", book: this.book, page: name });
  }
}

class ListView {
  constructor(listing) {
    const books = listing.kind === "books";
    const columns = { name: books ? "Book" : "Page", ...(books && { pages: "Pages" }), rate: "Error rate", proofread: books ? "Pages with confirmed lines" : "Confirmed lines" };
    Object.assign(this, { listing, books, listed: LISTED_ROWS, body: element("tbody", {}), summary: note("") });
    const label = books ? "Find a book" : "Find a page";
    this.search = element("input", { type: "search", placeholder: label, ariaLabel: label, oninput: () => this.list() });
    this.heads = Object.entries(columns).map(([column, text]) => [column, element("th", { className: column === "name" ? "" : "figure", onclick: () => this.sortBy(column) }, element("button", {}, text))]);
    this.more = element("button", { className: "link", onclick: () => ((this.listed *= 5), this.list()) });
    const table = element("table", {}, element("thead", {}, element("tr", {}, this.heads.map(([, head]) => head))), this.body);
    this.element = element("div", { className: "list" }, this.search, this.summary, element("div", { className: "rows" }, table, this.more));
  }

  async start() {
    const { listing } = this;
    this.listed = Math.max(this.listed, listing.sorted.findIndex((row) => row.name === listing.visited) + 20);
    this.list();
    this.focus(listing.visited);
    while (listing.rows.some((row) => row.pending)) {
      await listing.load();
      if (!this.element.isConnected) return;
      const focused = this.body.contains(document.activeElement) && document.activeElement;
      const chosen = focused && focused !== this.links[0] ? focused.textContent : undefined;
      this.list();
      if (focused) this.focus(chosen);
    }
    if (!this.books && this.links.length) preload(listing.book, this.links[0].textContent);
  }

  get links() {
    return [...this.body.querySelectorAll("a")];
  }

  focus(name) {
    (this.links.find((link) => link.textContent === name) ?? this.links[0] ?? this.search).focus();
  }

  sortBy(column) {
    const { order, kind } = this.listing;
    stored.set({ column, descending: column === order.column ? !order.descending : column !== "name" }, "order", kind);
    this.list();
  }

  list() {
    const { rows, order, group, sorted, book } = this.listing;
    const found = sorted.filter((row) => row.name.toLowerCase().includes(this.search.value.toLowerCase()));
    const highest = Math.min(1, rows.reduce((most, row) => Math.max(most, row.rate ?? 0), 0));
    const drafted = new Set(stored.below("draft", ...(this.books ? [] : [book])).map(([name]) => name));
    this.body.replaceChildren(...found.slice(0, this.listed).map((row) => this.row(row, highest, drafted.has(row.name))));
    for (const [column, head] of this.heads) head.ariaSort = column !== order.column ? null : order.descending ? "descending" : "ascending";
    Object.assign(this.more, { hidden: found.length <= this.listed, textContent: `${(found.length - this.listed).toLocaleString("en")} more` });
    const pending = rows.filter((row) => row.pending).length;
    this.summary.textContent = [
      `${counted(rows.length, this.books ? "book" : "page")}${group ? `, file group ${group}` : ""}.`,
      pending ? `Still estimating ${pending.toLocaleString("en")} …` : "",
      rows.some((row) => row.rate != null) ? "The error rate is the share of wrong characters. With ≈ it is an estimate, and without it is measured against ground truth." : "",
    ].join(" ");
  }

  row(row, highest, drafted) {
    const link = row.absent ? row.name : element("a", { href: this.listing.addressOf(row.name) }, row.name);
    const remarks = [row.failure && element("span", { className: "failure" }, row.failure), drafted && element("span", { className: "tag" }, "has unconfirmed changes")];
    const rate = row.rate == null ? "–" : bar(`${row.measured ? "" : "≈ "}${percent(row.rate, 1)}`, row.rate / highest);
    const figures = [...(this.books ? [row.pages?.toLocaleString("en") ?? ""] : []), rate, row.proofread || ""];
    return element("tr", { onclick: (event) => event.target === link || link.click?.() }, element("td", {}, link, remarks.filter(Boolean)), figures.map((figure) => element("td", { className: "figure" }, figure)));
  }

  onkey(event, key) {
    const { links } = this;
    const step = { ArrowDown: 1, ArrowUp: -1, PageDown: 15, PageUp: -15 }[key];
    if (step) {
      const next = Math.min(links.indexOf(event.target) + step, links.length - 1);
      if (next === links.length - 1 && !this.more.hidden) this.more.click();
      (this.links[next] ?? this.search).focus();
    } else if (key === "Enter" && event.target === this.search) links[0]?.click();
    else if (key === "Escape" && !this.search.value && !this.books && !about.single) location.hash = "books";
    else return void (/^(Shift\+)?\S$/u.test(key) && this.search.focus());
    return true;
  }
}
