// Two runs, with their steps side by side.

import { get, link } from "./api.js";
import { h } from "./dom.js";
import * as p from "./parts.js";
import { crumbs, paged, runStatus, shortId } from "./run-parts.js";
import { mirrored } from "./updating.js";

const LONGEST_MARKED = 3000;
const WORD_EDGE = /\b/;

/** A step's text. What the step beside it lacks is marked: the words, or else the whole line. */
function marked(text, other) {
  if (other === undefined || other === text || text.length > LONGEST_MARKED) {
    return p.text("p.said", text);
  }
  const lines = new Set(other.split("\n"));
  const words = new Set([...lines].flatMap((one) => one.split(WORD_EDGE)));
  function line(one) {
    if (lines.has(one)) return [one, "\n"];
    const parts = one.split(WORD_EDGE).map((word) => (words.has(word) ? word : h("mark", word)));
    return [parts.some((part) => part instanceof Node) ? parts : h("mark", one), "\n"];
  }
  return h("p.said", text.split("\n").map(line));
}

function side(step, other, { id }) {
  if (!step) return h("div.absent", h("span.muted", "No such step"));
  const spent = [
    step.seconds !== null && p.duration(step.seconds * 1000),
    (step.cost === null || Number(step.cost) > 0) && p.dollars(step.cost),
  ];
  return h(
    "div",
    h(
      "header",
      h("a", { href: link("run", { id, at: step.version }) }, p.words(step.kind)),
      h("strong.mono.clipped", step.name),
      h("span.muted.end", spent.filter(Boolean).join(" · ")),
    ),
    marked(step.text, other?.text),
  );
}

const title = (run) =>
  h(
    "div",
    h("header", h("strong.clipped", run.agent), runStatus(run)),
    h("a", { href: link("run", { id: run.id }) }, shortId(run)),
    h(
      "p.muted",
      `${p.took(run.started_at, run.ended_at)} · ${p.count(run.tokens)} tokens · `,
      p.about(run.estimated && run.cost, p.dollars(run.cost)),
    ),
  );

function draw({ runs, steps, masked }) {
  const differing = steps.filter((pair) => !pair.same).length;
  function pair({ left, right, same }) {
    const sides = () => [side(left, right, runs[0]), side(right, left, runs[1])];
    if (!same) return h("div.pair.differs", { "data-item": "", tabindex: -1 }, sides());
    const name = [p.words(left.kind), left.name && ` ${left.name}`];
    const summary = h("p.muted.clipped", "› ", name, ", the same: ", left.text.slice(0, 200));
    return p.fold(".same", summary, () => h("div.pair", sides()));
  }
  const table = (some) => h("div.card.compared", h("div.pair", runs.map(title)), some.map(pair));
  const first = steps.findIndex((one) => !one.same);
  return [
    h(
      "p.differing",
      differing
        ? `${p.count(differing)} of ${p.count(steps.length)} steps differ.`
        : "They took the same steps.",
      masked && " Masked secrets were compared as placeholders, which can hide a difference.",
    ),
    paged(steps, table, Math.max(0, first)),
  ];
}

/** The form that names the other run. It suggests the newest of the same agent. */
async function chooser(query, signal) {
  const { run } = await get("run", { id: query.id }, signal);
  const { items } = await get("runs", { agent: run.agent }, signal);
  const others = items.filter((one) => one.id !== run.id);
  const input = h("input", { name: "with", value: query.with, placeholder: "A run's id" });
  const address = (id) => link("compare", { id: run.id, with: id });
  function onsubmit(event) {
    event.preventDefault();
    location.hash = address(input.value.trim());
  }
  const choice = (one) =>
    h(
      "li",
      h("a", { href: address(one.id), "data-item": "" }, shortId(one)),
      h("span.muted.end", p.day(one.started_at)),
      runStatus(one),
    );
  return [
    h("form.chooser", { onsubmit }, h("label", "Compare with", input), h("button", "Compare")),
    !query.with &&
      others.length > 0 &&
      h(
        "div.card.padded.narrow",
        h("h2", `Other runs of ${run.agent}`),
        h("ul.other-runs", others.map(choice)),
      ),
  ];
}

export async function comparePage(query, signal) {
  return [
    crumbs(query.id),
    p.heading("Two runs side by side"),
    await chooser(query, signal),
    query.with && (await mirrored(signal, "compare", query, draw)),
  ];
}
