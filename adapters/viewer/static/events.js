// What is stored: the state at an event, and the events themselves.

import { get } from "./api.js";
import { bringIntoView, fill, h, refill } from "./dom.js";
import * as p from "./parts.js";

const PAGE = 200;

const isSet = (value) =>
  Boolean(value) && (typeof value !== "object" || Object.keys(value).length > 0);
const only = (fields) =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => isSet(value)));

/** Without our own fields that are still empty. The run's result is shown as it is. */
function setFields(run) {
  const fields = only({
    ...run,
    access: only(run.access),
    usage: only(run.usage),
    estimated_usage: only(run.estimated_usage),
  });
  return run.status === "completed" ? { ...fields, result: run.result } : fields;
}

export function state(panel) {
  return async (run) => {
    const [[record], checkpoint] = await Promise.all([
      get("events", { id: run.id, after: run.version - 1, limit: 1 }),
      get("checkpoint", { id: run.id, at: run.version }),
    ]);
    const card = (title, value) => h("div.card.padded", h("h2", title), p.code(value));
    fill(
      panel,
      h(
        "div.halves",
        h(
          "div.stack",
          checkpoint && card("The graph's state", checkpoint.state),
          card("The run after this event", setFields(run)),
        ),
        card(`Event ${p.count(run.version)}: ${record.type}`, record.event),
      ),
    );
  };
}

const eventRow = (record) =>
  p.fold(
    ".row.event",
    [
      h("span.number.muted", record.version),
      h("span.muted", p.clock(record.time)),
      h("strong.mono", record.type),
      h(
        "span.mono.muted.clipped",
        record.event ? JSON.stringify(record.event).slice(0, 200) : "compacted or erased",
      ),
    ],
    () => p.code(record),
  );

/** The page of events that has the slider's. Rows are only added, so what is open stays open. */
export function events(panel, go) {
  const [pager, list] = [h("div"), h("div.card")];
  let listedAfter;
  fill(panel, pager, list);
  return async ({ id, version }, isLatest, newest) => {
    const after = Math.floor((version - 1) / PAGE) * PAGE;
    const kept = after === listedAfter ? list.children.length : 0;
    const records = await get("events", { id, after: after + kept, limit: PAGE });
    if (!kept) fill(list);
    listedAfter = after;
    list.append(...records.slice(0, PAGE - kept).map(eventRow));
    const current = !isLatest && list.children[version - after - 1];
    for (const row of list.children) row.ariaCurrent = row === current ? "true" : null;
    if (current) bringIntoView(current);
    const last = after + list.children.length;
    const earlier = after > 0 && (() => go(after + 1 - PAGE));
    const later = last < newest && (() => go(last + 1));
    refill(pager, newest > PAGE && p.turner(after + 1, last, newest, earlier, later));
  };
}
