// Budgets: a meter for each limit, spending over time, and the runs that spent it.

import { get, link } from "./api.js";
import { fill, h, svg } from "./dom.js";
import { searchForm } from "./filters.js";
import * as p from "./parts.js";
import { attempt, live, sleep } from "./updating.js";

const [WIDTH, HEIGHT, TOP, BOTTOM] = [520, 190, 24, 24];
const PERIODS = { day: "Daily", month: "Monthly" };
const RETRY_MS = 3000;

const amount = (name, value) => (name === "usd" ? p.dollars(value) : p.count(Math.round(value)));

function chart(points, name) {
  const series = points.map(({ time, meters }) => ({
    time,
    spent: 0,
    limit: null,
    ...meters[name],
  }));
  const [first, last] = [series[0].time, series.at(-1).time];
  const most = Math.max(...series.map((one) => Math.max(one.spent, one.limit))) || 1;
  const x = (time) => ((time - first) / (last - first || 1)) * WIDTH;
  const y = (value) => HEIGHT - BOTTOM - (value / most) * (HEIGHT - BOTTOM - TOP);
  const steps = (field) =>
    series
      .filter((one) => one[field] !== null)
      .map((one, index) => `${index ? `H${x(one.time)}V` : `M${x(one.time)} `}${y(one[field])}`)
      .join("");
  const spent = `${steps("spent")}H${WIDTH}`;
  const date = (time) => p.day(time).textContent;
  return svg(
    "svg.chart",
    {
      viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
      role: "img",
      "aria-label": `Spending of ${name} over time`,
    },
    [0, most / 2, most].map((value) => svg("path.grid", { d: `M0 ${y(value)}H${WIDTH}` })),
    svg("text", { y: y(most) - 6 }, amount(name, most)),
    svg("path.area", { d: `${spent}V${y(0)}H0Z` }),
    svg("path.spent", { d: spent }),
    steps("limit") && svg("path.limit", { d: `${steps("limit")}H${WIDTH}` }),
    series.map((one) =>
      svg(
        "circle",
        { cx: x(one.time), cy: y(one.spent), r: 4 },
        svg("title", `${amount(name, one.spent)} by ${date(one.time)}`),
      ),
    ),
    svg("text", { y: HEIGHT - 4 }, date(first)),
    svg("text", { x: WIDTH, y: HEIGHT - 4, "text-anchor": "end" }, date(last)),
  );
}

function meter(name, { spent, held, limit, left }, onclick) {
  const share = (value) => `${Math.min(100, (100 * value) / limit) || 0}%`;
  const level = spent / limit >= 1 ? "bad" : spent / limit >= 0.8 && "warn";
  return h(
    "button.meter",
    { name, onclick, "data-item": "", title: "Chart this" },
    h(
      "span.muted",
      h("strong", amount(name, spent)),
      limit === null ? " spent, with no limit" : ` of ${amount(name, limit)}`,
      name !== "usd" && ` ${name.replaceAll("_", " ")}`,
      held > 0 && `, and ${amount(name, held)} held`,
    ),
    limit !== null && [
      h("span", `${name === "usd" ? p.dollars(left, "floor") : amount(name, left)} left`),
      h("span.gauge", { "--spent": share(spent), "--held": share(held), "data-level": level }),
    ],
  );
}

function spenders(budget, name, { most, others }) {
  const row = ([id, share]) =>
    h("li", id ? p.runLink(id) : "Charged with no run", h("span.number", amount(name, share)));
  const all = link("runs", { budget: budget.id });
  return (
    most.length > 0 && [
      h("h3", budget.period ? "Spent in this period by" : "Spent by"),
      h("ul.shares", most.map(row)),
      others > 0 && h("a", { href: all }, `And ${p.count(others)} more`),
    ]
  );
}

/** `figure` has the chart and the runs. It outlasts the card, and so stays until the next comes. */
function budgetCard(budget, figure) {
  const error = h("div");
  const meters = Object.entries(budget.meters).map(([name, one]) =>
    meter(name, one, () => choose(name)),
  );
  let found;

  function choose(name) {
    figure.dataset.meter = name;
    for (const one of meters) one.ariaPressed = one.name === name;
    if (!found || !card.contains(figure)) return;
    fill(figure, chart(found.points, name), spenders(budget, name, found.spenders[name]));
  }

  async function load() {
    await attempt(error, async () => {
      found = await get("spending", { id: budget.id });
      choose(figure.dataset.meter);
    });
    if (!found) sleep(RETRY_MS).then(() => card.isConnected && load());
  }

  const card = h(
    "article.card.budget",
    h(
      "header",
      h("h2", budget.run_id ? p.runLink(budget.run_id) : budget.id),
      h(
        "span.muted",
        budget.period ? [`${PERIODS[budget.period]}, renews `, p.day(budget.renews_at)] : "In all",
      ),
    ),
    meters,
    error,
    figure,
  );
  choose(figure.dataset.meter in budget.meters ? figure.dataset.meter : meters[0].name);
  load();
  return card;
}

export async function budgetsPage(query, signal) {
  const figures = new Map();
  const card = (budget) => {
    if (!figures.has(budget.id)) figures.set(budget.id, h("figure"));
    return budgetCard(budget, figures.get(budget.id));
  };
  const tab = (of, label) =>
    h("a", { href: link("budgets", { of }), "aria-current": !query.id && query.of === of }, label);
  return [
    p.heading("Budgets", "What has been spent against each limit. The dashed line is the limit."),
    searchForm("budgets", query, { id: ["Name", "Any"] }),
    h(
      "nav.tabs",
      { "aria-label": "Kinds of budget" },
      tab(undefined, "Named"),
      tab("runs", "Of runs"),
    ),
    await live(signal, "budgets", query, ({ items, cursor }) => [
      items.length
        ? h("div.budgets", items.map(card))
        : p.empty(
            "budgets",
            "No budgets yet",
            "Open one with journal.budgets.open, or give an agent one.",
          ),
      p.pager("budgets", query, cursor),
    ]),
  ];
}
