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
  constructor(message, status, nonce) {
    super(message);
    Object.assign(this, { status, nonce });
  }

  /** Whether it is about the server, and not about what was asked of it. */
  get isOutage() {
    return !this.status || this.status === 403 || this.status >= 500;
  }
}

async function send(path, options) {
  const late = new AbortController();
  const timer = setTimeout(() => late.abort(), TIMEOUT_MS);
  const signal = AbortSignal.any([late.signal, options.signal].filter(Boolean));
  let response, text;
  try {
    response = await fetch(path, { ...options, signal });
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
  throw new CallFailed(body.error ?? `The server gave status ${status}.`, status, body.nonce);
}

/** The token of a server that was started again. `handover.py` says why it is made this way. */
async function tokenFor(nonce) {
  const bytes = (text) => new TextEncoder().encode(text);
  const hmac = { name: "HMAC", hash: "SHA-256" };
  const key = await crypto.subtle.importKey("raw", bytes(about.key), hmac, false, ["sign"]);
  const signature = new Uint8Array(await crypto.subtle.sign(hmac, key, bytes(nonce)), 0, 20);
  return Array.from(signature, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

async function call(path, options) {
  try {
    return await send(`api/${path}`, options);
  } catch (error) {
    if (!(error.nonce && about.key)) throw error;
    const base = `/${await tokenFor(error.nonce)}/`;
    const body = await send(`${base}api/${path}`, options);
    history.replaceState(history.state, "", base + location.hash);
    return body;
  }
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
