// The server's time. A phone's own clock may be minutes off.

import { server } from "./api.js";

let offsetS = 0;

export const nowS = () => Date.now() / 1000 + offsetS;

export async function setClock() {
  const askedMs = Date.now();
  const { time } = await server.get("/now");
  offsetS = time - (askedMs + Date.now()) / 2000;
}
