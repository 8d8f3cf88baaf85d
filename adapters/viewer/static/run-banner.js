// The top of a run's page: why the run stopped, or what it waits for.

import { h } from "./dom.js";
import * as p from "./parts.js";
import { waitsFor } from "./tellers.js";

const ENDS_BY_ITSELF = ["budget", "task", "thread", "timer", "signal"];

export const takesAnswer = (pending) => !ENDS_BY_ITSELF.includes(pending.kind);

const banner = (tone, title, ...more) =>
  h("div.banner", { "data-tone": tone }, h("h2", title), more);

function wait(pending) {
  const [, kind, id] = pending.watch?.stream.match(/^@(\w+)\/(.*)/s) ?? [];
  const hasTime = ["timer", "signal"].includes(pending.kind); // Its reason only repeats the title.
  return banner(
    "warn",
    waitsFor(pending),
    !hasTime && h("p", pending.reason),
    kind === "run" && h("p", p.runLink(id)),
  );
}

function ending({ status, error }) {
  if (error.kind === "erased") {
    const left = "Its status, costs, times and actors are left, and the order of its steps.";
    return banner("muted", "This run's content was erased", h("p", left));
  }
  const why = p.text("p.said", error.message);
  if (status === "cancelled") return banner("warn", "It was cancelled", why);
  const kind = [error.kind, error.status && `, status ${error.status}`];
  return banner("bad", ["It failed", h("span.chip", kind)], why);
}

function stalled(lapsed) {
  const title = ["Its owner has stopped. The lease ran out on ", p.day(lapsed)];
  return banner("bad", title, h("p", "It goes on once a worker, or resume, takes it over."));
}

function queued({ not_before, fence }) {
  const isEarly = !fence && new Date(not_before) > Date.now();
  return banner("muted", isEarly ? ["Starts on ", p.day(not_before)] : "Waits for a worker");
}

/** What takes an answer has a card of its own, and is left out here. */
export const banners = ({ run, lapsed }) => [
  run.error && ending(run),
  lapsed && stalled(lapsed),
  run.status === "queued" && queued(run),
  run.status === "running" && run.cancelling !== null && banner("warn", "It is being cancelled"),
  run.pending.filter((one) => !takesAnswer(one)).map(wait),
];
