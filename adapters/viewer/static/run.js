// One run: which version and which tab of it are shown, and keeping them up to date.

import { about, get, link } from "./api.js";
import { conversation, showEnd } from "./conversation.js";
import { fill, h } from "./dom.js";
import { events, state } from "./events.js";
import { graph } from "./graph.js";
import { cardsOf, change } from "./inbox.js";
import * as p from "./parts.js";
import { banners } from "./run-banner.js";
import { crumbs, details, figures, runStatus, timeControl, verdict } from "./run-parts.js";
import { attempt, oneAtATime, poll, sleep } from "./updating.js";
import { waterfall } from "./waterfall.js";

// Each takes a panel and `go`, and gives a function that draws in the panel. That takes the run at
// any version, whether it is the latest, and the number of the latest.
const TABS = { conversation, waterfall, graph, state, events };

// How often a run is looked at, in milliseconds. One that has ended can still be erased.
const POLL_MS = { running: 150, queued: 1000, paused: 1000 };
const IDLE_POLL_MS = 3000;

const isActive = (run) => ["queued", "running", "paused"].includes(run.status);
const isErased = (run) => run.error?.kind === "erased";
const outlasts = (child, run) =>
  isActive(run) || isActive(child) || new Date(child.ended_at) > new Date(run.ended_at);

export async function runPage(query, signal) {
  const { id } = query;
  let latest = await get("run", { id }, signal);
  let shown = latest; // It is an earlier version while the slider is in the past.
  let at = null; // The version that is asked for. Null follows the run as it goes.
  let tab, panel, drawTab, bannersShown;
  let address = location.hash;

  const { badge, problems, verify } = verdict(id, signal, reopen);
  const time = timeControl(go, follow);
  const aside = details(signal);
  const [mark, numbers, body] = [h("span"), h("dl.figures.card"), h("div.body")];
  const [standing, cards] = [h("div.stack.standing"), cardsOf(id, signal, changed)];
  const [pollError, versionError, tabError] = [h("div"), h("div"), h("div")];
  const cancel = action("button.danger", "Cancel run", "cancel", "Cancelled", "and all below it");
  const retry = action("button", "Retry run", "retry", "Queued again", "from where it failed");
  const partial = h("p.muted", "Tokens and cost count a sub-agent once this run sees it end.");
  const toCards = h(
    "button.quiet.warn",
    { onclick: () => scrollTo(0, 0) },
    "↑ Waits for an answer",
  );
  const tabs = Object.keys(TABS).map((name, index) => {
    const onclick = () => go(at ?? Infinity, name);
    return h("button", { name, "data-key": index + 1, onclick }, p.words(name));
  });

  function go(version, name = tab) {
    at = version <= latest.run.version ? Math.max(1, version) : null;
    if (name !== tab) open(name);
    return render();
  }

  async function follow() {
    await go(Infinity);
    if (tab === "conversation") showEnd(panel);
  }

  /** Each opening draws by itself, so a slow tab does not hold up the next one. */
  function open(name) {
    const own = (panel = h("section.panel"));
    const draw = TABS[name](own, go);
    const error = h("div");
    let rested;
    tab = name;
    drawTab = oneAtATime(async () => {
      await rested;
      if (signal.aborted || own !== panel) return;
      const began = performance.now();
      await attempt(error, () => draw(shown.run, shown === latest, latest.run.version));
      // Some tabs read the whole run, so one that streams must leave the server some rest.
      if (!at && latest.run.status === "running") rested = sleep(2 * (performance.now() - began));
    });
    for (const one of tabs) one.ariaCurrent = one.name === name ? "true" : null;
    if (body.contains(document.activeElement)) tabs.find((one) => one.name === name).focus();
    fill(tabError, error);
    fill(body, own, name === "conversation" && aside.element);
  }

  /** Events that were read have been changed or dropped, so nothing that was drawn may stay. */
  function reopen() {
    aside.forget();
    open(tab);
    render();
  }

  const drawHeader = oneAtATime(async () => {
    keepAddress();
    let past = null;
    await attempt(versionError, async () => {
      if (at && at < latest.run.version) past = await get("run", { id, at }, signal);
    });
    shown = past ?? latest;
    const [{ run, lapsed }, isLatest] = [shown, shown === latest];
    fill(mark, runStatus({ ...run, lapsed }), !isLatest && h("span.chip", "in the past"));
    fill(numbers, figures(run));
    partial.hidden = !shown.children.some((one) => outlasts(one, run));
    aside.draw(shown);
    body.classList.toggle("stalled", Boolean(lapsed));
    cancel.hidden = !(about.may_change && isActive(latest.run));
    retry.hidden = !(about.may_change && latest.is_retriable && !isErased(latest.run));
    toCards.hidden = !latest.asks;
    const { status, error, pending, cancelling } = run;
    const stands = JSON.stringify([status, error, pending, cancelling, lapsed, shown.expired]);
    if (stands !== bannersShown) fill(standing, banners(shown));
    bannersShown = stands;
  });

  async function render() {
    time.set(at, latest.run.version);
    await drawHeader();
    body.hidden = versionError.hasChildNodes(); // It would show another version than the slider.
    if (!body.hidden) await drawTab();
  }

  function keepAddress() {
    const wanted = link("run", { id, tab: tab !== "conversation" && tab, at });
    // If the address is no longer ours, the reader is on the way to another page.
    if (wanted !== address && location.hash === address) {
      history.replaceState(history.state, "", wanted);
      address = location.hash;
    }
  }

  const refresh = oneAtATime(() =>
    attempt(pollError, async () => {
      const [before, now] = [latest.run, await get("run", { id }, signal)];
      const isNews = JSON.stringify(now) !== JSON.stringify(latest);
      if (isNews) latest = now;
      if (isNews && !(before.status === now.run.status && isActive(before))) verify();
      if (isErased(now.run) && !isErased(before)) reopen();
      else if (isNews || tabError.textContent || versionError.textContent) render();
      await cards.update(now.run);
    }),
  );

  /** The reader has changed the run, and will want to see what comes of it. */
  async function changed() {
    at = null;
    await refresh();
    await render();
  }

  function action(selector, label, name, done, reach) {
    const onclick = () =>
      confirm(`${label} ${id}, ${reach}?`) && change(name, { id }, done, changed);
    return h(selector, { onclick }, label);
  }

  const firstTab = Object.hasOwn(TABS, query.tab) ? query.tab : "conversation";
  await Promise.all([go(parseInt(query.at) || Infinity, firstTab), cards.update(latest.run)]);
  verify();
  poll(signal, () => (!latest.lapsed && POLL_MS[latest.run.status]) || IDLE_POLL_MS, refresh);
  const isAtWork = latest.run.status === "running" && !latest.lapsed && !latest.run.pending.length;
  if (isAtWork && !at && tab === "conversation") requestAnimationFrame(() => showEnd(panel));
  return [
    crumbs(id, false),
    h(
      "header.heading",
      h("div.inline", h("h1", latest.run.agent), mark),
      h(
        "div.inline",
        badge,
        h("a.button", { href: link("compare", { id }) }, "Compare"),
        retry,
        cancel,
      ),
    ),
    cards.elements, // Above all that comes and goes, so that nothing moves them.
    pollError,
    problems,
    standing,
    numbers,
    partial,
    h(
      "div.toolbar",
      h("nav.tabs", { "aria-label": "Views of the run" }, tabs),
      toCards,
      time.element,
    ),
    versionError,
    tabError,
    body,
  ];
}
