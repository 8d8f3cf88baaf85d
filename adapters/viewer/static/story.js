// A run's story on the page. New events are added to it, so what is open stays open.

import { link } from "./api.js";
import { attachments, prose } from "./content.js";
import { fill, h, icon } from "./dom.js";
import * as p from "./parts.js";
import { tell } from "./tellers.js";

export class Story {
  element = h("div.story");
  #turns = new Map();
  #calls = new Map();
  #questions = new Map();
  #typing;
  #lastText;

  constructor(runId) {
    this.runId = runId;
  }

  add(record) {
    tell(this, record);
  }

  message(record, kind, name, ...contents) {
    const header = h("header", h("strong", name), h("span.muted.end", p.clock(record.time)));
    this.element.append(
      h(`article.message.${kind}`, h("span.avatar", icon(kind)), h("div", header, contents)),
    );
    return header;
  }

  /** A note about a tool call stands just above that call, whose outcome came after it. */
  note(record, title, { detail, tone = "muted", open = tone === "bad", by, callId } = {}) {
    const who = by === undefined ? record.actor : by;
    const line = [
      h(`span.${tone}`, title, who && ` · ${who}`),
      h("span.muted.end", p.clock(record.time)),
    ];
    const contents = () => (typeof detail === "function" ? detail() : p.code(detail));
    const note = detail ? p.fold(".note", line, contents, open) : h("div.note", line);
    if (this.#calls.has(callId)) this.#calls.get(callId).element.before(note);
    else this.element.append(note);
    return note;
  }

  files(files, record) {
    return attachments(files, { id: this.runId, at: record.version });
  }

  turn(id, record) {
    if (!this.#turns.has(id)) {
      const turn = { thought: h("p.thought"), said: h("p.said"), calls: h("div.calls") };
      turn.header = this.message(record, "model", "Model", turn.thought, turn.said, turn.calls);
      const href = link("request", { id: this.runId, call: id });
      turn.header.lastChild.before(h("a.sent", { href }, "What was sent"));
      this.#turns.set(id, turn);
    }
    return this.#turns.get(id);
  }

  /** Puts the cursor in a turn, or with no turn takes it away. */
  type(turn) {
    this.#typing?.classList.remove("arriving");
    this.#typing = turn?.said;
    this.#typing?.classList.add("arriving");
    return turn;
  }

  call(id, record, name = "tool") {
    if (!this.#calls.has(id)) {
      const call = {
        name: h("strong.mono.clipped", name),
        brief: h("span.mono.muted.clipped.brief"),
        mark: h("span.end"),
      };
      Object.assign(call, { input: h("div"), output: h("div") });
      call.element = p.fold(".call", [icon("tool"), call.name, call.brief, call.mark], () => [
        call.input,
        call.output,
      ]);
      this.turn(id.split("-")[0], record).calls.append(call.element);
      this.#calls.set(id, call);
    }
    return this.#calls.get(id);
  }

  /** Puts a reply in a turn, in place of whatever was there. */
  say(turn, reply, record) {
    const joined = (type) =>
      reply.parts
        .filter((part) => part.type === type)
        .map((part) => part.text)
        .join("");
    this.#lastText = joined("text");
    const thought = p.text("p.thought", joined("reasoning"));
    const said = prose(this.#lastText, record.markdown);
    turn.thought.replaceWith(thought);
    turn.said.replaceWith(said);
    Object.assign(turn, { thought, said });
    for (const part of reply.parts.filter((one) => one.type === "tool_call" && one.id)) {
      const call = this.call(part.id, record, part.name);
      fill(call.brief, part.arguments.slice(0, 200));
      fill(call.input, h("h3", "Arguments"), p.code(part.arguments));
    }
  }

  replied(event, record, reply) {
    const turn = this.turn(event.model_call_id, record);
    const { input_tokens, output_tokens } = event.usage;
    const spent = `${p.count(input_tokens)} in · ${p.count(output_tokens)} out`;
    const cost = event.cost && ` · ${p.dollars(event.cost.usd)}`;
    this.say(turn, reply, record);
    turn.header.firstChild.after(h("span.muted", spent, cost, event.estimated && " (estimated)"));
    return turn;
  }

  ended(event, record, status, text) {
    const call = this.call(event.tool_call_id, record);
    const took = call.began && h("span.muted", p.duration(record.time - call.began));
    fill(call.mark, took, p.status(status));
    call.output.append(h("h3", status === "done" ? "Result" : "Error"), p.code(text));
    if (event.files?.length) call.element.after(this.files(event.files, record));
    if (status === "failed") call.element.open = true;
  }

  asked(pending) {
    this.#questions.set(pending.id, pending);
    const call = this.#calls.get(pending.call_id);
    if (call) fill(call.mark, p.status("paused", "Waits"));
  }

  /** The question of this id, which no longer waits. It is empty if it is in an earlier stretch. */
  settle(id) {
    const pending = this.#questions.get(id) ?? { call_id: id.split(":")[0] };
    const call = this.#calls.get(pending.call_id);
    if (call) fill(call.mark, p.status("queued"));
    return pending;
  }

  edited(callId, edit) {
    const call = this.#calls.get(callId);
    if (!call) return;
    fill(call.brief, h("span.warn", "edited "), JSON.stringify(edit).slice(0, 200));
    call.input.firstChild?.append(", as the model wrote them");
    call.input.append(h("h3", "Arguments, as edited and approved"), p.code(edit));
  }

  child({ run_id, call_id }) {
    this.#calls.get(call_id)?.output.append(h("h3", "Sub-agent"), p.runLink(run_id));
  }

  /** The run has ended, so what was under way will not be heard of again. */
  stopped() {
    this.type(null);
    for (const { mark } of this.#calls.values()) {
      if (!mark.querySelector("[data-status=done], [data-status=failed], [data-status=denied]")) {
        fill(mark, p.status("unfinished"));
      }
    }
  }

  output(record, value) {
    if (value !== this.#lastText)
      this.message(record, "run", "Output", prose(value, record.markdown));
  }
}
