// Keeps the page up to date. The server writes it, and has escaped what users named.

const EVERY_MS = 2000;
const TIMEOUT_MS = 10_000;

async function fetched() {
  const response = await fetch(location.href, { signal: AbortSignal.timeout(TIMEOUT_MS) });
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

async function refresh() {
  const page = await fetched().catch(() => null);
  const isReached = Boolean(page?.getElementById("place"));
  document.getElementById("offline").hidden = isReached;
  for (const id of isReached ? ["place", "details"] : []) {
    const [old, fresh] = [document, page].map((each) => each.getElementById(id));
    if (!old.isEqualNode(fresh)) old.replaceChildren(...fresh.childNodes);
  }
  setTimeout(refresh, EVERY_MS);
}

setTimeout(refresh, EVERY_MS);
