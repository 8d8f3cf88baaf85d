// All that waits for a person, and how much of it there is.

import { about, get, post } from "./api.js";
import { fill, h } from "./dom.js";
import { GROUPS, searchForm } from "./filters.js";
import * as p from "./parts.js";
import { Deck } from "./questions.js";
import { attempt, oneAtATime, toast, watch } from "./updating.js";

const FIELDS = { agent: ["Agent", "Any"], tool: ["Tool", "Any"], ...GROUPS };

function showCount({ items, partial }) {
  const total = items.length ? items.length + (partial ? "+" : "") : "";
  document.getElementById("waiting").textContent = total;
}

/** The number beside "Inbox". A failure is left to the page, which will meet it too. */
export const countWaiting = () => get("inbox", {}, null).then(showCount, () => {});

/** Makes a change, says how it went, and shows what is then true, whichever way that was. */
export async function change(name, body, done, refresh) {
  await post(name, body).then(
    () => toast(`${done} run ${body.id}, as ${about.actor}.`),
    (error) => toast(error.message),
  );
  await Promise.all([refresh(), countWaiting()]);
}

/** The cards of one run, and a function to give the run to whenever it has been read. */
export function cardsOf(id, signal, changed) {
  const deck = new Deck(() => Promise.all([read(), changed(), countWaiting()]));
  const error = h("div");
  const read = oneAtATime(() =>
    attempt(error, async () => deck.show(await get("questions", { id }, signal))),
  );
  let seen = "[]";

  async function update({ pending }) {
    const hasExpired = (one) => one.expires_at && new Date(one.expires_at) < Date.now();
    const now = JSON.stringify(pending.map((one) => [one.id, one.asked_at, hasExpired(one)]));
    const isNews = now !== seen;
    seen = now;
    if (isNews || error.hasChildNodes()) await read();
  }

  return { elements: [error, deck.element], update };
}

export async function inboxPage(query, signal) {
  const more = h("p.muted", "More is waiting. Search for it, or decide these first.");
  const isSearch = Object.keys(FIELDS).some((name) => query[name]);
  const nothing = isSearch
    ? p.empty("inbox", "Nothing that waits matches", "Clear a filter.")
    : p.empty("inbox", "Nothing is waiting", "What needs a decision shows up here.");
  const list = h("div.inbox.narrow", { hidden: true });
  const deck = new Deck(() => Promise.all([refresh(), isSearch && countWaiting()]));
  const { error, refresh } = await watch(signal, "inbox", query, async (inbox) => {
    await deck.show(inbox.items);
    [list.hidden, more.hidden] = [false, !inbox.partial];
    if (!isSearch) showCount(inbox);
  });
  return [
    p.heading("Inbox", "Approvals, reviews, questions, plans, and runs that are out of budget."),
    searchForm("inbox", query, FIELDS),
    error,
    fill(list, deck.element, nothing, more),
  ];
}
