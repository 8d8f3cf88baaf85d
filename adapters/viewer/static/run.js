// One run: which version and which tab of it are shown, and keeping them up to date.

import { about, get, link } from "./api.js";
import { conversation } from "./conversation.js";
import { fill, h, refill } from "./dom.js";
import { events, state } from "./events.js";
import { graph } from "./graph.js";
import { change, pendingCard } from "./inbox.js";
import * as p from "./parts.js";
import { details, figures, timeControl, verdict } from "./run-parts.js";
import { attempt, oneAtATime, poll, sleep } from "./updating.js";
import { waterfall } from "./waterfall.js";

// Each takes a panel and `go`, and gives a function that draws in the panel. That takes the run at
// any version, whether it is the latest, and the number of the latest.
const TABS = { conversation, waterfall, graph, state, events };

// How often a run is looked at, in milliseconds. One that has ended can still be erased.
const POLL_MS = { running: 150, queued: 1000, paused: 1000 };
const ENDED_POLL_MS = 5000;

const isActive = (run) => ["queued", "running", "paused"].includes(run.status);

export async function runPage(query, signal) {
  const { id } = query;
  let latest = await get("run", { id }, signal);
  let shown = latest; // It is an earlier version while the slider is in the past.
  let at = null; // The version that is asked for. Null follows the run as it goes.
  let tab, drawTab, pendingShown;
  let address = location.hash;

  const { badge, problems, verify } = verdict(id, signal);
  const time = timeControl(go);
  const mark = h("span");
  const numbers = h("dl.figures.card");
  const waiting = h("div.stack");
  const aside = h("aside.details");
  const body = h("div.body");
  const [pollError, versionError, tabError] = [h("div"), h("div"), h("div")];
  const cancel = h("button.danger", { onclick: askToCancel }, "Cancel run");
  const tabs = Object.keys(TABS).map((name, index) => {
    const onclick = () => go(at ?? Infinity, name);
    return h("button", { name, "data-key": index + 1, onclick }, p.words(name));
  });

  function go(version, name = tab) {
    at = version < latest.run.version ? Math.max(1, version) : null;
    if (name !== tab) open(name);
    time.set(at ?? latest.run.version, latest.run.version);
    return render();
  }

  /** Each opening draws by itself, so a slow tab does not hold up the next one. */
  function open(name) {
    const panel = h("section.panel");
    const draw = TABS[name](panel, go);
    const error = h("div");
    tab = name;
    drawTab = oneAtATime(async () => {
      if (signal.aborted || !body.contains(panel)) return;
      const began = performance.now();
      await attempt(error, () => draw(shown.run, shown === latest, latest.run.version));
      // Some tabs read the whole run, so one that streams must leave the server some rest.
      if (panel.isConnected && !at && latest.run.status === "running") {
        await sleep(2 * (performance.now() - began));
      }
    });
    for (const one of tabs) one.ariaCurrent = one.name === name ? "true" : null;
    if (body.contains(document.activeElement)) tabs.find((one) => one.name === name).focus();
    fill(tabError, error);
    fill(body, h("div.stack", panel, waiting), name === "conversation" && aside);
  }

  const drawHeader = oneAtATime(() =>
    attempt(versionError, async () => {
      keepAddress();
      shown = at ? await get("run", { id, at }, signal) : latest;
      const [{ run }, isLatest] = [shown, shown === latest];
      fill(mark, p.status(run.status), !isLatest && h("span.chip", "in the past"));
      fill(numbers, figures(run));
      refill(aside, details(shown));
      cancel.hidden = !(about.may_change && isActive(latest.run));
      const pending = JSON.stringify([run.pending, isLatest]);
      if (pending !== pendingShown) {
        const cards = run.pending.map((one) => pendingCard(run, one, isLatest && changed));
        refill(waiting, cards);
      }
      pendingShown = pending;
    }),
  );

  async function render() {
    await drawHeader();
    body.hidden = versionError.hasChildNodes(); // It would show another version than the slider.
    await drawTab();
  }

  function keepAddress() {
    const wanted = link("run", { id, tab: tab !== "conversation" && tab, at });
    // If the address is no longer ours, the reader is on the way to another page.
    if (wanted !== address && location.hash === address) {
      history.replaceState(null, "", wanted);
      address = location.hash;
    }
  }

  const refresh = oneAtATime(() =>
    attempt(pollError, async () => {
      const now = await get("run", { id }, signal);
      const isNews = JSON.stringify(now) !== JSON.stringify(latest);
      if (now.run.status !== latest.run.status) verify();
      if (isNews) latest = now;
      if (isNews || tabError.textContent || versionError.textContent) {
        time.set(at ?? latest.run.version, latest.run.version);
        render();
      }
    }),
  );

  async function changed() {
    pendingShown = null;
    await refresh();
    await drawHeader();
  }

  function askToCancel() {
    if (confirm("Cancel this run and all below it?"))
      change("cancel", { id }, "Cancelled", changed);
  }

  const firstTab = Object.hasOwn(TABS, query.tab) ? query.tab : "conversation";
  await go(parseInt(query.at) || Infinity, firstTab);
  verify();
  poll(signal, () => POLL_MS[latest.run.status] ?? ENDED_POLL_MS, refresh);
  return [
    h("p.crumbs", h("a", { href: link("runs") }, "Runs"), " / ", h("span.mono", id)),
    h(
      "header.heading",
      h("div.inline", h("h1", latest.run.agent), mark),
      h("div.inline", badge, cancel),
    ),
    pollError,
    problems,
    numbers,
    h("div.toolbar", h("nav.tabs", { "aria-label": "Views of the run" }, tabs), time.element),
    versionError,
    tabError,
    body,
  ];
}
