// The list of tasks.

import { h } from "./dom.js";
import { filters, nothing } from "./filters.js";
import * as p from "./parts.js";
import { live } from "./updating.js";

const TASK_STATUSES =
  "pending running awaiting cancel_requested completed failed cancelled timed_out abandoned";

const taskHeadings = () =>
  h(
    "div.headings",
    ["Task", "Status", "Worker or cause", "Spawned"].map((name) => h("span", name)),
    h("span.number", "Took"),
  );

const taskRow = (task) =>
  p.fold(
    ".row.task",
    [
      h("span", h("strong", task.kind), h("div.mono.muted", task.id)),
      h("span", p.status(task.status)),
      h("span.muted.clipped", task.error?.message ?? task.awaits ?? task.worker),
      h("span.muted", p.day(task.created_at)),
      h("span.number", p.took(task.started_at, task.ended_at)),
    ],
    () =>
      p.facts({
        Parent: task.parent_id,
        "Root run": task.root_id && task.root_id !== task.id && p.runLink(task.root_id),
        Thread: task.thread_id,
        Labels: p.labels(task.labels),
        Worker: task.worker,
        Failures: `${task.failures} of ${task.attempts} attempts`,
        Due: task.due_at && p.day(task.due_at),
        Input: task.input !== null && p.code(task.input),
        Result: task.result !== null && p.code(task.result),
        Error: task.error && p.code(task.error.message),
      }),
  );

export async function tasksPage(query, signal) {
  return [
    p.heading("Tasks", "Durable work for workers, newest first."),
    filters("tasks", query, TASK_STATUSES, { kind: ["Kind", "Any"] }),
    await live(signal, "tasks", query, ({ items, cursor }) => [
      items.length ? h("div.card", taskHeadings(), items.map(taskRow)) : nothing("tasks", query),
      p.pager("tasks", query, cursor),
    ]),
  ];
}
