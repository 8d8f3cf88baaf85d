// What a message holds: prose, data and attachments.

import { get } from "./api.js";
import { fill, h } from "./dom.js";
import * as p from "./parts.js";

function elementOf(node) {
  if (typeof node === "string") return node;
  const [tag, attributes, ...children] = node;
  const element = h(tag, attributes, children.map(elementOf));
  // A link's text can pass for another address, and a touch screen shows no title.
  const isPlain = tag !== "a" || element.textContent === element.href;
  return [element, !isPlain && h("span.muted", ` (${element.host || element.href})`)];
}

/** Text or data. `markdown` is the server's tree of the text, if the text has any markup. */
export function prose(value, markdown) {
  if (typeof value !== "string") return p.code(value);
  if (!markdown) return p.text("p.said", value);
  const rendered = h("div.said.markdown", markdown.slice(2).map(elementOf));
  const exact = h("pre", { hidden: true });
  function toggle() {
    [rendered.hidden, exact.hidden] = [exact.hidden, rendered.hidden];
    button.ariaPressed = rendered.hidden;
    fill(exact, value);
  }
  const button = h(
    "button.quiet.aside",
    { onclick: toggle, "aria-pressed": "false" },
    "Exact text",
  );
  return h("div", rendered, exact, button);
}

const attachmentName = ({ name, media_type, url }) =>
  h("span.chip", name || media_type, url && ` at ${url}, not loaded`);

/** It is decoded into a canvas, so stored bytes are never served as a document of this site. */
async function paint(figure, file, query) {
  try {
    const { data } = await get("image", query);
    const bytes = Uint8Array.from(atob(data), (letter) => letter.charCodeAt(0));
    const bitmap = await createImageBitmap(new Blob([bytes]));
    const { width, height } = bitmap;
    const canvas = h("canvas", { width, height, role: "img", "aria-label": file.name || "Image" });
    canvas.getContext("bitmaprenderer").transferFromImageBitmap(bitmap);
    const onclick = () => figure.classList.toggle("whole");
    fill(figure, h("button", { onclick, title: "Change its size" }, canvas));
  } catch {
    figure.replaceWith(h("span.chip", `${file.name || file.media_type}, which cannot be shown`));
  }
}

function image(file, query) {
  const figure = h("figure.image");
  const watcher = new IntersectionObserver((entries) => {
    if (!entries.some((one) => one.isIntersecting)) return;
    watcher.disconnect();
    paint(figure, file, query);
  });
  watcher.observe(figure);
  return figure;
}

/** The files of the event or message that `source` names. An image is fetched once it is in view. */
export const attachments = (files, source) =>
  files.length > 0 &&
  h(
    "div.attachments",
    files.map((file, place) =>
      file.media_type.startsWith("image/") && !file.url
        ? image(file, { ...source, place })
        : attachmentName(file),
    ),
  );
