import { make } from "./dom.js";

async function send(path, body) {
  const headers = { "Content-Type": "application/json" };
  const options = body ? { method: "POST", headers, body: JSON.stringify(body) } : {};
  let response;
  try {
    response = await fetch(path, options);
  } catch {
    throw new Error("The service does not answer. Start it again, and then repeat this step.");
  }
  if (!response.ok) {
    const problem = await response.json().catch(() => ({}));
    throw new Error(problem.detail ?? `The service answered with status ${response.status}.`);
  }
  return response;
}

export const call = async (path, body) => (await send(path, body)).json();

export const query = (name, values) => new URLSearchParams(values.map((value) => [name, value]));

// Each concept's name, link and parents.
export const introduce = async (ids) => (ids.length ? call(`page/concepts?${query("id", ids)}`) : []);

export async function download(path, body) {
  const response = await send(path, body);
  const [, name] = response.headers.get("Content-Disposition").match(/filename="(.+)"/);
  const href = URL.createObjectURL(await response.blob());
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
