// Showing text exactly: nothing in it hidden, and no length too long.

import { el } from "./dom.js";

/** A character that draws nothing, passes for a space or reorders its neighbours. */
const unseen = String.raw`[[\p{Cc}\p{Cf}\p{Cs}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]--[\t\n ]]`;

/** Where such characters do show: in an emoji, or in the shape of the letter before. */
const shaping = [
  String.raw`\p{RGI_Emoji_Tag_Sequence}|[#*0-9]\uFE0F\u20E3`,
  String.raw`[\p{Extended_Pictographic}\p{Emoji_Modifier}][\uFE0E\uFE0F]?(?:\u200D(?=\p{Extended_Pictographic}))?`,
  String.raw`\p{sc=Han}\p{Variation_Selector}`,
  String.raw`[[\p{L}\p{M}]--[\p{sc=Latin}\p{Default_Ignorable_Code_Point}]][\u200C\u200D]`,
].join("|");

/** What people's writing has besides: line ends from Windows, other spaces, soft hyphens and marks of direction. */
const typography = String.raw`\r\n|^\uFEFF|[\p{Zs}\u00AD\u200E\u200F\u061C]`;

const anyUnseen = new RegExp(unseen, "v");
const unseenInCode = new RegExp(`${shaping}|(${unseen}{1,8})`, "gv");
const unseenInWriting = new RegExp(`${shaping}|${typography}|(${unseen}{1,8})`, "gv");

/** The most characters that are parsed or laid out in one go. */
export const pieceSize = 16_000;

/**
 * Returns text that is for people to read, with each character that could hide something replaced by its name.
 * @param {string} text
 */
export function reveal(text) {
  return withNames(text, unseenInWriting);
}

/** @param {string} text @param {RegExp} pattern whose group is what to name */
function withNames(text, pattern) {
  const fragment = document.createDocumentFragment();
  let shown = 0;
  for (const { index, 1: run } of anyUnseen.test(text) ? text.matchAll(pattern) : []) {
    if (!run) continue;
    fragment.append(text.slice(shown, index), el("mark", { class: "unseen" }, [...run].map(nameOf).join(" ")));
    shown = index + run.length;
  }
  if (shown < text.length) fragment.append(text.slice(shown));
  return fragment;
}

/** @param {string} character */
function nameOf(character) {
  if (character === "\r") return "CR";
  return `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`;
}

/**
 * Returns how much of a long text goes in its first piece: up to a line's end, or else a word's or a character's.
 * @param {string} text
 */
export function pieceLength(text) {
  const head = text.slice(0, pieceSize);
  for (const gap of ["\n", " "]) {
    const at = head.lastIndexOf(gap);
    if (at >= pieceSize / 2) return at + 1;
  }
  return /[\ud800-\udbff]$/.test(head) ? head.length - 1 : head.length;
}

/**
 * Is reveal for text that a machine will read, of any length. There, a no-break space is no space.
 * @param {string} text
 */
export function exact(text) {
  return inPieces(text, unseenInCode);
}

/**
 * Is reveal for text of any length.
 * @param {string} text
 */
export function revealLong(text) {
  return inPieces(text, unseenInWriting);
}

/**
 * A long text comes in pieces, which are laid out only near the screen.
 * @param {string} text
 * @param {RegExp} pattern
 */
function inPieces(text, pattern) {
  if (text.length <= pieceSize) return withNames(text, pattern);
  const pieces = document.createDocumentFragment();
  for (let rest = text; rest; ) {
    const length = rest.length > pieceSize ? pieceLength(rest) : rest.length;
    pieces.append(el("span", { class: "piece" }, withNames(rest.slice(0, length), pattern)));
    rest = rest.slice(length);
  }
  return pieces;
}

/** @param {string} text */
export function code(text) {
  return el("code", {}, exact(text));
}

/** @param {string} text */
export function codeBlock(text) {
  return el("pre", { class: "code" }, exact(text));
}

/**
 * What a program printed, without its colours.
 * @param {string} text
 */
export function outputBlock(text) {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it is after
  return el("pre", { class: "code output" }, revealLong(text.replace(/\x1b\[[\d;]*m/g, "")));
}
