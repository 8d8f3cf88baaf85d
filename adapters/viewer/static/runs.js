// The list of runs.

import { get, link } from "./api.js";
import { fill, h } from "./dom.js";
import { filters, nothing } from "./filters.js";
import * as p from "./parts.js";
import { runStatus, shortId } from "./run-parts.js";
import { attempt, live } from "./updating.js";

const STATUSES = "running paused queued completed failed cancelled";
const HEADINGS = ["Run", "Status", "Thread and labels", "Started", ">Took", ">Tokens", ">Cost"];
const FIELDS = {
  agent: ["Agent", "Any"],
  id: ["Run", "Id's start"],
  text: ["Words", "teapot"],
  tool: ["Tool", "Any"],
  budget: ["Budget", "Any"],
};
const ENOUGH = 50;

const row = (run) =>
  h(
    "tr.opens",
    h(
      "td",
      h(
        "div.named",
        h("a.title.clipped", { href: link("run", { id: run.id }), "data-item": "" }, run.agent),
        run.parent_id && h("span.chip", "child"),
        run.erased && h("span.chip", "erased"),
      ),
      shortId(run),
    ),
    h("td", runStatus(run)),
    h(
      "td",
      run.thread_id &&
        h(
          "a.mono.clipped.over",
          { href: link("thread", { id: run.thread_id }), title: run.thread_id },
          run.thread_id,
        ),
      p.labels(run.labels),
    ),
    h("td.muted", p.day(run.started_at)),
    h("td.number", p.took(run.started_at, run.ended_at)),
    h("td.number", p.count(run.tokens)),
    h("td.number", p.about(run.estimated && run.cost, p.dollars(run.cost))),
  );

const table = (runs) => h("div.run-list", p.table(HEADINGS, runs.map(row)));

/** No index has these, so the runs are looked through a stretch at a time, and only once. */
async function searched(signal, query) {
  const [error, progress, found, end] = [h("div"), h("p.muted.progress"), table([]), h("div")];
  const rows = found.querySelector("tbody");
  let [cursor, seen] = [query.after, 0];
  const isOver = () => !cursor || rows.children.length >= ENOUGH;

  async function step() {
    const page = await get("runs", { ...query, after: cursor }, signal);
    [cursor, seen] = [page.cursor, seen + page.searched];
    rows.append(...page.items.map(row));
    found.hidden = !rows.children.length;
    const runs = p.counted(seen, "run");
    fill(progress, isOver() ? [`Searched ${runs} at `, p.clock(Date.now())] : `Searching… ${runs}`);
    if (isOver()) fill(end, found.hidden && nothing("runs", query), p.pager("runs", query, cursor));
  }

  async function rest() {
    while (!isOver()) await step();
  }

  found.hidden = true;
  await attempt(error, step);
  if (!error.hasChildNodes()) attempt(error, rest);
  return [error, progress, found, end];
}

export async function runsPage(query, signal) {
  const draw = ({ items, cursor }) => [
    items.length ? table(items) : nothing("runs", query),
    p.pager("runs", query, cursor),
  ];
  const isSearch = query.text || query.tool || query.budget || query.id;
  return [
    p.heading("Runs", "Newest first."),
    filters("runs", query, STATUSES, FIELDS),
    await (isSearch ? searched(signal, query) : live(signal, "runs", query, draw)),
  ];
}
