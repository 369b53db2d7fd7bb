// Forms, and saying what went wrong.

import { refusedAs } from "../net/api.js";
import { el, update } from "./dom.js";
import { inFormWords } from "./terms.js";
import { reveal } from "./text.js";

/** @import { Attributes, Child } from "./dom.js" */

/**
 * An error as a sentence.
 * @param {unknown} error
 */
export function explain(error) {
  const message = inFormWords(error instanceof Error ? error.message : String(error));
  const sentence = message.replace(/^[a-z]+(?= )/, (word) => word.charAt(0).toUpperCase() + word.slice(1));
  return /[.?!]”?$/.test(sentence) ? sentence : `${sentence}.`;
}

/** @param {string} [text] */
export function problem(text = "") {
  return el("p", { class: "problem", role: "alert" }, reveal(text));
}

/** @param {Child[]} content */
export function note(...content) {
  return el("p", { class: "note" }, content);
}

/**
 * What stands where there is nothing to show.
 * @param {string} title
 * @param {Child[]} advice
 */
export function emptyState(title, ...advice) {
  return el("div", { class: "empty" }, el("strong", {}, title), el("p", {}, advice));
}

/**
 * A form that submits once at a time and shows why it failed. Ctrl+Enter or ⌘+Enter submits from a text area.
 * @param {Attributes} attributes
 * @param {() => Promise<unknown>} action
 * @param {(Child | Child[])[]} children
 */
export function form(attributes, action, ...children) {
  const trouble = problem();
  const element = el("form", attributes, ...children, trouble);
  element.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (element.hasAttribute("aria-busy")) return;
    element.setAttribute("aria-busy", "true");
    trouble.replaceChildren();
    try {
      await action();
    } catch (error) {
      trouble.replaceChildren(reveal(explain(error)));
      trouble.toggleAttribute("data-node-away", refusedAs(error, "node_unreachable"));
      trouble.scrollIntoView({ block: "nearest" });
    }
    element.removeAttribute("aria-busy");
  });
  element.addEventListener("input", () => trouble.replaceChildren());
  element.addEventListener("keydown", (event) => {
    const inText = event.target instanceof HTMLTextAreaElement;
    if (inText && event.key === "Enter" && (event.ctrlKey || event.metaKey)) element.requestSubmit();
  });
  return element;
}

/** Takes back what forms have said about a node being away. */
export function clearNodeProblems() {
  for (const trouble of document.querySelectorAll("[data-node-away]")) trouble.replaceChildren();
}

/**
 * Sets a select's options. What is chosen stays chosen, even if it has gone: a task must not get another unasked.
 * @param {HTMLSelectElement} select
 * @param {string[]} values
 * @param {string} [blank] what to call choosing none
 */
export function offer(select, values, blank, chosen = select.value) {
  const options = [...new Set([...values, chosen])].filter(Boolean).map((value) => option(value, value));
  update(select, blank && option("", blank), options);
  if (chosen || blank) select.value = chosen;
}

/** @param {string} value @param {string} label */
export function option(value, label) {
  return el("option", { value }, label);
}

/** @param {Attributes} attributes @param {Record<string, string>} labels by value */
export function selectOf(attributes, labels) {
  const options = Object.entries(labels).map(([value, label]) => option(value, label));
  return el("select", attributes, options);
}

/** For text that a phone's keyboard must not improve. */
export const literal = { spellcheck: "false", autocapitalize: "off", autocorrect: "off", autocomplete: "off" };

/** @param {Child} label @param {HTMLElement} control */
export function field(label, control) {
  return el("label", { class: "field" }, el("span", {}, label), control);
}

/** @param {string} label @param {() => void} click @param {string} [kind] */
export function button(label, click, kind = "") {
  return el("button", { type: "button", class: `button ${kind}`, click }, label);
}

/** @param {string} label @param {string} [kind] */
export function submit(label, kind = "primary") {
  return el("button", { class: `button ${kind}` }, label);
}

/** @param {Child[]} buttons */
export function actions(...buttons) {
  return el("div", { class: "actions" }, buttons);
}

/**
 * A radio button or a checkbox, with a line or two about it.
 * @param {HTMLInputElement} input
 * @param {Child} label
 * @param {Child[]} details
 */
export function choice(input, label, ...details) {
  return el("label", { class: "choice" }, input, el("span", {}, el("strong", {}, label), el("small", {}, details)));
}
