// The sets' colours, and the legend that says which sets are shown.
import { get, make } from "./dom.js";

const COLOURS = [
  "#2f7ed8", "#e8710a", "#1f9d55", "#d6336c", "#8a5cd6", "#00a3b4",
  "#b08800", "#e03131", "#74a800", "#c84fd1", "#a0643c", "#708090",
];
const numbers = new Map();
const hidden = new Set();

export function colourOf(set) {
  if (!numbers.has(set)) numbers.set(set, numbers.size);
  const number = numbers.get(set);
  const colour = COLOURS[number % COLOURS.length];
  return number < COLOURS.length ? colour : `color-mix(in srgb, ${colour} 55%, CanvasText)`;
}

export const isShown = (set) => !hidden.has(set);

export function makeBadge(set, tag = "span", ...children) {
  const badge = make(tag, { className: "set" }, ...(children.length ? children : [set]));
  badge.style.setProperty("--colour", colourOf(set));
  return badge;
}

// `notes` has the words to show after each set's name.
export function showLegend(notes, onChange) {
  const legend = get("legend");
  const focused = legend.contains(document.activeElement) ? document.activeElement.value : null;
  const labels = [...notes].map(([set, note]) => {
    const box = make("input", { type: "checkbox", value: set, checked: isShown(set) });
    box.onchange = () => {
      hidden[box.checked ? "delete" : "add"](set);
      onChange();
    };
    return makeBadge(set, "label", box, ` ${set} `, make("span", { className: "quiet" }, note));
  });
  legend.replaceChildren(legend.firstElementChild, ...labels);
  labels.find((label) => label.control.value === focused)?.control.focus();
}
