// Reading tasks: their conversations, outcomes, logs and patches.

import { get } from "./api.js";
import { events, getPatiently, keepConnecting } from "./stream.js";

/** @import { Task, TaskDiffResult, TaskListResult, TaskOutputResult, TaskTextResult } from "../inbox.js" */
/** @import { TaskEvent } from "../types.js" */

/** @param {Task} task */
export function hasEnded(task) {
  return task.status === "done" || task.status === "failed";
}

/**
 * Returns every task of a task's conversation, the oldest first.
 * @param {string} id
 * @param {string | undefined} knownSession
 * @param {AbortSignal} signal
 * @returns {Promise<Task[]>}
 */
export async function fetchTurns(id, knownSession, signal) {
  const turns = knownSession ? await listSession(knownSession, signal) : [];
  if (turns.length > 0) return turns;
  /** @type {Task} */
  const task = await get("v1/task", { task_id: id }, signal);
  return task.sessionId ? listSession(task.sessionId, signal) : [task];
}

/** @param {string} sessionId @param {AbortSignal} signal */
async function listSession(sessionId, signal) {
  /** @type {Task[]} */
  const tasks = [];
  /** @type {string | null} */
  let cursor = "";
  while (cursor !== null) {
    /** @type {TaskListResult} */
    const page = await get("v1/tasks", { sessionId, cursor, limit: 1000 }, signal);
    tasks.push(...page.tasks);
    cursor = page.next_cursor;
  }
  return tasks.reverse();
}

/** What listings leave out of an ended task: its changes, and what its node reported after it was lost. */
export class Outcomes {
  /** @type {Map<string, Pick<Task, "changes" | "late">>} */
  #known = new Map();

  /** @param {Task} task @param {AbortSignal} signal @returns {Promise<Task>} */
  async complete(task, signal) {
    if (!hasEnded(task)) return task;
    const known = this.#known.get(task.id);
    if (!known || (task.failure === "lost" && !known.late)) {
      /** @type {TaskOutputResult} */
      const output = await get("v1/task/output", { task_id: task.id, max_chars: 1 }, signal);
      this.#known.set(task.id, { changes: output.task.changes, late: output.task.late });
    }
    return { ...task, ...this.#known.get(task.id) };
  }

  /** For lists, where only the end of a lost task matters. @param {Task[]} tasks @param {AbortSignal} signal */
  completeLost(tasks, signal) {
    return Promise.all(tasks.map((task) => (task.failure === "lost" ? this.complete(task, signal) : task)));
  }
}

/** @param {string} id @param {"prompt" | "late" | "output"} part @param {AbortSignal} signal */
export async function taskText(id, part, signal) {
  /** @type {TaskTextResult} */
  const { text } = await getPatiently("v1/task/text", { task_id: id, part }, signal);
  return text;
}

/** A task's events. */
export class TaskLog {
  #id;
  #last = "0";
  #held = new AbortController();

  /** @param {string} id */
  constructor(id) {
    this.#id = id;
  }

  /**
   * Passes on each event once, in order, up to the final one.
   * @param {(event: TaskEvent) => void} onEvent
   * @param {() => void} onCaughtUp called whenever the events so far have all been passed on
   * @param {AbortSignal} signal
   */
  follow(onEvent, onCaughtUp, signal) {
    return keepConnecting(async (attempt, hold) => {
      if (document.hidden) return false;
      const ended = await this.#read(false, onEvent, attempt);
      onCaughtUp();
      return ended || (hold && this.#hold(onEvent, attempt));
    }, signal);
  }

  /** Opens the stream afresh, in case it has died without a word. */
  reopen() {
    this.#held.abort();
  }

  /** @param {(event: TaskEvent) => void} onEvent @param {AbortSignal} attempt */
  async #hold(onEvent, attempt) {
    for (;;) {
      this.#held = new AbortController();
      try {
        return await this.#read(true, onEvent, AbortSignal.any([attempt, this.#held.signal]));
      } catch (error) {
        if (!this.#held.signal.aborted) throw error;
      }
    }
  }

  /**
   * @param {boolean} follow
   * @param {(event: TaskEvent) => void} onEvent
   * @param {AbortSignal} attempt
   * @returns whether the task has ended
   */
  async #read(follow, onEvent, attempt) {
    const query = { task_id: this.#id, last_event_id: this.#last, follow };
    for await (const message of events("v1/task/output/stream", query, attempt)) {
      /** @type {TaskEvent} */
      const event = JSON.parse(message.data);
      this.#last = message.id ?? this.#last;
      onEvent(event);
      if (event.type === "done" || event.type === "error") return true;
    }
    return false;
  }
}

/** The most characters of one file's patch that are held. */
export const longestFile = 4_000_000;

/**
 * Yields a patch file by file, however long it is. A part that is longer than longestFile has lost its middle.
 * @param {string} id
 * @param {boolean} whole
 * @param {AbortSignal} signal
 * @param {(error: unknown) => void} onDelay
 */
export async function* patchFiles(id, whole, signal, onDelay) {
  let unfinished = "";
  /** @type {number | undefined} */
  let offset = 0;
  while (offset !== undefined) {
    const query = { task_id: id, offset, max_chars: longestFile / 2, ...(whole && { whole }) };
    /** @type {TaskDiffResult} */
    const page = await getPatiently("v1/task/diff", query, signal, onDelay);
    const files = (unfinished + page.patch).split(/(?<=\n)(?=diff --git )/);
    unfinished = files.pop() ?? "";
    yield* files;
    // Its end may be the start of the next file's heading.
    if (unfinished.length > longestFile) unfinished = `${unfinished.slice(0, longestFile)}…${unfinished.slice(-16)}`;
    offset = page.next_offset;
  }
  if (unfinished) yield unfinished;
}
