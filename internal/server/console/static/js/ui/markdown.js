// Markdown to nodes. The parser's tokens are built into elements directly, so no HTML exists that could need sanitising.

import { MarkdownIt } from "../libraries.js";
import { el } from "./dom.js";
import { code, codeBlock, exact } from "./text.js";

/** @import { Token } from "../libraries.js" */
/** @typedef {(text: string) => Node | string} ShowText */

const parser = new MarkdownIt({ html: false, linkify: true });

/** @param {string} source */
export function parse(source) {
  return parser.parse(source, {});
}

/**
 * @param {Token[]} tokens
 * @param {ShowText} show turns prose into nodes; code is always revealed
 */
export function build(tokens, show) {
  const root = document.createDocumentFragment();
  /** @type {ParentNode[]} */
  const open = [];
  for (const token of tokens) {
    if (token.hidden) continue; // the paragraphs of a tight list
    const parent = open.at(-1) ?? root;
    if (token.nesting === 1) open.push(parent.appendChild(container(token)));
    else if (token.nesting === -1) spellOutTarget(open.pop());
    else parent.append(leaf(token, show));
  }
  return root;
}

/**
 * A link that cannot be followed, as to src/a.go:42, still says where it leads.
 * @param {ParentNode | undefined} element
 */
function spellOutTarget(element) {
  const target = element instanceof HTMLElement && element.dataset.target;
  if (target && target.replace(/^mailto:/, "") !== element.textContent) element.append(" (", exact(target), ")");
}

/** @param {Token} token */
function container(token) {
  const tag = /** @type {keyof HTMLElementTagNameMap} */ (token.tag);
  switch (token.type) {
    case "link_open":
      return link(String(token.attrGet("href")));
    case "heading_open": // one level below the task's title, whatever its size
      return el("h2", { class: tag });
    case "ordered_list_open":
      return el("ol", { start: token.attrGet("start") ?? undefined });
    case "table_open": // so that the keyboard can scroll a wide one
      return el("table", { tabindex: 0 });
    case "th_open":
    case "td_open":
      return el(tag, { "data-align": String(token.attrGet("style") ?? "").split(":")[1] });
    default:
      return el(tag);
  }
}

/** @param {Token} token @param {ShowText} show @returns {Node | string} */
function leaf(token, show) {
  switch (token.type) {
    case "inline":
      return build(token.children ?? [], show);
    case "code_inline":
      return code(token.content);
    case "fence":
    case "code_block":
      return codeBlock(token.content);
    case "image": {
      // Loading it would tell its host whatever Claude was talked into putting in the address.
      const stand = link(String(token.attrGet("src")));
      stand.append(show(`[image: ${token.content}]`));
      spellOutTarget(stand);
      return stand;
    }
    case "softbreak":
    case "hardbreak":
      return el("br");
    case "hr":
      return el("hr");
    default:
      return show(token.content);
  }
}

/** @param {string} address */
function link(address) {
  if (!/^https?:\/\//i.test(address)) return el("span", { "data-target": parser.normalizeLinkText(address) });
  return el("a", { href: address, title: address, target: "_blank", rel: "noopener noreferrer" });
}
