// Line icons on a 16 by 16 grid. They only decorate: the words beside them carry the meaning.

const ring = "M8 1.75a6.25 6.25 0 1 0 0 12.5a6.25 6.25 0 1 0 0-12.5z";

const paths = {
  queued: `${ring}M8 4.75V8l2 1.5`,
  running: "M8 1.75A6.25 6.25 0 1 1 1.75 8",
  waiting: `${ring}M8 4.75v3.75M8 11.1v.05`,
  done: `${ring}M5.4 8.2l1.8 1.8 3.4-3.8`,
  failed: `${ring}M5.9 5.9l4.2 4.2M10.1 5.9l-4.2 4.2`,
  stopped: `${ring}M5.5 8h5`,
  back: "M10 3 5 8l5 5",
  attach: "M13 7.5 8 12.5a3.2 3.2 0 0 1-4.5-4.5l5.2-5.2a2.1 2.1 0 0 1 3 3L6.6 10.9a1 1 0 0 1-1.5-1.5L9.5 5",
  close: "M4.5 4.5l7 7M11.5 4.5l-7 7",
  plus: "M8 3v10M3 8h10",
  send: "M8 13V3M3.5 7.5 8 3l4.5 4.5",
};

/** @typedef {keyof typeof paths} IconName */

/** @param {IconName} name */
export function icon(name) {
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");
  svg.setAttribute("class", `icon ${name}`);
  svg.setAttribute("viewBox", "0 0 16 16");
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(namespace, "path")).setAttribute("d", paths[name]);
  return svg;
}
