// The dialog in which the curator searches for a concept, and for a new mention says where it is.
import { call } from "./api.js";
import { ask, fillOptions, get, make } from "./dom.js";

const MAX_PLACES = 200;
const CONTEXT_CHARACTERS = 25;
const TYPING_MILLISECONDS = 200;

function findPlaces(characters, words) {
  const pattern = words.trim().replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/\s+/g, "\\s+");
  const text = characters.join("");
  const find = (source) => (pattern ? [...text.matchAll(new RegExp(source, "giu"))] : []);
  const whole = find(`(?<![\\p{L}\\p{N}])${pattern}(?![\\p{L}\\p{N}])`);
  return (whole.length ? whole : find(pattern)).slice(0, MAX_PLACES).map((match) => {
    const start = Array.from(text.slice(0, match.index)).length;
    return [start, start + Array.from(match[0]).length];
  });
}

function showPlaces(characters, places) {
  const quote = (start, end) => characters.slice(Math.max(start, 0), end).join("");
  const options = places.map(([start, end]) => {
    const [before, after] = [quote(start - CONTEXT_CHARACTERS, start), quote(end, end + CONTEXT_CHARACTERS)];
    return make("option", { value: `${start},${end}` }, `${before}[${quote(start, end)}]${after}`);
  });
  get("place").replaceChildren(...options);
}

async function search(text, set, isSearchable) {
  if (!isSearchable) return [{ id: text, name: text ? "Use this ID" : "With no ID" }];
  return text ? call("page/search", { text, set }) : [];
}

// `setting` has a title, the sets, those that can be searched, the first set and words to search
// for, and the label for "everywhere". To add a mention it also has the text's `characters`, and
// perhaps the `place` that was selected. Returns what was picked, or null.
export async function pickConcept(setting) {
  const [dialog, everywhere] = [get("picker"), get("picker-everywhere")];
  const { characters, searchable } = setting;
  let picked = null, timer, searching, nAsked = 0;

  function pick(id) {
    if (characters && !get("place").value) {
      get("searching").textContent = "First type words that the text has.";
      return get("words").focus();
    }
    const place = get("place").value.split(",").map(Number);
    picked = { set: get("set").value, id, place, everywhere: everywhere.checked };
    dialog.close();
  }

  async function refresh() {
    clearTimeout(timer);
    const [number, text, set] = [++nAsked, get("search").value.trim(), get("set").value];
    get("matches").replaceChildren();
    get("searching").textContent = "Searching…";
    let matches = [], note = text ? `${set} has nothing like this. Try other words, or the ID.` : "";
    try {
      matches = await search(text, set, searchable.includes(set));
    } catch (error) {
      note = error.message;
    }
    if (number < nAsked || !dialog.open) return;
    get("searching").textContent = matches.length ? "" : note;
    get("matches").replaceChildren(...matches.map(({ id, name, parents = [] }) => {
      const above = parents.map((parent) => parent.name || parent.id).join(", ");
      const note = make("div", { className: "quiet" }, id, above && ` · under ${above}`);
      return make("li", {}, make("button", { type: "button", onclick: () => pick(id) }, name, note));
    }));
  }

  function schedule() {
    clearTimeout(timer);
    nAsked++;
    get("matches").replaceChildren();
    searching = null;
    timer = setTimeout(() => (searching = refresh()), TYPING_MILLISECONDS);
  }

  // A set with no ontology takes an ID, for which the words will not do.
  const suggest = (words) => (get("search").value = searchable.includes(get("set").value) ? words : "");

  get("picker-title").textContent = setting.title;
  get("placing").hidden = !characters;
  fillOptions(get("set"), setting.sets);
  get("set").value = setting.set;
  get("words").value = setting.words;
  suggest(setting.words);
  showPlaces(characters ?? [], setting.place ? [setting.place] : []);
  everywhere.checked = setting.isEverywhere;
  everywhere.parentElement.hidden = !setting.everywhere;
  everywhere.nextElementSibling.textContent = setting.everywhere;
  get("words").oninput = () => {
    showPlaces(characters, findPlaces(characters, get("words").value));
    suggest(get("words").value);
    schedule();
  };
  get("set").onchange = () => {
    suggest(get("search").value || get("words").value);
    schedule();
  };
  get("search").oninput = schedule;
  get("search").onkeydown = get("words").onkeydown = async (event) => {
    if (!["Enter", "ArrowDown"].includes(event.key)) return;
    event.preventDefault();
    await (searching ??= refresh());
    get("matches").querySelector("button")?.focus();
  };
  get("matches").onkeydown = (event) => {
    const item = event.target.parentElement;
    const next = { ArrowDown: item.nextSibling?.firstChild, ArrowUp: item.previousSibling?.firstChild ?? get("search") };
    if (event.key in next) event.preventDefault();
    next[event.key]?.focus();
  };
  const closed = ask(dialog);
  const field = get(characters && !setting.place ? "words" : "search");
  field.focus();
  field.select();
  searching = refresh();
  await closed;
  clearTimeout(timer);
  nAsked++;
  return picked;
}
