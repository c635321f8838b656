// The server's time. A phone's own clock may be minutes off.

import { server } from "./api.js";

// How far the server is ahead. It read its clock at some moment between question and answer.
let [leastS, mostS] = [0, 0];
let isSet = false;

const localS = () => Date.now() / 1000;

/** A span from `earliestS()` to a later `latestS()` holds all that the server saw in between. */
export const earliestS = () => localS() + leastS;
export const latestS = () => localS() + mostS;
export const nowS = () => (earliestS() + latestS()) / 2;

export async function setClock() {
  const askedS = localS();
  const { time } = await server.get("/now");
  const found = [time - localS(), time - askedS];
  const narrowed = [Math.max(leastS, found[0]), Math.min(mostS, found[1])];
  // A slow answer spoils nothing. One that contradicts the others means that a clock has moved.
  [leastS, mostS] = isSet && narrowed[0] <= narrowed[1] ? narrowed : found;
  isSet = true;
}
