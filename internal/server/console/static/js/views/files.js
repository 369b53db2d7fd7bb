// The files of a patch. Each is named, whatever its size.

import { parsePatch } from "../libraries.js";
import { longestFile } from "../net/tasks.js";
import { drawHunks, lineCounts, parseHunks } from "../ui/diff.js";
import { el } from "../ui/dom.js";
import { breathe } from "../ui/pace.js";
import { code } from "../ui/text.js";

/** @import { FileChange } from "../inbox.js" */

const noLines = { additions: 0, deletions: 0 };

export class FileList {
  element = el("div");
  /** Whether a file was too long to show. */
  abridged = false;
  /** How many more characters may be drawn. */
  #room = 2 * longestFile;
  /** @type {Set<string>} */
  #named = new Set();
  /** @type {Map<string, string>} why each of these files is not in the patch */
  #withheld = new Map();
  #listed;
  #signal;

  /** @param {FileChange[]} listed what the task says that it changed @param {AbortSignal} signal */
  constructor(listed, signal) {
    this.#listed = new Map(listed.map((change) => [change.path, change]));
    this.#signal = signal;
  }

  get size() {
    return this.#named.size;
  }

  /** @param {string} patch one file's part */
  async add(patch) {
    await breathe();
    if (this.#signal.aborted) return;
    if (patch.startsWith("#")) return this.#readPreface(patch);
    const [header = "", body = ""] = patch.split(/\n(?=@@ |GIT binary patch\n|Binary files )/, 2);
    // Text that is not UTF-8 is a binary patch, which ends with its hunks as comments.
    const encoded = /^(GIT binary|Binary)/.test(body);
    const latin = encoded && /\n# Not UTF-8.*\n([\s\S]*)/.exec(patch)?.[1]?.replace(/(?<=^|\n)# /g, "");
    const binary = encoded && !latin;
    const tooLong = !binary && patch.length > Math.min(longestFile, this.#room);
    const [file] = parsePatch(encoded || tooLong ? header : patch);
    if (!file) return;
    if (latin && !tooLong) file.hunks = parseHunks(latin);
    this.abridged ||= tooLong;
    if (file.hunks.length > 0) this.#room -= patch.length;

    const path = ((file.isDelete ? file.oldFileName : file.newFileName) ?? "").replace(/^[ab]\//, "");
    const lines = file.hunks.flatMap((hunk) => hunk.lines);
    const signed = (/** @type {string} */ sign) => lines.filter((line) => line.startsWith(sign)).length;
    const counts = (lines.length === 0 && this.#listed.get(path)) || { additions: signed("+"), deletions: signed("-") };
    const remarks = [
      file.isCreate && "added",
      file.isDelete && "deleted",
      binary && "binary",
      latin && "not UTF-8, read as Latin-1",
      tooLong && "too long to show",
      file.newMode === "120000" && "symbolic link",
      file.oldMode && file.newMode && `mode ${file.oldMode} → ${file.newMode}`,
    ];
    await drawHunks(this.#append(path, remarks, counts, !file.isDelete), file.hunks, this.#signal);
  }

  /** The patch of a whole branch starts with the files that it leaves out. @param {string} preface */
  #readPreface(preface) {
    for (const [, why = "", quoted = ""] of preface.matchAll(/^# Not shown \((.+?)\): "(.*)"$/gm)) {
      this.#withheld.set(quoted.replace(/\\(["\\])/g, "$1"), why);
    }
  }

  /** Names the files that the patch leaves out, such as those that the owner's rules keep from being read. */
  addUnpatched() {
    for (const [path, why] of this.#withheld) this.#append(path, [`not shown: ${why}`], noLines, true);
    for (const [path, listed] of this.#listed) {
      if (this.#named.has(path)) continue;
      this.#append(path, [listed.change, listed.binary ? "binary" : "not shown"], listed, true);
    }
  }

  /**
   * @param {string} path
   * @param {unknown[]} remarks
   * @param {{ additions: number, deletions: number }} counts
   * @param {boolean} open
   * @returns the place for its lines
   */
  #append(path, remarks, { additions, deletions }, open) {
    this.#named.add(path);
    const heading = el(
      "summary",
      { class: "file-name" },
      code(path),
      el("small", {}, remarks.filter(Boolean).join(", ")),
      lineCounts(additions, deletions),
    );
    const diff = el("div", { class: "diff numbered" });
    this.element.append(el("details", { class: "file", open }, heading, diff));
    return diff;
  }
}
