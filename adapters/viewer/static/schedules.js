// Schedules: what each starts, when it did last, and when it will next.

import { link } from "./api.js";
import { h } from "./dom.js";
import * as p from "./parts.js";
import { live } from "./updating.js";

const HEADINGS = ["Schedule", "Status", "When", "Ticks"];

function scheduleRow(schedule) {
  const { task, agent, next_at, last_at, last_id, last_page } = schedule;
  const last = last_at && ["Last ", p.day(last_at)];
  const all = link(task ? "tasks" : "runs", { label: `schedule=${JSON.stringify(schedule.name)}` });
  return h(
    "tr",
    h(
      "td",
      { "data-item": "", tabindex: -1 },
      h("strong", schedule.name),
      h("div.muted", task ? `Starts the task ${task}` : `Starts the agent ${agent}`),
      schedule.error && h("div.bad", schedule.error),
    ),
    h("td", p.status(schedule.status)),
    h("td", h("div.mono", schedule.cron), h("div.muted", schedule.zone)),
    h(
      "td",
      next_at && h("div", "Next ", p.day(next_at)),
      schedule.is_overdue && h("div.warn", "Overdue. Does a worker serve it?"),
      last && h("div.muted", last_page ? p.idLink(last_page, last_id, last) : last),
      last && h("a", { href: all }, "All that it started"),
    ),
  );
}

export async function schedulesPage(query, signal) {
  return [
    p.heading("Schedules", "Runs and tasks that workers start at set times."),
    await live(signal, "schedules", query, ({ items, cursor }) => [
      items.length
        ? h("div.stacks", p.table(HEADINGS, items.map(scheduleRow)))
        : p.empty("schedules", "No schedules yet", "Make one with journal.schedules.set."),
      p.pager("schedules", query, cursor),
    ]),
  ];
}
