// All that is known of the chosen mention.
import { introduce } from "./api.js";
import { get, make } from "./dom.js";
import { makeBadge } from "./sets.js";

const MAX_ALTERNATIVES = 5;
let latest = null;

function describe({ id, name, url }, score) {
  const link = url ? make("a", { href: url, target: "_blank", rel: "noreferrer" }, id) : id;
  const note = score === undefined ? "" : ` ${score.toFixed(2)}`;
  return make("div", {}, name ? `${name} ` : "", make("small", {}, link, note));
}

function render(value, characters, name) {
  if (name === "sentence" && Array.isArray(value)) return characters.slice(...value).join("");
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (Array.isArray(value) && value.every((own) => typeof own === "string")) return value.join(", ");
  return typeof value === "string" ? value : JSON.stringify(value);
}

const makeEntry = (term, values) => [make("dt", {}, term), make("dd", {}, ...values)];

export function showNote(note) {
  latest = null;
  get("details").replaceChildren(make("p", { className: "quiet" }, note));
}

// `others` overlap the mention, and `choose` goes to one of them.
export async function showDetails(mention, characters, others, choose) {
  latest = mention;
  const words = mention.fragments.map((own) => characters.slice(...own).join("")).join(" … ");
  const alternatives = mention.alternatives.slice(0, MAX_ALTERNATIVES);
  const attributes = Object.entries(mention.attributes ?? {});
  const neighbours = others.map((other) => {
    const properties = { type: "button", className: "plain", onclick: () => choose(other) };
    return make("div", {}, make("button", properties, `${other.text} (${other.set})`));
  });

  function show(concept, parents, rivals) {
    const entries = [
      ["Concept", [mention.id ? describe({ ...concept, name: mention.name || concept.name }) : "no ID"]],
      ["Score", mention.status === "added" ? [] : [mention.score.toFixed(2)]],
      ["Parents", parents.map((parent) => describe(parent))],
      ["Alternatives", rivals.map((rival, rank) => describe(rival, alternatives[rank].score))],
      ...attributes.map(([name, value]) => [name, [render(value, characters, name)]]),
      ["Offsets", [mention.fragments.map((own) => own.join("–")).join(", ")]],
      ["Also here", neighbours],
    ].filter(([, values]) => values.length);
    const status = mention.status === "pending" ? "undecided" : mention.status ?? "";
    get("details").replaceChildren(
      make("h2", {}, words, " ", makeBadge(mention.set), " ", make("span", { className: "quiet" }, status)),
      make("dl", {}, ...entries.flatMap((entry) => makeEntry(...entry))),
    );
  }

  show(mention, [], alternatives);
  if (!mention.id) return;
  // What is shown already is enough to go on with if this fails.
  const found = await introduce([mention, ...alternatives].map(({ id }) => id)).catch(() => null);
  if (found && latest === mention) show(found[0], found[0].parents, found.slice(1));
}
