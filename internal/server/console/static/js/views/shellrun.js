// A command that h2c runs for a task: its check, or its worktree's set-up.

import { el } from "../ui/dom.js";
import { note } from "../ui/form.js";
import { code, codeBlock, outputBlock } from "../ui/text.js";

/**
 * A line with its verdict, which unfolds to its output. One that has failed is unfolded.
 * @param {{ purpose: string, command: string, exit_code?: number, output?: string }} run without exit_code while it runs
 */
export function shellRun({ purpose, command, exit_code, output }, attempts = 1) {
  const [status, verdict] = verdictOf(exit_code);
  const line = el(
    "summary",
    {},
    el("strong", {}, purpose === "check" ? "Check" : "Set-up"),
    code(command),
    el("span", { class: "state", "data-status": status }, verdict, attempts > 1 && `, run ${attempts}`),
  );
  const printed = output ? outputBlock(output) : exit_code !== undefined && note("It printed nothing.");
  const body = el("div", { class: "stack" }, codeBlock(command), printed);
  return el("details", { class: "call shell-run", open: status === "failed" }, line, body);
}

/** @param {number | undefined} exit */
function verdictOf(exit) {
  if (exit === undefined) return ["", "Running"];
  if (exit === 0) return ["done", "Passed"];
  return exit === -1 ? ["", "Stopped"] : ["failed", `Failed with ${exit}`];
}
