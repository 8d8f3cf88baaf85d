// Tasks: the list of them, and one in full.

import { link } from "./api.js";
import { h } from "./dom.js";
import { filters, nothing } from "./filters.js";
import * as p from "./parts.js";
import { live } from "./updating.js";

const TASK_STATUSES =
  "pending running awaiting cancel_requested completed failed cancelled timed_out abandoned";

const HEADINGS = ["Task", "Status", "Spawned", ">Took"];
const CONTROLS = { cancel: "Cancelled", kill: "Killed", resume: "Resumed" };

const taskRow = (task) =>
  h(
    "tr.opens",
    h(
      "td",
      h("a.title", { href: link("task", { id: task.id }), "data-item": "" }, task.kind),
      h("div.mono.muted.clipped", task.id),
    ),
    h(
      "td",
      p.status(task.status),
      h("div.muted.brief", task.error?.message ?? task.awaits ?? task.worker),
    ),
    h("td.muted", p.day(task.created_at)),
    h("td.number", p.took(task.started_at, task.ended_at)),
  );

export async function tasksPage(query, signal) {
  return [
    p.heading("Tasks", "Durable work for workers, newest first."),
    filters("tasks", query, TASK_STATUSES, { kind: ["Kind", "Any"] }),
    await live(signal, "tasks", query, ({ items, cursor }) => [
      items.length
        ? h("div.stacks", p.table(HEADINGS, items.map(taskRow)))
        : nothing("tasks", query),
      p.pager("tasks", query, cursor),
    ]),
  ];
}

const control = ({ action, by, at, reason }) =>
  h("p", CONTROLS[action], by && ` by ${by}`, " · ", p.day(at), reason && h("div.muted", reason));

function taskFacts({ task, pages, controls }) {
  const relative = (id) => (Object.hasOwn(pages, id) ? p.idLink(pages[id], id) : id);
  const time = (value) => value && p.day(value);
  const value = (given) => given !== null && p.code(given);
  const isHeld = ["running", "cancel_requested"].includes(task.status);
  const thread = task.thread_id;
  return p.facts({
    Error: task.error && [h("strong.bad", task.error.kind), p.code(task.error.message)],
    Awaits: task.awaits,
    Decisions: controls.map(control),
    Deadline: time(task.deadline),
    [isHeld ? "Lease ends" : "Due"]: time(task.due_at),
    Spawned: time(task.created_at),
    Started: time(task.started_at),
    Ended: time(task.ended_at),
    Worker: task.worker,
    Failures: `${task.failures} of ${task.attempts} attempts`,
    Priority: task.priority,
    Parent: relative(task.parent_id),
    Root: ![task.id, task.parent_id].includes(task.root_id) && relative(task.root_id),
    Thread: thread && h("a.mono", { href: link("tasks", { thread }) }, thread),
    Labels: p.labels(task.labels),
    Input: value(task.input),
    Result: value(task.result),
  });
}

export async function taskPage(query, signal) {
  return [
    h("p.crumbs", h("a", { href: link("tasks") }, "Tasks"), " / ", h("span.mono", query.id)),
    await live(signal, "task", query, (found) => [
      h("header.heading", h("div.inline", h("h1", found.task.kind), p.status(found.task.status))),
      h("div.card.padded.narrow", taskFacts(found)),
    ]),
  ];
}
