// Building elements. Every string becomes a text node here, and no markup is ever parsed.

// Controls, direction marks and invisible text, with which a text could pass for another.
const UNSAFE =
  /[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff\ud800-\udfff\u{e0000}-\u{e007f}]/gu;

const spelt = (text) => text.replace(UNSAFE, (one) => `\\u{${one.codePointAt(0).toString(16)}}`);

/** The same JSON, with those characters as escapes, for a field, which would hide them. */
export const escaped = (json) =>
  json.replace(UNSAFE, (one) =>
    one.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`),
  );

export function nodes(children) {
  return children
    .flat(Infinity)
    .filter((child) => child || child === 0)
    .map((child) => (child instanceof Node ? child : document.createTextNode(spelt(`${child}`))));
}

function build(element, classes, [first, ...rest]) {
  const hasProperties = first?.constructor === Object;
  if (classes.length) element.classList.add(...classes);
  for (const [name, value] of Object.entries(hasProperties ? first : {})) {
    if (value === undefined || value === null || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name, name === "title" ? spelt(`${value}`) : value);
  }
  return fill(element, hasProperties ? rest : [first, ...rest]);
}

/** As in `h("a.button", {href}, "Open")`. The properties may be left out. */
export function h(selector, ...contents) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElement(tag), classes, contents);
}

export function svg(selector, ...contents) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, contents);
}

export function fill(element, ...children) {
  element.replaceChildren(...nodes(children));
  return element;
}

/** As `fill`, but the keyboard keeps its place. It never lands on a button that answers. */
export function refill(element, ...children) {
  const stops = () => [...element.querySelectorAll("[data-item], .pager > *")];
  const place = stops().findIndex((one) => one.contains(document.activeElement));
  fill(element, children);
  if (place >= 0) (stops()[place] ?? stops().at(-1))?.focus({ preventScroll: true });
}

/** It waits a frame, for a page that is being built is not yet in the document. */
export const bringIntoView = (element) =>
  requestAnimationFrame(() => element?.scrollIntoView({ block: "nearest" }));

const ICONS = {
  overview: "M4 4h7v9h-7zM15 4h5v5h-5zM15 13h5v7h-5zM4 17h7v3h-7z",
  runs: "M3 12h4l3-8 4 16 3-8h4",
  inbox: "M4 13l2.5-8h11l2.5 8v6h-16zM4 13h5l1 2.5h4l1-2.5h5",
  tasks: "M4 7l2 2 3-4M4 17l2 2 3-4M13 7h7M13 17h7",
  schedules: "M12 4a8 8 0 100 16 8 8 0 000-16M12 8v4l3 2",
  boards: "M4 4h4v16h-4zM10 4h4v10h-4zM16 4h4v13h-4z",
  budgets: "M4 4v16h16M8 15l4-5 3 3 5-7",
  run: "M12 3l8 4.5v9l-8 4.5-8-4.5v-9z",
  model: "M12 3l2.2 6.8 6.8 2.2-6.8 2.2-2.2 6.8-2.2-6.8-6.8-2.2 6.8-2.2z",
  tool: "M8 7l-5 5 5 5M16 7l5 5-5 5",
  node: "M5 7h14v10h-14z",
  user: "M12 4a4 4 0 100 8 4 4 0 000-8M5 20c1-6 13-6 14 0",
  shield: "M12 3l7 3v6c0 4-3 7-7 9-4-2-7-5-7-9v-6zM9 12l2 2 4-4",
  warning: "M12 4l9 16h-18zM12 10v4M12 17v.1",
};

export const icon = (name) =>
  svg("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": true }, svg("path", { d: ICONS[name] }));
