// Formats, and the small pieces that several pages share.

import { link } from "./api.js";
import { fill, h, icon } from "./dom.js";
import { indented } from "./json.js";

const LONG_TEXT = 3000;

export const count = (number) => Number(number).toLocaleString("en");
export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
export const words = (name) => name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");

/** A figure that has an estimate in it is marked. */
export const about = (isEstimate, figure) => (isEstimate ? `~${figure}` : figure);

/** Cents, or three digits of what is less than a dollar. */
export function dollars(amount, roundingMode) {
  if (amount === null) return "unknown";
  const usd = Number(amount);
  const places = usd > 0 && usd < 1 ? Math.min(12, 2 - Math.floor(Math.log10(usd))) : 2;
  const format = { minimumFractionDigits: 2, maximumFractionDigits: places, roundingMode };
  return `$${usd.toLocaleString("en", format)}`;
}

export function duration(milliseconds) {
  const seconds = Math.max(0, milliseconds) / 1000;
  if (seconds < 1) return `${Math.round(seconds * 1000)} ms`;
  if (seconds < 120) return `${seconds.toFixed(1)} s`;
  if (seconds < 7200) return `${Math.round(seconds / 60)} min`;
  return seconds < 172800 ? `${(seconds / 3600).toFixed(1)} h` : `${Math.round(seconds / 86400)} d`;
}

export const took = (start, end) =>
  start && end ? duration(new Date(end) - new Date(start)) : "–";

const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: "medium" });

function moment(value, format) {
  const date = new Date(value);
  return value ? h("time", { title: date.toISOString() }, format.format(date)) : "–";
}

export const day = (value) => moment(value, DAY);
export const clock = (value) => moment(value, CLOCK);

export const status = (name, label = words(name)) =>
  h("span.status", { "data-status": name }, label);
export const idLink = (page, id, text = id) =>
  h(text === id ? "a.mono" : "a", { href: link(page, { id }) }, text);
export const runLink = (id, text = id) => h("a.mono", { href: link("run", { id }) }, text);
export const labels = (pairs) =>
  Object.entries(pairs).map(([key, value]) => h("span.chip", `${key}=${value}`));

export const heading = (title, note, ...more) =>
  h("header.heading", h("div", h("h1", title), note && h("p.muted", note)), more);

export const empty = (name, title, note) =>
  h("div.empty", icon(name), h("h2", title), h("p", note));

export const numbered = (items) =>
  items.length > 0 &&
  h(
    "ol",
    items.map((one) => h("li", one)),
  );

export const facts = (pairs) =>
  h(
    "dl.facts",
    Object.entries(pairs)
      .filter(([, value]) => value && value.length !== 0)
      .map(([name, value]) => [h("dt", name), h("dd", value)]),
  );

/** Text of any length. A long one shows its start, and says how much more there is. */
export function text(selector, whole) {
  const element = h(selector, whole.slice(0, LONG_TEXT));
  if (whole.length > LONG_TEXT) {
    const rest = `Show ${count(whole.length - LONG_TEXT)} more characters`;
    element.append(h("button.more", { onclick: () => fill(element, whole) }, rest));
  }
  return element;
}

/** A value as indented JSON. A string that is itself JSON is indented too. */
export const code = (value) =>
  text("pre", typeof value === "string" ? indented(value) : JSON.stringify(value, null, 2));

/** Its contents are built only once it is opened. */
export function fold(selector, summary, contents, open = false) {
  const details = h(`details${selector}`, { open }, h("summary", { "data-item": "" }, summary));
  const build = () => details.children.length === 1 && details.append(h("div.inside", contents()));
  details.addEventListener("toggle", build);
  if (open) build();
  return details;
}

/** A heading that begins with ">" is that of a column of numbers. */
export const table = (headings, rows) =>
  h(
    "div.card.scrolls",
    h(
      "table",
      h(
        "thead",
        h(
          "tr",
          headings.map((one) => h(one.startsWith(">") ? "th.number" : "th", one.replace(">", ""))),
        ),
      ),
      h("tbody", rows),
    ),
  );

/** Buttons that turn the pages of a panel. One that has no function is disabled. */
export const turner = (first, last, total, earlier, later) =>
  h(
    "div.pager",
    `${count(first)} to ${count(last)} of ${count(total)}`,
    h("button", { onclick: earlier, disabled: !earlier }, "Earlier"),
    h("button", { onclick: later, disabled: !later }, "Later"),
  );

export const pager = (page, query, cursor) =>
  h(
    "nav.pager",
    { "aria-label": "Pages" },
    query.after && h("a.button", { href: link(page, { ...query, after: "" }) }, "Newest"),
    cursor && h("a.button", { href: link(page, { ...query, after: cursor }) }, "Older"),
  );
