// The top of a run's page: why the run stopped, or what it waits for.

import { h } from "./dom.js";
import * as p from "./parts.js";
import { waitsFor } from "./tellers.js";

const banner = (tone, title, ...more) =>
  h("div.banner", { "data-tone": tone }, h("h2", title), more);

function wait(pending) {
  const [, kind, id] = pending.watch?.stream.match(/^@(\w+)\/(.*)/s) ?? [];
  const budget = pending.watch?.block?.account;
  const hasTime = ["timer", "signal"].includes(pending.kind); // Its reason only repeats the title.
  return banner(
    "warn",
    waitsFor(pending),
    !hasTime && h("p", pending.reason),
    kind === "run" && h("p", p.runLink(id)),
    budget && h("p", p.idLink("budgets", budget, "See the budget")),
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

function stalled(lapsed, next) {
  const title = ["Its owner has stopped. The lease ran out on ", p.day(lapsed)];
  return banner("bad", title, h("p", `It goes on once ${next} takes it over.`));
}

function queued({ not_before, fence }, next) {
  const isEarly = !fence && new Date(not_before) > Date.now();
  return banner("muted", isEarly ? ["Starts on ", p.day(not_before)] : `Waits for ${next}`);
}

function denied({ tool, expires_at }, next) {
  const title = [`Nobody approved ${tool ?? "a call"} by `, p.day(expires_at), ", so it is denied"];
  return banner("warn", title, h("p", `The run goes on once ${next} takes it up.`));
}

/** What takes an answer has a card of its own, and is left out here. */
export function banners({ run, lapsed, waits, expired, is_driven }) {
  const next = is_driven ? "your application" : "a worker";
  return [
    run.error && ending(run),
    lapsed && stalled(lapsed, next),
    run.status === "queued" && queued(run, next),
    run.status === "running" && run.cancelling !== null && banner("warn", "It is being cancelled"),
    expired.map((one) => denied(one, next)),
    waits.map(wait),
  ];
}
