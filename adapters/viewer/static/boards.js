// Todo boards: the list of them, and one as columns.

import { link } from "./api.js";
import { h } from "./dom.js";
import { countWaiting } from "./inbox.js";
import * as p from "./parts.js";
import { Deck, termsOf } from "./questions.js";
import { live, steady, watch } from "./updating.js";

const boardRow = (board) =>
  h(
    "tr.opens",
    h("td", h("a.title", { href: link("board", { id: board.id }), "data-item": "" }, board.id)),
    h(
      "td",
      Object.entries(board.counts).map(([name, cards]) => h("span.tally", p.status(name), cards)),
    ),
    h("td.muted", p.day(board.updated_at)),
  );

export async function boardsPage(query, signal) {
  return [
    p.heading("Boards", "The todo board of each thread."),
    await live(signal, "boards", query, ({ items, cursor }) => [
      items.length
        ? h("div.stacks", p.table(["Thread", "Cards", "Updated"], items.map(boardRow)))
        : p.empty("boards", "No boards yet", "A thread has one once a card is added to it."),
      p.pager("boards", query, cursor),
    ]),
  ];
}

function cardOf(card) {
  const summary = [
    h("strong", card.title),
    card.blocker && h("p.bad", card.blocker),
    h(
      "p.muted",
      h("span.mono", card.id),
      card.assigned_agent && h("span.chip", card.assigned_agent),
    ),
  ];
  return p.fold(".card.todo", summary, () =>
    p.facts({
      ...termsOf(card),
      Evidence: p.numbered(card.evidence),
      Updated: p.day(card.updated_at),
    }),
  );
}

function column(name, cards) {
  const own = cards.filter((card) => card.status === name);
  const header = h("h2", p.status(name), h("span.muted", own.length));
  return (own.length > 0 || name !== "rejected") && h("section.column", header, own.map(cardOf));
}

export async function boardPage(query, signal) {
  const deck = new Deck(() => Promise.all([refresh(), countWaiting()]));
  const board = steady(({ columns, cards }) =>
    h(
      "div.columns",
      columns.map((name) => column(name, cards)),
    ),
  );
  const { error, refresh } = await watch(signal, "board", query, ({ plans, columns, cards }) => {
    board.update({ columns, cards });
    return deck.show(plans);
  });
  return [
    p.heading(
      query.id,
      "Todo board",
      h("a.button", { href: link("runs", { thread: query.id }) }, "Its runs"),
    ),
    error,
    h("div.narrow", deck.element), // Above the columns, whose height changes.
    board.elements,
  ];
}
