// Model calls, tools and sub-agents against time.

import { get, link } from "./api.js";
import { h, icon, refill } from "./dom.js";
import * as p from "./parts.js";

const ROWS = 300;

const endOf = (row) => row.end ?? Date.now();

function took(row) {
  if (row.unfinished) return "unfinished";
  return row.end ? p.duration(row.end - row.start) : "going on";
}

/** A run's own row opens the conversation at that call, and a sub-agent's opens that run. */
function bar(row, run, isLatest, share, go) {
  const own = row.run === run.id;
  const opens = own
    ? { onclick: () => go(row.version ?? Infinity, "conversation") }
    : { href: link("run", { id: row.run, at: row.version }) };
  return h(
    own ? "button.bar" : "a.bar",
    {
      ...opens,
      "data-item": "",
      "data-kind": row.error ? "error" : row.unfinished ? "unfinished" : row.kind,
      "data-ahead": !isLatest && own && row.version > run.version,
      title: row.error?.message ?? row.asked,
    },
    h(
      "span.name",
      { "--depth": row.depth },
      icon(row.error ? "warning" : row.kind),
      h("span.clipped", row.name, row.asked && h("span.muted.asked", ` ${row.asked}`)),
    ),
    h(
      "span.track",
      h("i", { "--from": share(row.start), "--to": share(endOf(row)), "data-open": !row.end }),
    ),
    h("span.number.muted", took(row)),
  );
}

export function waterfall(panel, go) {
  let rows;
  let first = 0;

  function draw(run, isLatest) {
    const page = rows.slice(first, first + ROWS);
    // Each of several pages has a scale of its own, or its bars would be slivers.
    const scaled = rows.length > ROWS ? page.filter((row) => row.depth) : page;
    const from = Math.min(...scaled.map((row) => row.start));
    const span = Math.max(...scaled.map(endOf)) - from || 1;
    const share = (time) => `${Math.min(100, Math.max(0, (100 * (time - from)) / span))}%`;
    const ticks = [0, 0.25, 0.5, 0.75, 1].map((part) =>
      h("span", p.duration(from - rows[0].start + part * span)),
    );
    function turn(by) {
      first += by;
      draw(run, isLatest);
    }
    const earlier = first > 0 && (() => turn(-ROWS));
    const later = first + ROWS < rows.length && (() => turn(ROWS));
    refill(
      panel,
      rows.length > ROWS && p.turner(first + 1, first + page.length, rows.length, earlier, later),
      h(
        "div.card.waterfall",
        h("div.bar.axis", h("span"), h("span.ticks", ticks)),
        page.map((row) => bar(row, run, isLatest, share, go)),
      ),
    );
  }

  return async (run, isLatest) => {
    if (!rows || isLatest) rows = await get("waterfall", { id: run.id });
    draw(run, isLatest);
  };
}
