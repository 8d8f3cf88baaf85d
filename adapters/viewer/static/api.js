// Talking to the server, and addresses within the page.

import { parse } from "./json.js";

/** What the server says of this session. */
export const about = {};

function search(parameters) {
  const given = Object.entries(parameters).filter(([, value]) => value || value === 0);
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

export const link = (page, parameters = {}) => `#/${page}${search(parameters)}`;

let visit = new AbortController();

/** Ends the reads and polls of the page that is being left, and gives the next page's signal. */
export function beginVisit() {
  visit.abort();
  visit = new AbortController();
  return visit.signal;
}

async function call(path, options) {
  let response, text;
  try {
    response = await fetch(`api/${path}`, options);
    text = await response.text();
  } catch {
    options.signal?.throwIfAborted();
    throw new Error("The server cannot be reached. Is it still running?");
  }
  if (!response.headers.get("content-type")?.includes("json")) {
    throw new Error(`The server gave status ${response.status} and no data. Reload the page.`);
  }
  const body = parse(text);
  if (!response.ok) throw new Error(body.error ?? `The server gave status ${response.status}.`);
  return body;
}

/** It is given up when the page is left, unless `signal` is null. */
export const get = (name, parameters = {}, signal = visit.signal) =>
  call(name + search(parameters), { signal });

export const post = (name, body) =>
  call(name, {
    method: "POST",
    headers: { "content-type": "application/json", "x-eventstore-viewer": "1" },
    body: JSON.stringify(body),
    referrerPolicy: "same-origin", // Under "no-referrer", some browsers send a null Origin.
  });
