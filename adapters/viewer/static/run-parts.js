// The pieces of the pages about runs: figures, details, the verdict and the slider.

import { get, link } from "./api.js";
import { fill, h, icon, refill } from "./dom.js";
import * as p from "./parts.js";
import { notice, repeat } from "./updating.js";

const PAGE = 200;

export const runStatus = ({ status, lapsed }) =>
  lapsed ? p.status("abandoned", "Stalled") : p.status(status);

export const crumbs = (id, links = true) =>
  h(
    "p.crumbs",
    h("a", { href: link("runs") }, "Runs"),
    " / ",
    links ? p.runLink(id) : h("span.mono", id),
  );

/** A child's id begins with its parent's, so where it must be cut short, that part is. */
export function shortId({ id, parent_id }) {
  const cut = parent_id && id.startsWith(`${parent_id}.`) ? parent_id.length : id.length;
  const parts = [id.slice(0, cut), id.slice(cut)].map((part) => h("span.clipped", part));
  return h("div.mono.muted.short-id", { title: id }, parts);
}

/** A long list, a page at a time. It opens at the page that has the item at `place`. */
export function paged(items, draw, place) {
  const element = h("div");
  function turn(first) {
    const some = items.slice(first, first + PAGE);
    const last = first + some.length;
    const earlier = first > 0 && (() => turn(first - PAGE));
    const later = last < items.length && (() => turn(last));
    const turner = items.length > PAGE && p.turner(first + 1, last, items.length, earlier, later);
    refill(element, turner, draw(some));
  }
  turn(Math.max(0, place - (place % PAGE)));
  return element;
}

export function figures(run) {
  const guessed = run.estimated_usage;
  const tokens = (name) => p.about(guessed[name], p.count(run.usage[name] + guessed[name]));
  const shown = {
    Took: p.took(run.started_at, run.ended_at),
    "Model calls": p.count(run.model_calls),
    "Tool calls": p.count(run.tool_calls),
    "Tokens in": tokens("input_tokens"),
    "Tokens out": tokens("output_tokens"),
    Cost: p.about(guessed.input_tokens && run.cost, p.dollars(run.cost)),
  };
  return Object.entries(shown).map(([name, value]) => h("div", h("dt", name), h("dd", value)));
}

function facts(run) {
  const thread = run.thread_id;
  return p.facts({
    Started: p.day(run.started_at),
    Model: run.model,
    Thread: thread && h("a.mono", { href: link("thread", { id: thread }), title: thread }, thread),
    Parent: run.parent_id && p.runLink(run.parent_id),
    "Fork of": run.forked_from && p.runLink(run.forked_from),
    Owner: run.owner,
    Retries: run.retries && p.count(run.retries),
    "Unread signals": run.signals.length && run.signals.map(({ name }) => h("span.chip", name)),
    Labels: p.labels(run.labels),
    Budgets: run.accounts
      .filter((id) => !id.startsWith("@"))
      .map((id) => h("a.chip", { href: link("budgets", { id }) }, id)),
  });
}

/** The panel beside the conversation, and a function that draws it. */
export function details(signal) {
  const element = h("aside.details");
  let inputs = {};
  let wanted, drawn, inputsOf;

  const child = (one) =>
    h(
      "li",
      h("a.clipped", { href: link("run", { id: one.id }), "data-item": "" }, one.agent),
      runStatus(one),
      inputs[one.id]
        ? h("p.muted.clipped", { title: inputs[one.id] }, inputs[one.id])
        : shortId(one),
    );

  async function readInputs({ run, children }) {
    const key = JSON.stringify(children.map((one) => one.id));
    if (key === inputsOf || !children.length) return;
    inputsOf = key;
    inputs = await get("inputs", { id: run.id }, signal).catch(() => ({})); // The ids will do.
    draw(wanted);
  }

  function draw(shown) {
    const { run, children, more } = (wanted = shown);
    const contents = h(
      "div",
      h("h2", "Details"),
      facts(run),
      children.length > 0 && [
        h("h2", more ? "Latest children" : "Children"),
        h("ul.children", children.map(child)),
      ],
    );
    // A link that is replaced between the press and the release is not followed.
    if (!contents.isEqualNode(drawn)) refill(element, (drawn = contents));
    readInputs(shown);
  }

  return { element, draw, forget: () => ([inputs, inputsOf] = [{}, null]) };
}

/**
 * The badge that says whether the run verifies, and the problems if it does not. An edit in the
 * database gives no sign, so the check is repeated. `onRewrite` is told when it finds one, or that
 * content was dropped.
 */
export function verdict(id, signal, onRewrite) {
  const [badge, problems] = [h("span.verdict", "Verifying…"), h("div")];
  let before;
  async function check() {
    try {
      const found = await get("verify", { id }, signal);
      const findings = [...found.problems, ...found.unproven];
      const ok = findings.length === 0;
      const word = found.problems.length ? "Does not verify" : ok ? "Verified" : "Unproven";
      const what = `${p.count(found.events)} events, of this run and all below it,`;
      badge.dataset.ok = word === "Unproven" ? "unproven" : ok;
      badge.title = `${what} were checked at ${new Date().toLocaleTimeString()}.`;
      fill(badge, icon(ok ? "shield" : "warning"), word);
      const now = JSON.stringify([findings, found.dropped]);
      if (now !== before) fill(problems, findings.map(notice));
      if (before && now !== before) onRewrite();
      before = now;
    } catch (error) {
      delete badge.dataset.ok;
      badge.title = error.message;
      fill(badge, "Not checked");
    }
  }
  // A check reads every event, so however large the run is, it gets only a small share of the time.
  return { badge, problems, verify: repeat(signal, check, Infinity) };
}

/** The slider, and a function that sets it. `go` is told of each move, and `follow` of the button. */
export function timeControl(go, follow) {
  const slider = h("input", {
    type: "range",
    min: 1,
    "aria-label": "Event",
    oninput: () => go(slider.valueAsNumber),
  });
  const step = (key, by, label, sign) => {
    const onclick = () => go(Math.min(slider.max, slider.valueAsNumber + by));
    return h("button.quiet.step", { "data-key": key, "aria-label": label, onclick }, sign);
  };
  const place = h("output", { "aria-live": "off" });
  const pin = { onclick: () => go(slider.valueAsNumber), title: "Put this event in the address" };
  const latest = h("button.quiet.latest", { onclick: follow, title: "Follow the run" }, "Latest");
  const element = h(
    "div.slider",
    step("[", -1, "Previous event", "‹"),
    slider,
    step("]", 1, "Next event", "›"),
    h("button.quiet", pin, place),
    latest,
  );
  /** `at` is null while the page follows the run. */
  function set(at, newest) {
    Object.assign(slider, { max: newest, value: at ?? newest });
    latest.ariaPressed = !at;
    fill(place, `Event ${p.count(at ?? newest)} of ${p.count(newest)}`);
  }
  return { element, set };
}
