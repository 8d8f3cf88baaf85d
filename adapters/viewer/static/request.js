// All that one call showed its model.

import { attachments } from "./content.js";
import { h, icon } from "./dom.js";
import * as p from "./parts.js";
import { crumbs, paged } from "./run-parts.js";
import { mirrored } from "./updating.js";

const said = (text) => text && p.text("p.said", text);

function partOf(part) {
  if (part.type === "text") return said(part.text);
  if (part.type === "reasoning") return p.text("p.thought", part.text);
  if (part.type === "tool_call") return [h("h3", `Calls ${part.name}`), p.code(part.arguments)];
  return p.code(part);
}

function message([one, source]) {
  const [kind, name, contents] = {
    prompt: () => ["user", "User", said(one.text)],
    reply: () => ["model", "Model", one.parts.map(partOf)],
    tool_result: () => [
      "tool",
      `${one.is_error ? "Error" : "Result"} of ${one.call.name}`,
      p.code(one.text),
    ],
  }[one.type]();
  return h(
    `article.message.${kind}`,
    h("span.avatar", icon(kind)),
    h("div", h("header", h("strong", name)), contents, attachments(one.files ?? [], source)),
  );
}

const tool = ({ name, description, parameters }) =>
  p.fold(
    ".call",
    [icon("tool"), h("strong.mono.clipped", name), h("span.muted.clipped.brief", description)],
    () => [said(description), h("h3", "Parameters"), p.code(parameters)],
  );

const section = (title, ...contents) => h("section.card.padded", h("h2", title), contents);

const draw = ({ model, settings, instructions, tools, output, messages, answered_by }, query) => [
  answered_by && h("p.banner", `${answered_by} replied in the model's place, so nothing was sent.`),
  section(
    "Model",
    p.facts({
      Name: `${model.vendor}:${model.name}`,
      Settings: Object.keys(settings).length > 0 && p.code(settings),
      "Output schema": output && p.code(output),
    }),
  ),
  instructions && section("Instructions", said(instructions)),
  tools.length > 0 && section(`Tools (${tools.length})`, tools.map(tool)),
  section(
    `Messages (${p.count(messages.length)})`,
    paged(
      messages.map((one, place) => [one, { ...query, message: place }]),
      (some) => h("div.story", some.map(message)),
      messages.length - 1,
    ),
  ),
];

export async function requestPage({ id, call }, signal) {
  return h(
    "div.narrow",
    crumbs(id),
    p.heading(
      `What was sent at ${call ?? "the last call"}`,
      "The exact text, with secrets masked.",
    ),
    await mirrored(signal, "request", { id, call }, (found) => draw(found, { id, call })),
  );
}
