// Reading again what is costly to read. An edit or an erasure may change it with no other sign.

import { get } from "./api.js";
import { fill, h } from "./dom.js";
import { notice, oneAtATime, poll } from "./updating.js";

const LEAST_REST_MS = 3000;
const REST_FOR_WORK = 20;

/** Repeats `work`, for a twentieth of the time at most. Gives a function that does it now. */
export function repeat(signal, work) {
  let took = 0;
  const once = oneAtATime(async () => {
    const began = performance.now();
    await work();
    took = performance.now() - began;
  });
  poll(signal, () => Math.max(LEAST_REST_MS, REST_FOR_WORK * took), once);
  return once;
}

/** Draws what `name` gives, and again when that changes. What cannot be read any more is removed. */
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
