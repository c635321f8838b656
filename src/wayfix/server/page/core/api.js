// Requests to the server, and what they reveal about the token and the connection.

import { cell } from "./cells.js";
import { stored } from "./stored.js";

export const token = stored("token");
export const signInProblem = cell(null);
export const connected = cell(true);

const TIMEOUT_MS = 20_000;
const PROXY_FAILURES = [502, 504];

export function setConnected(state) {
  if (connected.value !== state) connected.set(state);
}

/** A tag for templates that keeps each value inside one segment of a path. */
export function path(parts, ...values) {
  if (values.some((value) => value === "." || value === "..")) {
    throw new Error("A name of only dots cannot be part of an address.");
  }
  return String.raw(parts, ...values.map(encodeURIComponent));
}

export const query = (values) => `?${new URLSearchParams(values)}`;

/** The response, or an error whose message is meant for the user. */
export async function request(method, url, { body, headers, signal } = {}) {
  const isJson = body !== undefined && !(body instanceof Blob);
  const sentToken = token.value;
  const response = await fetch(url, {
    method,
    signal,
    body: isJson ? JSON.stringify(body) : body,
    headers: {
      ...(sentToken && { Authorization: `Bearer ${sentToken}` }),
      ...(isJson && { "Content-Type": "application/json" }),
      ...headers,
    },
  }).catch(() => null);
  if (signal?.reason?.name === "AbortError") throw signal.reason;
  setConnected(response !== null && !PROXY_FAILURES.includes(response.status));
  if (!connected.value) throw new Error("The server cannot be reached.");
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({}));
  if (response.status === 401 && sentToken && sentToken === token.value) {
    signInProblem.set("That token is wrong or has been revoked.");
    token.set(null);
  }
  throw new Error(error ?? `The server answered with status ${response.status}.`);
}

/** Calls that send and receive JSON, under one prefix. */
export function client(prefix) {
  const call = (method) => async (url, body) => {
    const signal = method === "GET" ? AbortSignal.timeout(TIMEOUT_MS) : undefined;
    const text = await (await request(method, prefix + url, { body, signal })).text();
    return text ? JSON.parse(text) : null;
  };
  return {
    prefix,
    get: call("GET"),
    post: call("POST"),
    put: call("PUT"),
    patch: call("PATCH"),
    delete: call("DELETE"),
    blob: async (url) => (await request("GET", prefix + url)).blob(),
  };
}

export const server = client("v1");
