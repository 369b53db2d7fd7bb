// Where in the console the user is, as in #/task/ID/changes?status=failed. It is all after the #, so no server sees it.

export const home = "#/";
export const newTask = "#/new";
export const nodes = "#/nodes";
export const report = "#/report";

/** The task list's state, which stays as the main pane changes. */
const listNames = ["search", "status", "days", "project", "cursor"];

/** @param {string} id @param {string} [rest] a tab, and its query */
export function taskLink(id, rest) {
  return `#/task/${encodeURIComponent(id)}${rest ? `/${rest}` : ""}`;
}

/** Returns an address's query, with its path as task and tab, or as view. */
export function route(hash = location.hash) {
  const [, path = "", query] = /^#?(\/[^?]*)?\??(.*)$/s.exec(hash) ?? [];
  const place = new URLSearchParams(query);
  const [, view, task, tab] = path.split("/");
  const named = view === "task" ? { task, tab } : { view };
  for (const [name, value] of Object.entries(named)) if (value) place.set(name, value);
  return place;
}

/** The opposite of route. @param {URLSearchParams} place */
function hashOf(place) {
  const task = place.get("task");
  const path = task ? taskLink(task, place.get("tab") ?? "") : home + (place.get("view") ?? "");
  const query = new URLSearchParams([...place].filter(([name]) => !["task", "tab", "view"].includes(name)));
  return query.size > 0 ? `${path}?${query}` : path;
}

export function namesAView() {
  const place = route();
  return place.has("task") || place.has("view");
}

/** The part of the address that is the list's, or the rest. @param {boolean} ofList */
export function partOfRoute(ofList) {
  return new URLSearchParams([...route()].filter(([name]) => listNames.includes(name) === ofList));
}

/**
 * Follows a link, and leaves the list as it is.
 * @param {string} link
 * @param {boolean} [inPlace] whether Back should skip where the user is now
 */
export function go(link, inPlace) {
  move([...route(link), ...partOfRoute(true)], inPlace);
}

/**
 * Sets the list's state, and leaves the main pane as it is.
 * @param {string[][]} state
 * @param {boolean} [inPlace]
 */
export function setList(state, inPlace) {
  move([...partOfRoute(false), ...state.filter(([, value]) => value)], inPlace);
}

/** @param {string[][]} entries @param {boolean} [inPlace] */
function move(entries, inPlace) {
  const hash = hashOf(new URLSearchParams(entries));
  if (inPlace) location.replace(hash);
  else location.hash = hash;
}

/** Makes a plain click on one of the console's own links do what go does. @param {Event} event */
export function followLink(event) {
  const { target, ctrlKey, metaKey, shiftKey, altKey } = /** @type {MouseEvent} */ (event);
  const link = target instanceof Element && target.closest("a[href^='#/']")?.getAttribute("href");
  if (!link || ctrlKey || metaKey || shiftKey || altKey) return;
  event.preventDefault();
  go(link);
}

/** Removes a sign-in code from the address and from the tab's history, and returns it. */
export function takeCode() {
  const place = route();
  const code = place.get("code");
  place.delete("code");
  if (code !== null) history.replaceState(null, "", place.size > 0 ? hashOf(place) : location.pathname);
  return code;
}
