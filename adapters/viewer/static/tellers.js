// How each event of a run is told.

import { prose } from "./content.js";
import { fill, nodes } from "./dom.js";
import * as p from "./parts.js";

// Their news is told by another event, or is only bookkeeping.
const SILENT =
  /^(run\.(taken|released|paused|woken|awaited|steering_landed|values_kept)|model\.(metadata|messages)|tool\.call_complete|graph\.(node_started|stepped|snapshot))$/;

// Of an event whose content is gone, the type, the actor and the time are left.
const OUTLINE = {
  "run.started": "It was given its input",
  "run.steered": "It was steered",
  "run.input_requested": "It began to wait",
  "run.answered": "It got an answer",
  "run.signal_sent": "It was sent a signal",
  "run.completed": "It completed",
  "run.failed": "It failed",
  "run.retried": "It was retried",
  "run.cancelled": "It was cancelled",
  "model.replied": "The model replied",
  "model.failed": "A model call failed",
  "tool.returned": "A tool gave its result",
  "tool.failed": "A tool failed",
  "graph.node_finished": "A node finished",
  "graph.node_failed": "A node failed",
};

const WAITS = {
  approval: "approval",
  review: "a review",
  uncertain: "a decision on a call that may have run",
  mismatch: "a decision, as the code has changed",
  interrupt: "an answer",
  steering: "someone to resume it",
  crashed: "a decision, as its owners keep dying",
  budget: "room in a budget",
  task: "a task",
  thread: "the run before it in its thread",
  timer: "a timer",
  signal: "the signal",
};

/** What a pending item waits for, and until when. */
export function waitsFor({ kind, tool, signal, expires_at }) {
  const what = ["Waits for ", WAITS[kind] ?? kind, signal && ` “${signal}”`, tool && ` (${tool})`];
  return [kind === "timer" ? "Sleeps" : what, expires_at && [" until ", p.day(expires_at)]];
}

export function tell(story, record) {
  const { type, event } = record;
  if (!event) return OUTLINE[type] && story.note(record, OUTLINE[type]);
  if (TELLERS[type]) TELLERS[type](story, event, record);
  else if (!SILENT.test(type)) story.note(record, type, { detail: event });
}

const append = (element, text) => element.append(...nodes([text]));
const typedIn = (story, event, record) => story.type(story.turn(event.model_call_id, record));
const routine = (note) => note.classList.add("routine");

function answered(story, { pending_id, answer, by, expired }, record) {
  const callId = story.settle(pending_id).call_id;
  const [title, tone, detail] = {
    approve: [
      answer.arguments ? "Approved with edited arguments" : "Approved",
      "good",
      answer.note,
    ],
    deny: [expired ? "Denied, as nobody answered in time" : "Denied", "bad", answer.why],
    result: ["Answered", "good", () => p.code(answer.value)],
  }[answer.type];
  story.note(record, title, { detail, tone, open: true, by, callId });
  if (answer.arguments) story.edited(callId, answer.arguments);
}

function intervened(story, event, record) {
  const title = `${event.by} decided: ${event.outcome}, ${event.stage} ${event.call_id}`;
  story.note(record, title, { detail: event, tone: "warn", callId: event.call_id });
  if (event.reply) story.message(record, "run", event.by, replacement(event.reply, record));
}

function replacement({ parts }, record) {
  const texts = parts.filter((part) => part.type === "text").map((part) => part.text);
  return prose(texts.join(""), record.markdown);
}

function stopped(story, record, title, detail, tone) {
  story.stopped();
  return story.note(record, title, { detail, tone });
}

const TELLERS = {
  "run.started": (story, { input, files }, record) =>
    story.message(
      record,
      "user",
      record.actor ?? "Input",
      prose(input),
      story.files(files, record),
    ),
  "run.taken": (story, { lapsed, owner }, record) => {
    story.type(null);
    if (lapsed) story.note(record, "Taken over from an owner that had stopped", { by: owner });
  },
  "run.setup_changed": (story, detail, record) =>
    routine(
      story.note(record, `Instructions and tools for ${detail.setup.model.name}`, {
        detail,
        by: null,
      }),
    ),
  "run.steered": (story, event, record) => {
    if (event.accepted && ["inject", "redirect"].includes(event.command)) {
      return story.message(record, "user", event.by ?? "Steering", prose(event.text));
    }
    const title = `${event.accepted ? "Steered" : "Steering rejected"}: ${event.command}`;
    story.note(record, title, { detail: event });
  },
  "run.input_requested": (story, { pending }, record) => {
    story.type(null);
    story.asked(pending);
    story.note(record, waitsFor(pending), { detail: pending, by: null, callId: pending.call_id });
  },
  "run.answered": answered,
  "run.signal_sent": (story, { name, value }, record) =>
    story.note(record, `Signal “${name}” sent`, {
      detail: value !== null && (() => p.code(value)),
    }),
  "run.wait_ended": (story, event, record) => {
    const { signal, call_id } = story.settle(event.pending_id);
    const what = signal ? `Signal “${signal}”` : "Signal";
    const missed = signal ? `${what} did not come in time` : "The time came";
    story.note(record, event.signal ? `${what} received` : missed, { callId: call_id });
  },
  "run.child_ended": (story, event) => story.child(event),
  "run.completed": (story, { patch, output }, record) => {
    if (patch) story.message(record, "run", "Change of state", p.code(patch));
    else story.output(record, output);
    routine(stopped(story, record, "Completed", null, "good"));
  },
  "run.failed": (story, { error }, record) =>
    stopped(story, record, "Failed", error.message, "bad"),
  "run.retried": (story, _, record) => story.note(record, "Retried", { tone: "warn" }),
  "run.cancelled": (story, { reason }, record) =>
    stopped(story, record, "Cancelled", reason, "warn"),
  "stream.erased": (story, _, record) =>
    stopped(story, record, "Its content was erased", null, "warn"),
  "stream.compacted": (story, { has_snapshot, output }, record) => {
    if (!has_snapshot) return;
    story.note(record, "Compacted, which left only its outcome", { tone: "warn" });
    if (output !== null) story.output(record, output);
  },
  "model.requested": typedIn,
  "model.reasoning": (story, event, record) =>
    append(typedIn(story, event, record).thought, event.text),
  "model.text": (story, event, record) => append(typedIn(story, event, record).said, event.text),
  "model.text_voided": (story, event, record) =>
    fill(story.turn(event.model_call_id, record).said, event.text),
  "model.replied": (story, event, record) => story.replied(event, record, event.reply),
  "model.failed": (story, event, record) => {
    const { header } = story.replied(event, record, event.partial);
    header.firstChild.after(p.status("failed"));
    header.parentNode.classList.add("void");
    story.note(record, "The model call failed, so what it said is void", {
      detail: event.error.message,
      tone: "bad",
    });
  },
  "graph.shape_changed": (story, { shape }, record) =>
    routine(story.note(record, "Nodes and edges", { detail: shape })),
  "graph.node_finished": (story, { node, update, value }, record) =>
    story.message(record, "node", node, (update ?? value) !== null && p.code(update ?? value)),
  "graph.node_failed": (story, { node, error }, record) =>
    story.note(record, `${node} failed`, { detail: error.message, tone: "bad" }),
  "graph.node_intervened": intervened,
  "model.intervened": intervened,
  "tool.intervened": intervened,
  "tool.call_started": (story, event, record) => story.call(event.tool_call_id, record, event.name),
  "tool.arguments": (story, event, record) =>
    append(story.call(event.tool_call_id, record).brief, event.text),
  "tool.progress": (story, event, record) =>
    append(story.call(event.tool_call_id, record).output, event.text),
  "tool.started": (story, event, record) => {
    const call = story.call(event.tool_call_id, record, event.name);
    call.began = record.time;
    fill(call.name, event.name);
    fill(call.mark, p.status("running"));
  },
  "tool.returned": (story, event, record) => story.ended(event, record, "done", event.result),
  "tool.failed": (story, event, record) => {
    const { kind, message } = event.error;
    story.ended(event, record, kind === "denied" ? kind : "failed", message);
  },
};
