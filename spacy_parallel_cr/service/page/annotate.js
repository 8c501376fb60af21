// Paste a text, and see its mentions.
import { call, download } from "./api.js";
import { count, get, reporting } from "./dom.js";
import { isShown, showLegend } from "./sets.js";
import { Viewer } from "./viewer.js";

const MAX_CHARACTERS = 500_000;
const EXAMPLE =
  "Embryonic stem cells of the mouse gave rise to retinal neurons. " +
  "Vemurafenib helped patients whose melanoma had BRAF V600E. They had no seizures.";

export function startAnnotating(health) {
  const [form, viewer] = [get("annotate"), new Viewer(false)];
  const { context, nested } = form.elements;
  let request, record, nAsked = 0;

  function show() {
    viewer.show(record, viewer.chosen);
    const total = record.concepts.length;
    const part = viewer.mentions.length < total ? `${viewer.mentions.length} of ` : "";
    get("outcome").textContent = part + count(total, "mention");
    get("downloads").hidden = !viewer.mentions.length;
  }

  const annotate = reporting(async () => {
    const text = get("input").value;
    if (text.length > MAX_CHARACTERS) {
      const limit = count(MAX_CHARACTERS, "character");
      throw new Error(`This page shows up to ${limit}. For more, use parallel-cr annotate.`);
    }
    const asked = { text, context: context.checked, nested: nested.checked };
    const number = ++nAsked;
    get("outcome").textContent = "Annotating…";
    const answer = await call("annotate", { ...asked, alternatives: true }).finally(() => {
      get("outcome").textContent = "";
    });
    if (number < nAsked) return;
    [request, record] = [asked, answer];
    const counts = new Map();
    for (const { set } of record.concepts) counts.set(set, (counts.get(set) ?? 0) + 1);
    showLegend([...counts].sort(), show);
    show();
  });

  form.hidden = false;
  [context.checked, nested.checked] = [health.options.context, health.options.nested];
  context.onchange = nested.onchange = () => record && annotate();
  form.onsubmit = (event) => {
    event.preventDefault();
    annotate();
  };
  get("input").onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) annotate();
  };
  get("example").onclick = () => {
    get("input").value = EXAMPLE;
    annotate();
  };
  for (const button of get("downloads").children) {
    const options = () => ({ sets: health.sets.filter(isShown), to: button.dataset.format });
    button.onclick = reporting(() => download("annotate", { ...request, ...options() }));
  }
}
