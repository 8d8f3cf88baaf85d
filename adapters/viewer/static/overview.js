// The first page: whether work is getting done, what it costs, and the latest runs.

import { about, link } from "./api.js";
import { fill, h } from "./dom.js";
import * as p from "./parts.js";
import { runStatus } from "./run-parts.js";
import { live } from "./updating.js";

const LATEST_RUNS = 8;

const UTC_DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeZone: "UTC" });

const dayOf = ({ name }) => UTC_DAY.format(new Date(name));
const wait = (seconds) => p.duration(seconds * 1000);
const sum = (numbers) => numbers.reduce((all, one) => all + one, 0);
const cost = ({ usd, estimated }) => p.about(estimated, p.dollars(usd));

const tile = (title, figure, note, href) =>
  h(
    href ? "a.card.tile" : "div.card.tile",
    { href },
    h("span", title),
    h("strong", figure),
    h("span", note),
  );

const tallies = (page, counts) =>
  Object.entries(counts)
    .filter(([, count]) => count)
    .map(([status, count]) =>
      h("a.tally", { href: link(page, { status }) }, p.status(status), p.count(count)),
    );

function queueRow({ kind, name, depth, running, oldest_wait }) {
  const href = kind === "run" ? link("runs", { agent: name }) : link("tasks", { kind: name });
  return h(
    "tr.opens",
    h("td", h("a.title", { href }, name), h("span.chip", `${kind}s`)),
    h("td.number", h("span.caption", "Due "), p.count(depth)),
    h("td.number", h("span.caption", "Running "), p.count(running)),
    h("td.number", depth > 0 && [h("span.caption", "Longest wait "), wait(oldest_wait)]),
  );
}

function health({ runs, tasks, queues, approvals, oldest_approval, questions }) {
  const due = sum(queues.map((one) => one.depth));
  const longest = Math.max(0, ...queues.map((one) => one.oldest_wait));
  const oldest = approvals > 0 && `The oldest has waited ${wait(oldest_approval)}`;
  const byStatus = p.facts({ Runs: tallies("runs", runs), Tasks: tallies("tasks", tasks) });
  const headings = ["Queue", ">Due", ">Running", ">Longest wait"];
  return [
    h(
      "div.tiles",
      tile("Approvals", p.count(approvals), oldest, link("inbox")),
      tile("Other questions", p.count(questions), null, link("inbox")),
      tile("Due for a worker", p.count(due), due > 0 && `The oldest has waited ${wait(longest)}`),
      tile("Running", p.count(sum(queues.map((one) => one.running)))),
    ),
    h(
      "div.stack",
      byStatus.hasChildNodes() && h("div.card.padded", byStatus),
      queues.length > 0 && h("div.stacks", p.table(headings, queues.map(queueRow))),
    ),
  ];
}

function spending({ days, models, all }) {
  const most = Math.max(...days.map((one) => one.usd)) || 1;
  const bar = (day) =>
    h("span", { "--height": `${(100 * day.usd) / most}%`, title: `${dayOf(day)}: ${cost(day)}` });
  const share = (model) =>
    h(
      "li",
      h("span", model.name ?? "Fees of tools"),
      h("span.muted.number.end", model.calls > 0 && p.counted(model.calls, "call")),
      h("span.number", model.calls && model.unpriced === model.calls ? "unknown" : cost(model)),
    );
  return h(
    "div.card.padded",
    h(
      "div.ends",
      h("p", h("strong", cost(all)), h("span.muted", ` in ${days.length} days`)),
      h("p", h("strong", cost(days.at(-1))), h("span.muted", " today (UTC)")),
    ),
    h("div.days", { role: "img", "aria-label": "Spending on each day" }, days.map(bar)),
    h("div.ends.muted", h("span", dayOf(days[0])), h("span", dayOf(days.at(-1)))),
    models.length > 0 && [h("h3", "By model"), h("ul.shares", models.map(share))],
    all.unpriced > 0 &&
      h("p.warn", `Calls with no known price, left out: ${p.count(all.unpriced)}`),
  );
}

const runRow = (run) =>
  h(
    "li",
    h(
      "a",
      { href: link("run", { id: run.id }), "data-item": "" },
      run.agent,
      h("div.mono.muted", run.id),
    ),
    runStatus(run),
  );

const latest = ({ items }) =>
  items.length
    ? h("div.card.padded", h("ul.shares", items.slice(0, LATEST_RUNS).map(runRow)))
    : p.empty("runs", "No runs yet", [
        "They appear here as soon as they are recorded.",
        about.is_command && " For another tenant's, start the command with --tenant.",
      ]);

export function overviewPage(query, signal) {
  /** Each part comes when it is ready, for some have much to add up. */
  function part(name, draw) {
    const element = h("div", h("p.muted", "Loading…"));
    live(signal, name, {}, draw).then((contents) => fill(element, contents));
    return element;
  }
  return [
    p.heading("Overview", "What waits, what is at work, and what it costs."),
    h(
      "div.overview",
      h("section.whole", part("health", health)),
      h("section", h("h2", "Spending"), part("totals", spending)),
      h("section", h("h2", "Latest runs"), part("runs", latest)),
    ),
  ];
}
