// Keeping a page up to date, and saying so when that fails.

import { about, get } from "./api.js";
import { fill, h, refill } from "./dom.js";

const [LEAST_REST_MS, MOST_REST_MS] = [3000, 30_000];
const REST_FOR_WORK = 20;
const TOAST_MS = 5000;

export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

let fading;

export function toast(message) {
  const element = fill(document.getElementById("toast"), message);
  clearTimeout(fading);
  fading = setTimeout(() => fill(element), TOAST_MS);
}

export const notice = (message) => h("div.notice", { role: "alert" }, message);

/** Each start of the command has a new address. This takes the reader to the same page there. */
export function moveOn(error) {
  if (!about.is_command || !error.isOutage || error.status >= 500) return null;
  const pattern = String.raw`\s*http://(127\.0\.0\.1|localhost):\d+/\w+/\s*`;
  const input = h("input", { required: true, pattern, title: "As the command printed it" });
  function onsubmit(event) {
    event.preventDefault();
    location.assign(input.value.trim() + location.hash);
  }
  const label = h("label", "If eventstore ui was started again, paste its new address", input);
  return h("form.chooser", { onsubmit }, label, h("button", "Carry on"));
}

/**
 * Does `work`. If that fails, `element` says why until it next succeeds. It never throws. An outage
 * floats over the page, where it is always in view and moves nothing.
 */
export async function attempt(element, work) {
  try {
    await work();
    fill(element);
  } catch (error) {
    const told = element.firstChild ?? fill(element, notice(h("p"))).firstChild;
    if (told.firstChild.textContent === error.message) return;
    fill(told.firstChild, error.message);
    told.classList.toggle("outage", !!error.isOutage);
    if (!told.querySelector("form")) told.append(moveOn(error) ?? ""); // It may be in use.
  }
}

/**
 * Calls of the function that this gives never overlap, so a slow answer cannot replace a newer
 * one. Any number that are made meanwhile lead to one more round, which their promises wait for.
 */
export function oneAtATime(work) {
  let running = null;
  let isWanted = false;
  async function rounds() {
    try {
      while (isWanted) {
        isWanted = false;
        await work();
      }
    } finally {
      running = null;
    }
  }
  return () => {
    isWanted = true;
    return (running ??= rounds());
  };
}

/** Calls `work` again and again until the page is left. `wait` gives the milliseconds between. */
export async function poll(signal, wait, work) {
  for (;;) {
    await sleep(wait());
    if (signal?.aborted) return;
    if (!document.hidden) await work();
  }
}

/** Repeats `work`, less often if it is slow. Gives a function that does it now. */
export function repeat(signal, work, mostRest = MOST_REST_MS) {
  let took = 0;
  const once = oneAtATime(async () => {
    const began = performance.now();
    await work();
    took = performance.now() - began;
  });
  poll(signal, () => Math.min(mostRest, Math.max(LEAST_REST_MS, REST_FOR_WORK * took)), once);
  return once;
}

/**
 * Hands what `name` gives to `use`, now and every few seconds. It gives the element that tells of
 * a failure, and a function that reads anew at once.
 */
export async function watch(signal, name, query, use) {
  const error = h("div");
  const read = async () => use(await get(name, query, signal));
  const refresh = repeat(signal, () => attempt(error, read));
  await refresh();
  return { error, refresh };
}

/**
 * An element that `update` draws anew when its value has changed. Nothing may move under a reader
 * who is busy in it, so they get a button instead.
 */
export function steady(draw) {
  const contents = h("div");
  const offer = h("button.news", { hidden: true, "data-key": "n", onclick: show }, "Show changes");
  let latest, drawn;

  function show() {
    drawn = JSON.stringify(latest);
    offer.hidden = true;
    refill(contents, draw(latest));
  }

  function update(value) {
    latest = value;
    const isBusy = contents.matches(":has([data-item]):is(:hover, :focus-within, :has([open]))");
    if (JSON.stringify(latest) === drawn) offer.hidden = true;
    else if (isBusy) offer.hidden = false;
    else show();
  }

  return { elements: [contents, offer], update };
}

/** Draws what `name` gives, and keeps it up to date. */
export async function live(signal, name, query, draw) {
  const { elements, update } = steady(draw);
  return [(await watch(signal, name, query, update)).error, ...elements];
}

/** Draws what `name` gives, and again when that changes. What can no longer be read is removed. */
export async function mirrored(signal, name, query, draw) {
  const element = h("div.stack");
  let drawn;
  await repeat(signal, async () => {
    const found = await get(name, query, signal).catch((error) => error.message);
    if (JSON.stringify(found) === drawn) return;
    drawn = JSON.stringify(found);
    fill(element, typeof found === "string" ? notice(found) : draw(found));
  })();
  return element;
}
