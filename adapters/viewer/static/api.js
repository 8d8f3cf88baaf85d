// Talking to the server, and addresses within the page.

import { parse } from "./json.js";

const TIMEOUT_MS = 30_000;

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

/** A call that did not succeed. It has no `status` if no answer of ours came. */
class CallFailed extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }

  /** Whether it is about the server, and not about what was asked of it. */
  get isOutage() {
    return !this.status || this.status === 403 || this.status >= 500;
  }
}

async function call(path, options) {
  const late = new AbortController();
  const timer = setTimeout(() => late.abort(), TIMEOUT_MS);
  const signal = AbortSignal.any([late.signal, options.signal].filter(Boolean));
  let response, text;
  try {
    const own = about.identity && { "x-eventstore-identity": about.identity };
    const headers = { ...own, ...options.headers };
    response = await fetch(`api/${path}`, { ...options, headers, signal });
    text = await response.text();
  } catch {
    options.signal?.throwIfAborted();
    throw new CallFailed(
      late.signal.aborted
        ? `The server has not answered in ${TIMEOUT_MS / 1000} seconds.`
        : "The server cannot be reached. Is it still running, and at this address?",
    );
  } finally {
    clearTimeout(timer);
  }
  const { ok, status, headers } = response;
  if (!headers.get("content-type")?.includes("json")) {
    throw new CallFailed(`The server gave status ${status} and no data. Reload the page.`);
  }
  const body = parse(text);
  if (ok) return body;
  throw new CallFailed(body.error ?? `The server gave status ${status}.`, status);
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
