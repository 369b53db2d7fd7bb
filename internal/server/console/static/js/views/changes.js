// What a conversation changed: in one turn, or on its whole branch.

import { getPatiently } from "../net/stream.js";
import { hasEnded, patchFiles } from "../net/tasks.js";
import { el, update } from "../ui/dom.js";
import { emptyState, explain, note, option } from "../ui/form.js";
import { count } from "../ui/format.js";
import { successiveSignals } from "../ui/pace.js";
import { go, taskLink } from "../ui/route.js";
import { reveal } from "../ui/text.js";
import { FileList } from "./files.js";
import { scroller } from "./pane.js";
import { shellRun } from "./shellrun.js";
import { WorktreePanel } from "./worktree.js";

/** @import { Task, TaskOutputResult } from "../inbox.js" */
/** @import { Inbox } from "../net/inbox.js" */

/** Whether this tab has anything to say of a task. @param {Task} task */
export function hasChanges(task) {
  return hasEnded(task) && Boolean(task.changes?.files_changed || task.check || task.worktree);
}

export class Changes {
  #nextSignal;
  #worktree;
  #scope = el("select", { "aria-label": "Changes of" });
  #body = el("div");
  #linked = "";
  #shown = "";

  /** @param {Inbox} inbox @param {AbortSignal} signal */
  constructor(inbox, signal) {
    this.#nextSignal = successiveSignals(signal);
    this.#worktree = new WorktreePanel(inbox);
    this.element = scroller(
      "Changes",
      el("div", { class: "changes" }, this.#worktree.element, this.#scope, this.#body),
    );
    this.#scope.addEventListener("change", () => {
      const turn = this.#scope.value;
      go(turn ? taskLink(turn, "changes?of=turn") : taskLink(this.#linked, "changes"));
    });
  }

  /**
   * @param {Task[]} turns of which one at least has ended
   * @param {string} linked the id in the address
   * @param {boolean} ofTurn whether the address asks for that turn's alone
   */
  show(turns, linked, ofTurn) {
    this.#linked = linked;
    const ended = turns.filter(hasEnded);
    const last = ended.findLast(({ worktree }) => worktree);
    const branch = last?.worktree?.state === "discarded" ? undefined : last;
    const whole = Boolean(branch) && !ofTurn;
    const own = ended.find((task) => task.id === linked && (ofTurn || hasChanges(task)));
    const task = whole ? branch : (own ?? ended.findLast(hasChanges) ?? ended.at(-1));
    if (!task) return;
    this.#worktree.show(last, ended.length < turns.length);

    const options = turns.map(
      (turn, i) => (turn === task || hasChanges(turn)) && option(turn.id, `Turn ${i + 1}: ${turn.title}`),
    );
    update(this.#scope, branch && option("", "The whole branch"), options);
    this.#scope.value = whole ? "" : task.id;
    this.#scope.hidden = this.#scope.length < 2;

    // The check that counts for a branch is the latest.
    const checked = whole ? (ended.findLast(({ check }) => check) ?? task) : task;
    const wanted = [task.id, whole, Boolean(task.late)].join();
    if (wanted === this.#shown) return;
    this.#shown = wanted;
    const body = el("div");
    this.#body.replaceChildren(body);
    draw(body, task, whole, checked, this.#nextSignal());
  }
}

/**
 * @param {HTMLElement} body
 * @param {Task} task
 * @param {boolean} whole
 * @param {Task} checked the turn whose check is shown
 * @param {AbortSignal} signal
 */
async function draw(body, task, whole, checked, signal) {
  const remarks = note("Loading…");
  const onDelay = (/** @type {unknown} */ error) => update(remarks, reveal(explain(error)));
  body.append(remarks);
  try {
    /** @type {TaskOutputResult} */
    const output = await getPatiently("v1/task/output", { task_id: checked.id, max_chars: 0 }, signal, onDelay);
    const { changes, check } = output.task;
    if (check) body.prepend(shellRun({ ...check, purpose: "check" }, check.attempts));
    if (check && checked !== task) body.prepend(note("Later turns ran no check."));

    const files = new FileList(whole ? [] : (changes?.files ?? []), signal);
    body.append(files.element);
    for await (const patch of patchFiles(task.id, whole, signal, onDelay)) await files.add(patch);
    files.addUnpatched();

    const nothing = whole ? "The worktree is as it was at its base." : "This task left every file as it was.";
    if (files.size === 0) return remarks.replaceWith(emptyState("No changes", nothing));
    update(
      remarks,
      `${count(files.size, "file")} changed.`,
      !whole && changes?.shared && " Edits that others made in the checkout meanwhile are included.",
      files.abridged && ` Some are too long to show: run h2c diff ${task.id}.`,
    );
  } catch (error) {
    remarks.replaceWith(emptyState("No diff", reveal(explain(error))));
  }
}
