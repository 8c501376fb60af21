// Users' text only ever becomes a text node.
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export const get = (id) => document.getElementById(id);

export const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

export function fillOptions(select, names) {
  select.replaceChildren(...names.map((name) => make("option", { value: name }, name)));
}

// Wraps an event's handler, so that whatever goes wrong is shown.
export const reporting = (handler) => async (...values) => {
  get("problem").hidden = true;
  try {
    await handler(...values);
  } catch (error) {
    get("problem").textContent = error.message;
    get("problem").hidden = false;
  }
};

// Whether the user said yes.
export function ask(dialog) {
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true });
  });
}

// Whether a key was meant as a shortcut.
export function isShortcut(event) {
  const isTyping = event.target.matches("textarea, select, input:not([type=checkbox])");
  const isModified = event.ctrlKey || event.metaKey || event.altKey;
  return !isTyping && !isModified && !document.querySelector("dialog[open]");
}
