// Talking to the server, and keeping what it has not yet got.

const RETRY_MILLISECONDS = 1500;
const SCANS_KEPT = 8;

const about = JSON.parse(document.body.dataset.about);
const kbd = (key) => element("kbd", {}, key);

// Storage is shared by the tabs of one port, so an old tab learns the token of a restarted server from a new tab.
const stored = {
  get: (...key) => JSON.parse(localStorage.getItem(JSON.stringify([about.id, ...key]))),
  set(value, ...key) {
    const name = JSON.stringify([about.id, ...key]);
    if (value === null) localStorage.removeItem(name);
    else localStorage.setItem(name, JSON.stringify(value));
  },
  // What follows in the keys that start so.
  below(...key) {
    const start = `${JSON.stringify([about.id, ...key]).slice(0, -1)},`;
    return Object.keys(localStorage).filter((name) => name.startsWith(start)).map((name) => JSON.parse(name).slice(key.length + 1));
  },
};
stored.set(new URLSearchParams(location.search).get("token"), "token");

const urlOf = (path, parameters = {}) => `${path}?${new URLSearchParams({ ...parameters, token: stored.get("token") })}`;

async function ask(name, parameters, body) {
  const sent = body && { method: "POST", body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  const response = await fetch(urlOf(`/api/${name}`, parameters), sent).catch(() => {
    throw new Error("The server does not answer. Start ocrd-eval review again, and leave this tab open.");
  });
  if (!response.ok) throw Object.assign(new Error(await response.text()), { final: ![403, 503].includes(response.status) });
  return name === "scan" ? response.blob() : response.json();
}

function warn(...parts) {
  byId("message").replaceChildren(...parts, element("button", { ariaLabel: "Close", onclick: () => warn() }, "×"));
  byId("message").hidden = !parts.length;
}

const scans = new Map();
function loadImage(book, page) {
  const key = JSON.stringify([book, page]);
  const loading = scans.get(key) ?? ask("scan", { book, page }).then(async (blob) => {
    const image = element("img", { src: URL.createObjectURL(blob) });
    await image.decode().catch(() => {}); // only so that it is ready; a browser may decline that for a large one
    return image;
  });
  loading.catch(() => scans.delete(key));
  scans.delete(key);
  scans.set(key, loading);
  for (const old of [...scans.keys()].slice(0, -SCANS_KEPT)) {
    scans.get(old).then((image) => URL.revokeObjectURL(image.src), () => {});
    scans.delete(old);
  }
  return loading;
}

async function loadScan(book, page) {
  const [scan, image] = await Promise.all([ask("page", { book, page }), loadImage(book, page)]);
  return { ...scan, url: image.src };
}

const preload = (book, page) => loadImage(book, page).catch(() => {}); // it fails again when it is due

// Edits go to the server one by one, in their order. They wait here for as long as it is away.
const outbox = {
  edits: [],
  onanswer: () => {},
  waiting: ({ book, page }, points) => outbox.edits.filter((edit) => edit.book === book && edit.page === page && edit.points === points),

  add(edit) {
    if (this.edits.push(edit) === 1) this.send();
  },

  async send() {
    byId("saved").textContent = "Saving …";
    for (let edit, failing; (edit = this.edits[0]); ) {
      let answer;
      try {
        answer = await ask("line", {}, edit);
        if (failing) warn();
        failing = false;
      } catch (error) {
        if (!error.final) {
          failing = true;
          byId("saved").textContent = "Not saved";
          warn(`${counted(this.edits.length, "change")} not saved yet. ${error.message}`);
          await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
          continue;
        }
        answer = { refusal: error.message };
      }
      this.settle(edit, answer);
    }
    byId("saved").textContent = byId("message").hidden ? "Saved" : "";
  },

  settle(edit, answer) {
    const { book, page, points } = edit;
    const refused = answer.conflict || answer.refusal;
    const done = refused ? this.waiting(edit, points) : [edit]; // later edits of the line built on this one
    this.edits = this.edits.filter((other) => !done.includes(other));
    if (refused) {
      const number = answer.lines?.findIndex((line) => line.points === points) + 1 || undefined;
      const theirs = answer.lines?.[number - 1]?.state;
      const change = theirs ? `confirmed it as “${theirs}”` : "changed it";
      const link = element("a", { href: addressOf({ view: "page", book, page, line: number }) }, number ? `Line ${number} of ${page}` : `A line of ${page}`);
      warn(link, " was not saved. ", answer.refusal ?? `Another tab has ${change}. Your text is kept: confirm it again to replace that.`);
    } else if (tidy(stored.get("draft", book, page, points) ?? "") === edit.state) stored.set(null, "draft", book, page, points);
    this.onanswer(edit, answer);
  },
};
const tidy = (text) => text.split(/\s+/).filter(Boolean).join(" ");
onbeforeunload = (event) => void (outbox.edits.length && event.preventDefault());
