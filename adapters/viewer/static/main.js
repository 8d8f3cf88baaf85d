// The shell: sections, the address, the theme and the keys.

import { about, beginVisit, get, link } from "./api.js";
import { boardPage, boardsPage } from "./boards.js";
import { budgetsPage } from "./budgets.js";
import { comparePage } from "./compare.js";
import { fill, h, icon } from "./dom.js";
import { countWaiting, inboxPage } from "./inbox.js";
import { overviewPage } from "./overview.js";
import { day, empty, words } from "./parts.js";
import { leavePlace, takePlace } from "./places.js";
import { requestPage } from "./request.js";
import { runPage } from "./run.js";
import { runsPage } from "./runs.js";
import { schedulesPage } from "./schedules.js";
import { taskPage, tasksPage } from "./tasks.js";
import { threadPage } from "./thread.js";
import { moveOn, poll } from "./updating.js";

const SECTIONS = {
  o: "overview",
  r: "runs",
  i: "inbox",
  t: "tasks",
  s: "schedules",
  b: "boards",
  u: "budgets",
};
const PAGES = new Map([
  ["overview", overviewPage],
  ["runs", runsPage],
  ["run", runPage],
  ["request", requestPage],
  ["compare", comparePage],
  ["thread", threadPage],
  ["inbox", inboxPage],
  ["tasks", tasksPage],
  ["task", taskPage],
  ["schedules", schedulesPage],
  ["boards", boardsPage],
  ["board", boardPage],
  ["budgets", budgetsPage],
]);
// The section that each page belongs to, unless it is one itself.
const PARENTS = {
  run: "runs",
  request: "runs",
  compare: "runs",
  thread: "runs",
  task: "tasks",
  board: "boards",
};
const NEXT_THEME = { system: "light", light: "dark", dark: "system" };
const THEME_KEY = "eventstore-theme";
const COUNT_POLL_MS = 20_000;
const RETRY_MS = 3000;

const $ = (selector) => document.querySelector(selector);

async function introduce() {
  Object.assign(about, await get("about"));
  const may = about.may_change ? `Acting as ${about.actor}` : "Read-only";
  const bundle = about.exported_at && ["A bundle, as of ", day(about.exported_at), ". "];
  const tenant = about.tenant && h("strong", about.tenant);
  fill($("#about"), tenant, bundle, `${may}. Secrets are masked.`);
}

async function build(name, query, signal) {
  try {
    if (!("may_change" in about)) await introduce();
    return await PAGES.get(name)(query, signal);
  } catch (error) {
    const form = moveOn(error);
    const isInUse = () => form?.matches(":focus-within");
    if (error.isOutage) poll(signal, () => RETRY_MS, () => isInUse() || show());
    const problem = empty("warning", "This cannot be shown", error.message);
    return h("div.stack", { role: "alert" }, problem, form);
  }
}

async function show() {
  const [main, signal] = [$("main"), beginVisit()];
  const [, path, search] = location.hash.match(/^#\/(\w+)\??(.*)/) ?? [];
  const name = PAGES.has(path) ? path : "overview";
  const query = Object.fromEntries(new URLSearchParams(search));
  const field = document.activeElement.closest("form") && document.activeElement.name;
  for (const one of $("#nav").children) {
    one.ariaCurrent = one.hash === link(PARENTS[name] ?? name) ? "page" : null;
  }
  leavePlace();
  main.inert = true; // The old page stays in view meanwhile, and must not be acted on.
  const page = await build(name, query, signal);
  if (signal.aborted) return;
  fill(main, page).inert = false;
  document.title = `${query.id ?? words(name)} · eventstore`;
  const focused = (field && $(`main [name="${field}"]`)) || main;
  focused.focus({ preventScroll: true });
  focused.select?.();
  takePlace();
}

function moveFocus(by) {
  const items = [...document.querySelectorAll("main [data-item]")].filter(
    (one) => one.offsetParent,
  );
  const focused = document.activeElement;
  const isPassed = (one) =>
    one === focused || one.compareDocumentPosition(focused) & Node.DOCUMENT_POSITION_FOLLOWING;
  items[Math.max(0, items.findLastIndex(isPassed) + by)]?.focus();
}

let lastKey;

function onKey(event) {
  if ($("#keys").open) return;
  if (event.key === "Escape") $("main").focus({ preventScroll: true });
  const typing = event.target.matches("input:not([type=range]), select, textarea");
  if (typing || event.metaKey || (event.ctrlKey && !event.altKey)) return;
  const [before, key] = [lastKey, event.key];
  lastKey = key;
  const control = $(`main:not([inert]) [data-key="${CSS.escape(key)}"]:not([hidden])`);
  if (before === "g" && SECTIONS[key]) location.hash = link(SECTIONS[key]);
  else if (key === "j" || key === "k") moveFocus(key === "j" ? 1 : -1);
  else if (key === "?") $("#keys").showModal();
  else if (control?.matches("input")) control.select();
  else if (control) control.click();
  else return;
  event.preventDefault();
}

/** A browser that blocks storage throws, and the choice then lasts only until a reload. */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  withStorage((storage) => storage.setItem(THEME_KEY, theme));
  $("#theme").textContent = `Theme: ${theme}`;
}

setTheme(withStorage((storage) => storage.getItem(THEME_KEY)) ?? "system");
$("#theme").onclick = () => setTheme(NEXT_THEME[document.documentElement.dataset.theme]);
$("#help").onclick = () => $("#keys").showModal();
$("#keys").onclick = () => $("#keys").close();
addEventListener("keydown", onKey);
fill(
  $("#nav"),
  Object.values(SECTIONS).map((name) =>
    h(
      "a",
      { href: link(name) },
      icon(name),
      words(name),
      name === "inbox" && h("b", { id: "waiting" }),
    ),
  ),
);
addEventListener("hashchange", show);
await show();
await countWaiting();
poll(null, () => COUNT_POLL_MS, countWaiting);
