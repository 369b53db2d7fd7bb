// How a task that a hub gave up as lost really ended.

import { taskText } from "../net/tasks.js";
import { el } from "../ui/dom.js";
import { explain, problem } from "../ui/form.js";
import { clock } from "../ui/format.js";
import { Prose } from "../ui/prose.js";
import { failureLabel, statuses } from "./words.js";

/** @import { Late } from "../inbox.js" */

/** @param {string} id @param {Late} late @param {AbortSignal} signal */
export function lateResult(id, late, signal) {
  const outcome = late.failure ? failureLabel(late.failure, true) : statuses[late.status];
  const heading = el(
    "p",
    { class: "byline" },
    el("strong", {}, `Its node reported later: ${outcome}`),
    " ",
    clock("ago", late.ended),
  );
  const prose = new Prose();
  const element = el("div", { class: "late card" }, heading, prose.element);
  taskText(id, "late", signal).then(
    (text) => prose.append(text),
    (error) => element.append(problem(explain(error))),
  );
  return element;
}
