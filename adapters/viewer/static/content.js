// What a message holds: prose, data and attachments.

import { get } from "./api.js";
import { fill, h } from "./dom.js";
import * as p from "./parts.js";

const elementOf = (node) =>
  typeof node === "string" ? node : h(node[0], node[1], node.slice(2).map(elementOf));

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

export const attachmentName = ({ name, media_type, url }) =>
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

/** The files of event `at` in a run. A stored image is fetched once it comes into view. */
export const attachments = (files, id, at) =>
  files.length > 0 &&
  h(
    "div.attachments",
    files.map((file, place) =>
      file.media_type.startsWith("image/") && !file.url
        ? image(file, { id, at, place })
        : attachmentName(file),
    ),
  );
