// The cards on which a person decides: the questions of runs, and the plans on boards.
//
// A decision takes two steps: a choice, and then a button that names what it is about. A card is
// built once and keeps its place and its height, even when it has been decided.

import { about, get, post } from "./api.js";
import { escaped, fill, h } from "./dom.js";
import * as p from "./parts.js";
import { notice, toast } from "./updating.js";

// A decided card is not read again, so it keeps no content for long: that may yet be erased.
const NOTE_MS = 60_000;

const NOTE = "Note (optional)";
const REASON = "Reason (optional)";

// `label` is on the button that chooses, `act` on the one that confirms, and `done` is said after.
// A `field` with an `example` holds the answer itself, and not a remark on it.
const CHOICES = {
  approve: { label: "Approve", act: "Approve", done: "Approved", field: NOTE },
  deny: { label: "Deny", act: "Deny", done: "Denied", field: REASON, tone: ".danger" },
  edit: {
    label: "Edit arguments",
    act: "Approve the edited",
    done: "Edited and approved",
    field: "All the arguments, as JSON",
    example: "{}",
  },
  result: {
    label: "Give a result",
    act: "Give this result to",
    done: "Gave a result to",
    field: "The text that stands in for the result",
    example: "",
  },
  update: {
    label: "Give a result",
    act: "Give this result to",
    done: "Gave a result to",
    field: "What the node returns instead, as JSON",
    example: '{"title": "1984"}',
  },
  text: {
    label: "Answer with text",
    act: "Give this text to",
    done: "Answered",
    field: "Text, which is passed on as it is",
    example: "",
  },
  json: {
    label: "Answer with JSON",
    act: "Give this value to",
    done: "Answered",
    field: "A number, a list or any other JSON",
    example: '{"year": 1984}',
  },
  yes: { label: "Yes", act: "Answer true to", done: "Answered true to" },
  no: { label: "No", act: "Answer false to", done: "Answered false to" },
  resume: { label: "Let it go on", act: "End", done: "Ended", field: NOTE },
  accept: { label: "Approve", act: "Approve", done: "Approved", field: NOTE },
  reject: { label: "Reject", act: "Reject", done: "Rejected", field: REASON, tone: ".danger" },
};

const KINDS = {
  interrupt: "question",
  uncertain: "uncertain call",
  steering: "pause",
  crashed: "pause after crashes",
  budget: "out of budget",
};

const isPlan = (question) => question.kind === "plan";
const kindOf = ({ kind }) => KINDS[kind] ?? kind;

function nameOf(question) {
  const { id, subject, title } = question;
  if (isPlan(question)) return `the plan ${subject} on board ${id}`;
  const what = question.kind === "review" && title ? `the result of ${title}` : title;
  return `${what ?? `the ${kindOf(question)}`} in run ${id}`;
}

const place = ({ id, agent, card }) =>
  h("span.muted.end", card ? ["Board ", p.idLink("board", id)] : [agent, " · ", p.runLink(id)]);

/** All that an approval of a board's card is for. */
export const termsOf = (card) => ({
  Objective: card.objective,
  Plan: p.numbered(card.plan),
  "Done when": p.numbered(card.acceptance_criteria),
  Agent: card.assigned_agent,
  "Allowed tools": card.allowed_tools.map((name) => h("span.chip", name)),
  Notes: card.notes,
});

/** Nothing is cut short, for what is cut off could be approved unseen. */
const contents = (question) => [
  h(
    "header",
    p.status("paused", p.words(kindOf(question))),
    h(isPlan(question) ? "strong" : "strong.mono", question.title),
    place(question),
  ),
  question.reason && h("p", question.reason),
  question.card && p.facts(termsOf(question.card)),
  Object.entries(question.texts ?? {}).map(([name, text]) =>
    h("div", h("h3", name), h("pre", text)),
  ),
  h(
    "p.muted.times",
    question.asked_at && h("span", "Asked ", p.day(question.asked_at)),
    question.by && h("span", `By ${question.by}`),
    question.expires_at && h("span.warn", "Denied if still open on ", p.day(question.expires_at)),
    question.budget && p.idLink("budgets", question.budget, "See the budget"),
  ),
];

/** The field and the button that confirm one choice. `send` gets the field's text. */
function confirmation(question, choice, send) {
  const { act, field, example, tone = ".primary" } = CHOICES[choice];
  const isAnswer = example !== undefined;
  const first = choice === "edit" ? escaped(question.texts.Arguments) : "";
  const rows = isAnswer ? Math.min(16, Math.max(3, first.split("\n").length)) : 1;
  const input = h(
    example ? "textarea.mono" : "textarea",
    { rows, required: isAnswer, placeholder: example, spellcheck: String(!example) },
    first,
  );
  const form = h(
    "form.confirm",
    { onsubmit, onkeydown, "data-choice": choice },
    field && h("label", field, input),
    h(`button${tone}`, { onclick }, `${act} ${nameOf(question)}`),
  );

  function onsubmit(event) {
    event.preventDefault();
    send(choice, input.value);
  }

  function onclick(event) {
    if (event.detail > 1) event.preventDefault(); // The rest of a double click on something else.
  }

  /** Enter confirms, except that JSON and a touch keyboard, which has no Shift, need new lines. */
  function onkeydown(event) {
    if (event.key !== "Enter" || event.isComposing) return;
    const hasLines = example || (isAnswer && matchMedia("(pointer: coarse)").matches);
    const confirms = event.ctrlKey || event.metaKey || !(hasLines || event.shiftKey);
    if (event.repeat || (event.target === input && confirms)) event.preventDefault();
    if (!event.repeat && event.target === input && confirms) form.requestSubmit();
  }

  return form;
}

class Card {
  #question;
  #refresh;
  #actions = h("fieldset.actions");
  #problem = h("div");
  #wasRefused = false;

  constructor(question, refresh) {
    [this.#question, this.#refresh] = [question, refresh];
    const actions = about.may_change ? this.#offerChoices() : h("p.muted", about.read_only);
    this.element = h(
      "article.card.pending",
      { "data-item": "", tabindex: -1 },
      contents(question),
      question.choices.length > 0 && actions,
    );
  }

  #offerChoices() {
    const { choices } = this.#question;
    const forms = new Map(); // They are kept, so that a change of mind loses no typing.
    const chosen = h("div");
    const choose = (choice) => {
      const send = (...answer) => this.#send(...answer);
      if (!forms.has(choice)) forms.set(choice, confirmation(this.#question, choice, send));
      const isOpen = !chosen.contains(forms.get(choice));
      for (const one of buttons) one.ariaExpanded = isOpen && one.name === choice;
      fill(this.#problem);
      fill(chosen, isOpen && forms.get(choice));
      chosen.querySelector("textarea, button")?.focus();
    };
    const buttons = choices.map((name) => {
      const onclick = (event) => event.detail > 1 || choose(name);
      return h("button", { name, onclick, "aria-expanded": "false" }, CHOICES[name].label);
    });
    return fill(this.#actions, h("div.choices", buttons), chosen, this.#problem);
  }

  async #send(choice, text) {
    const { id, subject, key } = this.#question;
    const focused = document.activeElement;
    this.element.focus({ preventScroll: true });
    [this.#actions.disabled, this.#wasRefused] = [true, false];
    fill(this.#problem);
    try {
      await post(isPlan(this.#question) ? "decide" : "answer", { id, subject, key, choice, text });
      toast(`${CHOICES[choice].done} ${nameOf(this.#question)}, as ${about.actor}.`);
    } catch (error) {
      this.#wasRefused = error.status === 409;
      const doubt = error.isOutage && " If this was recorded all the same, the card will say so.";
      fill(this.#problem, notice([error.message, doubt]));
      this.#actions.disabled = false;
      if (document.activeElement === this.element) focused.focus();
    }
    await this.#refresh();
  }

  /** Says what became of it, unless it is still open. */
  async settle(onclick) {
    const question = this.#question;
    const { id, subject, key, version } = question;
    const name = isPlan(question) ? "plan-outcome" : "question-outcome";
    const outcome = await get(name, { id, subject, key, version });
    if (!outcome) return false;
    const { what, by, at, note } = outcome;
    const { element } = this;
    const remark = h("p.muted", note);
    const title = h("strong.mono", by && !isPlan(question) && question.title);
    setTimeout(() => [title, remark].forEach((one) => one.remove()), NOTE_MS);
    if (element.contains(document.activeElement)) element.focus({ preventScroll: true });
    element.style.height = `${element.getBoundingClientRect().height}px`;
    element.classList.add("decided");
    fill(
      element,
      h("header", p.status("decided", p.words(kindOf(question))), title, place(question)),
      h(
        "div.outcome",
        { role: "status" },
        h("p", h("strong", what, by && ` by ${by}`), at && [" · ", p.day(at)]),
        this.#wasRefused && h("p.bad", "What you sent came after that, and was not recorded."),
        remark,
        h("button.quiet", { onclick, "data-key": "n" }, "Hide what is decided"),
      ),
    );
    return true;
  }
}

/** A list of cards. `refresh` is called after a decision, and must lead to `show`. */
export class Deck {
  element = h("div.stack.deck");
  #open = new Map();
  #refresh;

  constructor(refresh) {
    this.#refresh = refresh;
  }

  /** Takes all that is open now. What is new goes last. Calls must not overlap. */
  async show(questions) {
    for (const question of questions.filter((one) => !this.#open.has(one.key))) {
      const card = new Card(question, this.#refresh);
      this.#open.set(question.key, card);
      this.element.append(card.element);
    }
    const keys = new Set(questions.map((one) => one.key));
    for (const [key, card] of this.#open) {
      if (!keys.has(key) && (await card.settle(() => this.#hideDecided()))) this.#open.delete(key);
    }
  }

  #hideDecided() {
    for (const one of this.element.querySelectorAll(".decided")) one.remove();
    (this.element.firstChild ?? document.querySelector("main")).focus();
  }
}
