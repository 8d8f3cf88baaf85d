// The search form that the lists share.

import { link } from "./api.js";
import { h } from "./dom.js";
import * as p from "./parts.js";

export const GROUPS = { thread: ["Thread", "Any"], label: ["Labels", "order=7"] };
const TIMES = { since: ["From (UTC)", "2027-01-02"], until: ["To (UTC)", "2h ago"] };

/** That of the runs or the tasks. */
export const filters = (page, query, statuses, fields) =>
  searchForm(page, query, { ...fields, ...GROUPS, ...TIMES }, statuses);

/** A form that puts its fields in the address. Each has a label and a placeholder. */
export function searchForm(page, query, fields, statuses) {
  const apply = (event) => {
    event.preventDefault();
    const typed = [...new FormData(form)].map(([name, value]) => [name, value.trim()]);
    location.hash = link(page, Object.fromEntries(typed));
  };
  const option = (name) =>
    h("option", { value: name, selected: name === query.status }, p.words(name));
  const input = ([name, [label, placeholder]], index) =>
    h(
      "label",
      label,
      h("input", {
        name,
        placeholder,
        type: "search",
        value: query[name],
        "data-key": !index && "/",
      }),
    );
  const status = () =>
    h(
      "select",
      { name: "status", onchange: apply },
      h("option", { value: "" }, "Any"),
      statuses.split(" ").map(option),
    );
  const form = h(
    "form.filters",
    { role: "search", autocomplete: "off", onsubmit: apply },
    statuses && h("label", "Status", status()),
    Object.entries(fields).map(input),
    h("button", "Search"),
  );
  return form;
}

export function nothing(name, query) {
  return Object.keys(query).length
    ? p.empty(name, `No ${name} match`, "Clear a filter, or widen the time.")
    : p.empty(name, `No ${name} yet`, "They appear here as soon as they are recorded.");
}
