// The list of runs.

import { link } from "./api.js";
import { h } from "./dom.js";
import { filters, nothing } from "./filters.js";
import * as p from "./parts.js";
import { live } from "./updating.js";

const RUN_STATUSES = "running paused queued completed failed cancelled";

const runRow = (run) =>
  h(
    "tr.opens",
    h(
      "td",
      h("a.title", { href: link("run", { id: run.id }), "data-item": "" }, run.agent),
      run.parent_id && h("span.chip", "child"),
      h("div.mono.muted", run.id),
    ),
    h("td", p.status(run.status)),
    h("td.mono.muted", run.thread_id),
    h("td", p.labels(run.labels)),
    h("td.muted", p.day(run.started_at)),
    h("td.number", p.took(run.started_at, run.ended_at)),
    h("td.number", p.count(run.tokens)),
    h("td.number", p.about(run.estimated && run.cost, p.dollars(run.cost))),
  );

export async function runsPage(query, signal) {
  const headings = ["Run", "Status", "Thread", "Labels", "Started", ">Took", ">Tokens", ">Cost"];
  return [
    p.heading("Runs", "Newest first."),
    filters("runs", query, RUN_STATUSES, { agent: ["Agent", "Any"], id: ["Run", "Exact id"] }),
    await live(signal, "runs", query, ({ items, cursor }) => [
      items.length ? h("div.runs", p.table(headings, items.map(runRow))) : nothing("runs", query),
      p.pager("runs", query, cursor),
    ]),
  ];
}
