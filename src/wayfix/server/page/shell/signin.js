import { server, signInProblem, token } from "../core/api.js";
import { h, region } from "../core/dom.js";
import { notice } from "../ui/content.js";
import { field, form, submitButton } from "../ui/controls.js";

export const brand = () =>
  h("div.brand", h("img", { src: "page/icon.svg", alt: "" }), h("span", "wayfix"));

/** A lone card, for before there is a site to show. */
export const gate = (title, text, ...content) =>
  h(
    "main.gate",
    h("div.card.stack", brand(), h("div", h("h1", title), h("p.muted", text)), content),
  );

export function signOut() {
  signInProblem.set(null);
  token.set(null);
}

/** Signs in with a token, or with a link that holds one or a one-time code. */
async function signIn(text) {
  const [, kind, secret = text] = text.match(/#(signin|token)=(.*)/) ?? [];
  if (!/^[\x21-\x7e]+$/.test(secret))
    throw new Error("That is not a token. A token starts with wf_.");
  const found = kind === "signin" ? (await server.post("/signin", { code: secret })).token : secret;
  signInProblem.set(null);
  token.set(found);
}

export async function takeCredentialsFromAddress() {
  const { hash, pathname } = location;
  if (!/^#(signin|token)=/.test(hash)) return;
  history.replaceState(null, "", pathname); // At once, so that it is not bookmarked or passed on.
  await signIn(hash).catch((error) => signInProblem.set(error.message));
}

export const signInScreen = (signal) =>
  gate(
    "Sign in",
    "Open the link that the server printed when it first started, or paste a link or a token.",
    region(
      signal,
      [signInProblem],
      () =>
        signInProblem.value && h("div", { role: "alert" }, notice("warning", signInProblem.value)),
    ),
    form(
      (values) => signIn(values.token.trim()),
      field("Token", {
        name: "token",
        type: "password",
        placeholder: "wf_…",
        required: true,
        autofocus: true,
      }),
      submitButton("Sign in"),
    ),
    h(
      "p.muted.small",
      "No token? Ask an admin, or run this on the server: ",
      h("code", "wayfix token link"),
    ),
  );
