// Building the page from nodes. A string only ever becomes a text node or an attribute's value.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | undefined | EventListener>} Attributes */

/**
 * Makes an element. A function among the attributes listens for the event of that name.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes]
 * @param {(Child | Child[])[]} children
 */
export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

/** A list of names and their values. @param {string} kind its class @param {Child[][]} pairs */
export function definitions(kind, pairs) {
  const entries = pairs.map(([name, value]) => el("div", {}, el("dt", {}, name), el("dd", {}, value)));
  return el("dl", { class: kind }, entries);
}

/**
 * Replaces an element's children, but keeps those that look the same, and with them the focus and the selection.
 * It is for content without listeners, which the comparison cannot see.
 * @param {Element} parent
 * @param {(Child | Child[])[]} children
 */
export function update(parent, ...children) {
  const wanted = [...el("div", {}, ...children).childNodes];
  const present = [...parent.childNodes];
  wanted.forEach((node, i) => {
    if (!present[i]) parent.append(node);
    else if (!present[i].isEqualNode(node)) present[i].replaceWith(node);
  });
  for (const surplus of present.slice(wanted.length)) surplus.remove();
}

/**
 * Makes these the children of parent, moving as few as it can, since a moved element loses the focus.
 * @param {Element} parent
 * @param {Element[]} children
 */
export function arrange(parent, children) {
  for (const child of [...parent.children]) if (!children.includes(child)) child.remove();
  children.forEach((child, i) => {
    if (parent.children[i] !== child) parent.insertBefore(child, parent.children[i] ?? null);
  });
}

/**
 * Appends a row to a list that may grow very long. Rows go in sheets, which the browser lays out only near the screen.
 * @param {Element} list
 * @param {Element} row
 */
export function appendRow(list, row) {
  const last = list.lastElementChild;
  const sheet = last && last.childElementCount < 100 ? last : list.appendChild(el("div", { class: "sheet" }));
  sheet.append(row);
}

/**
 * Says something to a screen reader.
 * @param {string} text
 */
export function announce(text) {
  document.getElementById("announcer")?.replaceChildren(text);
}
