// Keeping a page up to date, and saying so when that fails.

import { get } from "./api.js";
import { fill, h, refill } from "./dom.js";

const LIST_POLL_MS = 3000;
const TOAST_MS = 5000;

export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

let fading;

export function toast(message) {
  const element = fill(document.getElementById("toast"), message);
  clearTimeout(fading);
  fading = setTimeout(() => fill(element), TOAST_MS);
}

export const notice = (message) => h("p.notice", { role: "alert" }, message);

/** Does `work`. If that fails, `element` says why until it next succeeds. It never throws. */
export async function attempt(element, work) {
  try {
    await work();
    fill(element);
  } catch (error) {
    if (element.textContent !== error.message) fill(element, notice(error.message));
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

/**
 * Draws what `name` gives, and again when that changes. Nothing may move under a reader who is
 * busy in it, so they get a button instead. `draw` is also given a function that reads anew.
 */
export async function live(signal, name, query, draw) {
  const [error, contents] = [h("div"), h("div")];
  const offer = h("button.news", { hidden: true, "data-key": "n", onclick: show }, "Show changes");
  let latest, drawn, mustDraw;

  function show() {
    drawn = JSON.stringify(latest);
    offer.hidden = true;
    refill(contents, draw(latest, redraw));
  }

  const refresh = oneAtATime(() =>
    attempt(error, async () => {
      if (mustDraw) [drawn, mustDraw] = [null, false];
      latest = await get(name, query, signal);
      const isBusy = contents.matches(":has([data-item]):is(:hover, :focus-within, :has([open]))");
      if (JSON.stringify(latest) === drawn) offer.hidden = true;
      else if (isBusy && drawn) offer.hidden = false;
      else show();
    }),
  );

  function redraw() {
    mustDraw = true;
    return refresh();
  }

  await refresh();
  poll(signal, () => LIST_POLL_MS, refresh);
  return [error, contents, offer];
}
