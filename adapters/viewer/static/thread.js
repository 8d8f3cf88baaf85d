// A thread as one conversation, oldest first.

import { get, link } from "./api.js";
import { conversation } from "./conversation.js";
import { fill, h } from "./dom.js";
import * as p from "./parts.js";
import { runStatus } from "./run-parts.js";
import { attempt, oneAtATime, poll } from "./updating.js";

const RUNS = 20;
const [BUSY_POLL_MS, POLL_MS] = [500, 3000];

/** One run's part of the page, and a function that brings it up to date. */
function part() {
  const [header, panel] = [h("header"), h("div")];
  const element = h("section.exchange", header, panel);
  const draw = conversation(panel);
  let drawn;
  async function update(run) {
    if (JSON.stringify(run) === drawn) return;
    element.classList.toggle("stalled", Boolean(run.lapsed));
    fill(
      header,
      h("a.clipped", { href: link("run", { id: run.id }), "data-item": "" }, run.agent),
      runStatus(run),
      run.excluded && h("span.chip", "left out of later runs"),
      h("span.muted.end", p.day(run.started_at)),
    );
    await draw(run, true);
    drawn = JSON.stringify(run);
  }
  return { element, update };
}

export async function threadPage({ id }, signal) {
  const parts = new Map();
  const [error, list] = [h("div"), h("div.thread")];
  const earlier = h("button.earlier", { hidden: true, onclick: addEarlier }, "Show earlier runs");
  const nothing = p.empty("runs", "No runs in this thread", "Check the id, and the tenant.");
  let last = RUNS;
  let oldestId, isBusy;

  /** New runs must not push out those that are shown, which would then not be kept up to date. */
  async function read() {
    for (let asked = last; ; asked *= 2) {
      const { items, more } = await get("thread", { id, last: asked }, signal);
      const oldest = parts.size ? items.findIndex((run) => run.id === oldestId) : 0;
      if (oldest < 0 && more) continue;
      const from = Math.max(0, Math.min(oldest, items.length - last));
      [oldestId, last] = [items[from]?.id, Math.max(last, items.length - from)];
      return { items: items.slice(from), more: more || from > 0 };
    }
  }

  const refresh = oneAtATime(() =>
    attempt(error, async () => {
      const { items, more } = await read();
      let next = null;
      for (const { id } of items.toReversed()) {
        if (!parts.has(id)) {
          parts.set(id, part());
          list.insertBefore(parts.get(id).element, next);
        }
        next = parts.get(id).element;
      }
      [earlier.hidden, nothing.hidden] = [!more, items.length > 0];
      isBusy = items.some((run) => run.status === "running" && !run.lapsed);
      await Promise.all(items.map((run) => parts.get(run.id).update(run)));
    }),
  );

  async function addEarlier() {
    const fromBottom = document.body.scrollHeight - scrollY;
    last += RUNS;
    await refresh();
    scrollTo(0, document.body.scrollHeight - fromBottom);
  }

  nothing.hidden = true;
  await refresh();
  poll(signal, () => (isBusy ? BUSY_POLL_MS : POLL_MS), refresh);
  const all = h("a.button", { href: link("runs", { thread: id }) }, "List its runs");
  return h(
    "div.narrow",
    p.heading("Thread", h("span.mono.id", id), all),
    error,
    earlier,
    list,
    nothing,
  );
}
