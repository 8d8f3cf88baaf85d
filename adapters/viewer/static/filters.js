// The search form that the lists of runs and of tasks share.

import { link } from "./api.js";
import { h } from "./dom.js";
import * as p from "./parts.js";

export function filters(page, query, statuses, fields) {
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
      h("input", { name, placeholder, value: query[name], "data-key": !index && "/" }),
    );
  const shared = {
    thread: ["Thread", "Any"],
    label: ["Labels", "order=7"],
    since: ["From (UTC)", "2027-01-02"],
    until: ["To (UTC)", "2h ago"],
  };
  const form = h(
    "form.filters",
    { role: "search", autocomplete: "off", onsubmit: apply },
    h(
      "label",
      "Status",
      h(
        "select",
        { name: "status", onchange: apply },
        h("option", { value: "" }, "Any"),
        statuses.split(" ").map(option),
      ),
    ),
    Object.entries({ ...fields, ...shared }).map(input),
    h("button", "Search"),
  );
  return form;
}

export function nothing(name, query) {
  return Object.keys(query).length
    ? p.empty(name, `No ${name} match`, "Clear a filter, or widen the time.")
    : p.empty(name, `No ${name} yet`, "They appear here as soon as they are recorded.");
}
