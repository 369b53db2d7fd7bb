// What a tool call will do. Fields that have a natural form get it, and every other field is listed.

import { allRows, compare, parseHunks } from "../ui/diff.js";
import { definitions, el } from "../ui/dom.js";
import { note } from "../ui/form.js";
import { Prose } from "../ui/prose.js";
import { code, codeBlock, exact, reveal } from "../ui/text.js";

/** @import { TaskPreviewResult as Preview } from "../inbox.js" */
/** @import { Input } from "../types.js" */
/** @typedef {{ fields: string[], draw: (...values: string[]) => HTMLElement }} Form */

/** @type {Map<string, Form>} by tool */
const forms = new Map([
  ["Bash", { fields: ["command"], draw: codeBlock }],
  ["Edit", { fields: ["file_path", "old_string", "new_string"], draw: edit }],
  ["Write", { fields: ["file_path", "content"], draw: write }],
  ["ExitPlanMode", { fields: ["plan"], draw: plan }],
]);

/** @param {string} tool @param {Input} input */
function formOf(tool, input) {
  const known = forms.get(tool);
  return known?.fields.every((name) => typeof input[name] === "string") ? known : undefined;
}

/** Whether a request has a preview. @param {{ tool_name: string, input: Input }} request */
export function changesAFile({ tool_name, input }) {
  return formOf(tool_name, input)?.fields[0] === "file_path";
}

/** @param {string} tool @param {Input} input @param {Preview} [preview] what it would make of its file */
export function inputView(tool, input, preview) {
  const form = formOf(tool, input);
  const others = Object.entries(input).filter(
    ([name, value]) => !form?.fields.includes(name) && !isDefault(name, value),
  );
  const pairs = others.map(([name, value]) => [exact(name), exact(asText(value))]);
  return el(
    "div",
    { class: "stack input" },
    form && (preview ? previewed(input, preview) : form.draw(...form.fields.map((name) => String(input[name])))),
    preview?.note && note(preview.note),
    tool === "ExitPlanMode" && !input.plan && note("The plan is what Claude wrote above."),
    pairs.length > 0 && definitions("others", pairs),
  );
}

/**
 * Claude Code adds this to every edit.
 * @param {string} name
 * @param {unknown} value
 */
function isDefault(name, value) {
  return name === "replace_all" && value === false;
}

/** @param {unknown} value */
export function asText(value) {
  return typeof value === "string" ? value : JSON.stringify(value, null, 2);
}

/** @param {Input} input @param {Preview} preview */
function previewed(input, { patch, creates, note }) {
  const remarks = [
    creates ? "new file" : !patch && !note && "no change",
    // The preview has no CRs, and a write keeps its own.
    String(input.content).includes("\r\n") && "with CRLF line ends",
  ];
  return file(String(input.file_path), remarks.filter(Boolean).join(", "), allRows(parseHunks(patch), !note));
}

/** @param {string} path @param {string} before @param {string} after */
function edit(path, before, after) {
  return file(path, "only the text that is replaced, not whole lines", compare(before, after));
}

/** @param {string} path @param {string} content */
function write(path, content) {
  return file(path, content ? "new or overwritten" : "new or emptied", compare("", content));
}

/** @param {string} path @param {string} remark @param {HTMLElement} diff */
function file(path, remark, diff) {
  const heading = el("div", { class: "file-name" }, code(path), remark && el("small", {}, remark));
  return el("div", { class: "file" }, heading, diff);
}

/**
 * Markdown can hold text that it does not show, so the source comes too.
 * @param {string} source
 */
function plan(source) {
  const prose = new Prose(reveal);
  prose.append(source);
  prose.flush();
  const asWritten = el("details", { class: "call" }, el("summary", {}, "As written"), codeBlock(source));
  return el("div", { class: "stack" }, prose.element, asWritten);
}
