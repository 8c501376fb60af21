// Go through annotated documents. The service has the state, and this page shows it.
import { call, download, query } from "./api.js";
import { showNote } from "./details.js";
import { ask, count, fillOptions, get, isShortcut, reporting } from "./dom.js";
import { pickConcept } from "./picker.js";
import { colourOf, isShown, showLegend } from "./sets.js";
import { readSelection } from "./text.js";
import { Viewer } from "./viewer.js";

const KEYS = { a: "accept", r: "reject", c: "change", s: "skip", d: "add", u: "undo", f: "finish", e: "everywhere" };
const DONE = { accept: "accepted", reject: "rejected", change: "changed", add: "added", finish: "finished" };

let progress, page, viewer, selection, lastSet, lastAtLoad;
let nSkipped = 0;
let isBusy = false;
// This tab's decisions, so that Undo does not take back another tab's.
const own = [];

const listShown = () => progress.sets.filter(isShown);
const sum = (counts) => listShown().reduce((total, set) => total + (counts[set] ?? 0), 0);
const target = ({ fragments, set, id }) => ({ fragments, set, id });
const isPending = (mention) => mention.status === "pending";
const findUndoable = () => own.at(-1) ?? (progress.latest?.number <= lastAtLoad ? progress.latest : null);

function countFinished() {
  const isFinished = ({ sets }) => listShown().every((set) => sets.includes(set));
  return progress.finished.filter(isFinished).reduce((total, { documents }) => total + documents, 0);
}

function describe({ action, wording, places }) {
  const extent = action !== "finish" && places > 1 ? ` in ${places} places` : "";
  return `${DONE[action]} “${wording}”${extent}`;
}

function showProgress() {
  const [left, total] = [sum(progress.pending), sum(progress.mentions)];
  Object.assign(get("bar"), { max: total || 1, value: total - left });
  get("left").textContent =
    `${left.toLocaleString("en")} of ${count(total, "mention")} left · ` +
    `${countFinished()} of ${count(progress.documents, "document")} finished`;
  const notes = progress.sets.map((set) => [set, `${progress.pending[set] ?? 0} left`]);
  showLegend(notes, reporting(() => {
    nSkipped = 0;
    showProgress();
    viewer.show(page, viewer.chosen);
    return viewer.chosen ? null : advance();
  }));
  const undoable = findUndoable();
  get("undo").disabled = !undoable;
  get("undo").title = undoable ? `Take back: ${describe(undoable)}` : "";
}

function showActions(mention) {
  for (const id of ["accept", "reject", "change"]) get(id).disabled = !mention;
  get("everywhere").checked = false;
  get("everywhere").disabled = !mention?.repeats;
  get("everywhere").nextElementSibling.textContent = describeRepeats(mention) || "No other occurrence is undecided";
}

const describeRepeats = (mention) =>
  mention?.repeats ? `Apply to every occurrence (${mention.repeats.toLocaleString("en")} more)` : "";

async function open(number, mention, scrolls = true) {
  page = await call(`review/documents/${number}`);
  selection = null;
  const finished = page.finished.length ? ` · finished for ${page.finished.join(", ")}` : "";
  get("heading").textContent = page.id + finished;
  get("number").value = number + 1;
  get("previous").disabled = number === 0;
  get("next").disabled = number === progress.documents - 1;
  const first = page.concepts.find((other) => isPending(other) && isShown(other.set));
  viewer.show(page, mention ?? first, scrolls);
}

// Go to the next mention to decide. `last` is the one that was just dealt with.
async function advance(last) {
  if (get("order").value === "reading") {
    await open(page.number, last, false);
    const rest = viewer.mentions.slice(viewer.mentions.indexOf(viewer.chosen) + Boolean(last));
    viewer.choose(rest.find(isPending) ?? viewer.mentions.find(isPending) ?? null, true);
    if (!viewer.chosen) showNote("All are decided here. Add any that are missing, and then finish the document.");
    return;
  }
  const left = sum(progress.pending);
  if (nSkipped >= left) nSkipped = 0;
  const place = left && (await call(`review/next?skip=${nSkipped}&${query("set", listShown())}`));
  if (place) return open(place.document, place.mention);
  await open(page?.number ?? 0);
  showNote("No mention is left to decide. You can still add those that are missing, and export.");
}

async function decide(action, values) {
  get("saved").textContent = "Saving…";
  const body = { action, document: page.number, checksum: progress.checksum, ...values };
  const { saved, ...state } = await call("review/decisions", body).catch((error) => {
    get("saved").textContent = "Not saved.";
    throw error;
  });
  Object.assign(progress, state);
  if (action !== "undo") own.push(saved);
  get("saved").textContent = action === "undo" ? "" : `Saved: ${describe(saved)}.`;
  showProgress();
}

async function judge(action) {
  const mention = target(viewer.chosen);
  await decide(action, { mention, everywhere: get("everywhere").checked });
  await advance(mention);
}

const ACTIONS = {
  accept: () => judge("accept"),
  reject: () => judge("reject"),
  skip() {
    if (get("order").value === "queue") nSkipped++;
    return advance(viewer.chosen);
  },
  async change() {
    const mention = viewer.chosen;
    const words = mention.fragments.map((part) => viewer.characters.slice(...part).join("")).join(" ");
    const picked = await pickConcept({
      ...progress, words, set: mention.set, title: `The concept of “${words}”`,
      everywhere: describeRepeats(mention), isEverywhere: get("everywhere").checked,
    });
    if (!picked) return;
    const to = { set: picked.set, id: picked.id };
    await decide("change", { mention: target(mention), to, everywhere: picked.everywhere });
    await advance(mention);
  },
  async add() {
    const [place, { characters }] = [selection, viewer];
    const picked = await pickConcept({
      ...progress, characters, place, words: place ? characters.slice(...place).join("") : "",
      set: lastSet ?? viewer.chosen?.set ?? listShown()[0] ?? progress.sets[0], title: "Add a mention",
      everywhere: "Add it wherever these words stand, in all documents", isEverywhere: false,
    });
    if (!picked) return;
    lastSet = picked.set;
    const mention = { fragments: [picked.place], set: picked.set, id: picked.id };
    await decide("add", { mention, everywhere: picked.everywhere });
    await open(page.number, own.at(-1).place.mention, false);
  },
  async undo() {
    const decision = findUndoable();
    await decide("undo", { decision: decision.number }).catch(async (error) => {
      // If the service answers, the decision is gone already.
      await refresh();
      own.pop();
      throw error;
    });
    own.pop();
    showProgress();
    get("saved").textContent = `Saved: no longer ${describe(decision)}.`;
    await open(decision.place?.document ?? page.number, decision.place?.mention);
  },
  async finish() {
    const [sets, left] = [listShown(), viewer.mentions.filter(isPending).length];
    if (!sets.length) throw new Error("Show at least one set.");
    get("consequence").textContent =
      (left ? `This accepts its ${count(left, "undecided mention")}. ` : "") +
      `It says that you have read it all, and that no mention of ${sets.join(", ")} is missing.`;
    if (!(await ask(get("finishing")))) return;
    await decide("finish", { sets });
    const goesOn = get("order").value === "reading" && page.number + 1 < progress.documents;
    await (goesOn ? open(page.number + 1) : advance());
  },
  previous: () => open(page.number - 1),
  next: () => open(page.number + 1),
  async "open-export"() {
    if (!(await ask(get("exporting")))) return;
    const choice = `to=${get("format").value}&documents=${get("scope").value}`;
    await download(`review/export?${choice}&${query("set", listShown())}`);
  },
};

// A key that is pressed before the next mention is shown must not decide on it unseen.
const exclusive = (handler) => async () => {
  if (isBusy) return;
  get("actions").ariaBusy = isBusy = true;
  await reporting(handler)();
  get("actions").ariaBusy = isBusy = false;
};

// Another tab may have decided something meanwhile.
async function refresh() {
  const [before, fresh] = [progress.latest?.number, await call("review")];
  if (fresh.checksum !== progress.checksum) return location.reload();
  progress = fresh;
  showProgress();
  if (progress.latest?.number !== before) await open(page.number, viewer.chosen, false);
}

function showCaveat() {
  const isMarked = progress.formats[get("format").value];
  const undecided = isMarked
    ? "Undecided ones have the attribute review = pending."
    : "This format cannot mark the undecided ones, so they will pass for right.";
  const isWhole = get("scope").value === "finished";
  const extent = "So are the sets that are not shown.";
  get("caveat").textContent = `Rejected mentions are left out. ${isWhole ? extent : undecided}`;
}

const focusText = () => get("text").focus({ preventScroll: true });

function listen() {
  for (const [id, action] of Object.entries(ACTIONS)) get(id).onclick = exclusive(action);
  get("order").onchange = exclusive(() => advance());
  // Chosen with the mouse, they hand the keys back. By keyboard, Tab does that.
  get("order").onpointerdown = () => get("order").addEventListener("change", focusText, { once: true });
  get("number").addEventListener("keydown", (event) => event.key === "Enter" && focusText());
  get("number").onchange = exclusive(() => {
    const number = Math.trunc(get("number").valueAsNumber) || 1;
    return open(Math.min(Math.max(number, 1), progress.documents) - 1);
  });
  get("format").onchange = get("scope").onchange = showCaveat;
  document.addEventListener("keydown", (event) => {
    const id = KEYS[event.key.toLowerCase()];
    if (!id || event.repeat || !isShortcut(event)) return;
    event.preventDefault();
    get(id).click();
  });
  // A tap on the button may clear the selection before its click arrives.
  let timer;
  document.addEventListener("selectionchange", () => {
    clearTimeout(timer);
    const place = readSelection();
    if (place) selection = place;
    else timer = setTimeout(() => (selection = null), 500);
    get("add").classList.toggle("good", Boolean(place));
  });
  document.addEventListener("visibilitychange", () => document.hidden || isBusy || refresh().catch(() => {}));
}

export async function startReviewing() {
  progress = await call("review");
  lastAtLoad = progress.latest?.number ?? 0;
  progress.sets.forEach(colourOf);
  viewer = new Viewer(true, showActions);
  for (const id of ["review", "actions", "heading"]) get(id).hidden = false;
  get("file").textContent = progress.file;
  get("of").textContent = `of ${progress.documents.toLocaleString("en")}`;
  get("number").max = progress.documents;
  get("keys").append(" To add one, select its words and press Add. Underlined letters are shortcuts.");
  fillOptions(get("format"), Object.keys(progress.formats));
  showCaveat();
  showProgress();
  await advance();
  listen();
}
