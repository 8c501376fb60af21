// One document: its text, the table of its mentions, and which of them is chosen.
import { showDetails, showNote } from "./details.js";
import { get, isShortcut, make } from "./dom.js";
import { isShown, makeBadge } from "./sets.js";
import { showText } from "./text.js";

const ROWS_AT_A_TIME = 200;
const STEPS = { ArrowRight: 1, ArrowLeft: -1 };
const COLUMNS = { Text: "", Set: "", Concept: "", ID: "id", Score: "score" };

const identify = (mention) => JSON.stringify([mention.fragments, mention.set, mention.id]);

export class Viewer {
  mentions = [];
  chosen = null;
  characters = [];
  #marks = new Map();
  #rows = new Map();

  constructor(hasStatus, onChoose = () => {}) {
    this.hasStatus = hasStatus;
    this.onChoose = onChoose;
    const columns = Object.entries(hasStatus ? { ...COLUMNS, Status: "status" } : COLUMNS);
    const headings = columns.map(([name, className]) => make("th", { className }, name));
    document.querySelector("thead tr").replaceChildren(...headings);
    get("more").onclick = () => this.#addRows();
    document.addEventListener("keydown", (event) => {
      if (!STEPS[event.key] || event.shiftKey || !isShortcut(event) || !this.mentions.length) return;
      event.preventDefault();
      const position = this.chosen ? this.mentions.indexOf(this.chosen) + STEPS[event.key] : 0;
      this.choose(this.mentions.at(position % this.mentions.length), true);
    });
  }

  // `wanted` is the mention to choose, if the document shows one like it.
  show({ text, concepts }, wanted, scrolls = false) {
    document.querySelector("main").hidden = false;
    this.characters = Array.from(text);
    this.mentions = concepts.filter((mention) => isShown(mention.set));
    this.#marks = showText(text, this.mentions, (covering) => {
      // A further click goes on to the next mention of that place.
      this.choose(covering[(covering.indexOf(this.chosen) + 1) % covering.length]);
    });
    this.#rows.clear();
    document.querySelector("tbody").replaceChildren();
    document.querySelector("table").hidden = !this.mentions.length;
    this.#addRows();
    const key = wanted && identify(wanted);
    this.choose(this.mentions.find((mention) => identify(mention) === key) ?? null, scrolls);
  }

  choose(mention, scrolls = false) {
    this.chosen = mention;
    for (const element of document.querySelectorAll(".chosen")) element.classList.remove("chosen");
    if (mention) {
      const marks = this.#marks.get(mention);
      for (const element of [...marks, this.#rows.get(mention)]) element?.classList.add("chosen");
      const overlaps = (other) => other.start < mention.end && mention.start < other.end;
      const others = this.mentions.filter((other) => other !== mention && overlaps(other));
      showDetails(mention, this.characters, others, (other) => this.choose(other));
      if (scrolls) marks[0].scrollIntoView({ block: "nearest" });
    } else {
      showNote(this.mentions.length ? "Choose a mention to see its concept." : "No mention to show.");
    }
    this.onChoose(mention);
  }

  #addRows() {
    for (const mention of this.mentions.slice(this.#rows.size, this.#rows.size + ROWS_AT_A_TIME)) {
      const properties = { type: "button", className: "plain", onclick: () => this.choose(mention) };
      const words = make("button", properties, mention.text);
      const values = [words, makeBadge(mention.set), mention.name, mention.id, mention.score.toFixed(2)];
      const cells = Object.values(COLUMNS).map((className, i) => make("td", { className }, values[i]));
      const status = mention.status === "pending" ? "" : mention.status;
      if (this.hasStatus) cells.push(make("td", { className: "status" }, status));
      const row = make("tr", { className: mention.status ?? "" }, ...cells);
      this.#rows.set(mention, row);
      document.querySelector("tbody").append(row);
    }
    get("more").hidden = this.#rows.size === this.mentions.length;
  }
}
