// The text with a line under each mention. Offsets count code points, as Python's do.
import { get, make } from "./dom.js";
import { colourOf } from "./sets.js";

const LANE_PIXELS = 4;
const MAX_LANES = 6;

// Each mention takes the first lane in which it touches no other.
function assignLanes(mentions) {
  const ends = [];
  const lanes = new Map();
  for (const mention of [...mentions].sort((a, b) => a.start - b.start || b.end - a.end)) {
    const free = ends.findIndex((end) => end <= mention.start);
    const lane = free < 0 ? ends.length : free;
    ends[lane] = mention.end;
    lanes.set(mention, Math.min(lane, MAX_LANES - 1));
  }
  return [lanes, Math.min(ends.length, MAX_LANES)];
}

// The text is cut wherever a fragment starts or ends.
function* cut(length, mentions) {
  const events = new Map([[0, []], [length, []]]);
  for (const mention of mentions) {
    for (const [start, end] of mention.fragments) {
      for (const offset of [start, end]) if (!events.has(offset)) events.set(offset, []);
      events.get(start).push({ mention, end });
    }
  }
  const offsets = [...events.keys()].sort((a, b) => a - b);
  let open = [];
  for (const [number, start] of offsets.slice(0, -1).entries()) {
    open = [...open.filter(({ end }) => end > start), ...events.get(start)];
    yield { start, end: offsets[number + 1], covering: open.map(({ mention }) => mention) };
  }
}

function underline(mark, covering, lanes, nLanes) {
  const live = covering.filter((mention) => mention.status !== "rejected");
  const colours = live.map((mention) => colourOf(mention.set));
  const heights = live.map((mention) => (nLanes - 1 - lanes.get(mention)) * LANE_PIXELS);
  mark.style.backgroundImage = colours.map((own) => `linear-gradient(${own}, ${own})`).join();
  mark.style.backgroundPosition = heights.map((height) => `left 0 bottom ${height}px`).join();
  mark.classList.toggle("rejected", !live.length);
  const isSettled = (mention) => ["accepted", "added"].includes(mention.status);
  mark.classList.toggle("settled", live.length > 0 && live.every(isSettled));
}

// Returns each mention's marks. `onClick` gets the mentions at a place, the shortest first.
export function showText(text, mentions, onClick) {
  const characters = Array.from(text);
  const [lanes, nLanes] = assignLanes(mentions);
  const marks = new Map(mentions.map((mention) => [mention, []]));
  const pieces = document.createDocumentFragment();
  for (const { start, end, covering } of cut(characters.length, mentions)) {
    const words = characters.slice(start, end).join("");
    if (!covering.length) {
      pieces.append(words);
      continue;
    }
    const title = covering.map(({ set, name, id }) => `${set}: ${name || id}`).join("\n");
    const mark = make("mark", { title }, words);
    underline(mark, covering, lanes, nLanes);
    covering.sort((a, b) => a.end - a.start - (b.end - b.start));
    mark.onclick = () => getSelection().isCollapsed && onClick(covering);
    for (const mention of covering) marks.get(mention).push(mark);
    pieces.append(mark);
  }
  get("text").style.setProperty("--lanes", nLanes);
  get("text").replaceChildren(pieces);
  return marks;
}

// The start and end of what the user has selected, less white space, or null.
export function readSelection() {
  const [text, selection] = [get("text"), getSelection()];
  if (selection.isCollapsed || !selection.getRangeAt(0).intersectsNode(text)) return null;
  const range = selection.getRangeAt(0).cloneRange();
  if (!text.contains(range.startContainer)) range.setStart(text, 0);
  if (!text.contains(range.endContainer)) range.setEnd(text, text.childNodes.length);
  const words = range.toString();
  range.setStart(text, 0);
  const end = Array.from(range.toString().trimEnd()).length;
  return words.trim() ? [end - Array.from(words.trim()).length, end] : null;
}
