import { cell, resource } from "../core/cells.js";
import { h, region } from "../core/dom.js";
import { serverUrl } from "../core/route.js";
import { contains, date, joined } from "../core/words.js";
import { badge, empty, firstOf, loaded, row, section } from "../ui/content.js";
import { button, choices, field, searchBox } from "../ui/controls.js";
import { ask, tell } from "../ui/dialog.js";
import { copyable, loopbackWarning, qrCode } from "../ui/share.js";
import { toast } from "../ui/toast.js";

const MOST_ROWS = 50;
const SEARCH_FROM = 8;
const ROLES = [
  { value: "viewer", title: "Viewer", text: "Sees positions and health. Changes nothing." },
  {
    value: "surveyor",
    title: "Surveyor",
    text: "Surveys and sees health. Sees nobody’s position.",
  },
  { value: "admin", title: "Admin", text: "Does everything on this site." },
  {
    value: "device",
    title: "Gateway",
    text: "Sends scans for many devices. Cannot open this page.",
  },
];

const nameOf = (token) => token.label || token.device || `Token ${token.id}`;

export function accessTab(site, signal) {
  const tokens = resource(signal, () => site.api.get("/tokens"));
  const sought = cell("");

  const issue = () =>
    ask({
      title: "Issue a token",
      confirm: "Issue token",
      body: [
        field("Who or what is it for?", {
          name: "label",
          required: true,
          placeholder: "Front desk",
        }),
        choices("Role", "role", ROLES),
      ],
      async submit(values) {
        await showToken(await site.api.post("/tokens", values));
        await tokens.reload();
      },
    });

  const revoke = (token) =>
    ask({
      title: `Revoke ${nameOf(token)}?`,
      body: h(
        "p",
        "Whoever holds this token loses access at once. If it is the one you signed in with, so do you.",
      ),
      confirm: "Revoke",
      isDangerous: true,
      async submit() {
        await site.api.delete(`/tokens/${token.id}`);
        toast(`Revoked ${nameOf(token)}.`);
        await tokens.reload();
      },
    });

  const tokenRow = (token) =>
    row(
      {
        key: token.id,
        glyph: token.device ? "device" : "key",
        title: nameOf(token),
        detail: joined(token.label && token.device, `Issued ${date(token.created)}`),
      },
      badge(token.role === "device" && !token.device ? "gateway" : token.role),
      button("Revoke", () => revoke(token), {
        kind: "small",
        "aria-label": `Revoke ${nameOf(token)}`,
      }),
    );

  const table = (all) =>
    all.length
      ? [
          (all.length >= SEARCH_FROM || sought.value) && searchBox("Search tokens", sought),
          firstOf(
            all.filter((token) => contains(nameOf(token), sought.value)),
            MOST_ROWS,
            tokenRow,
          ),
        ]
      : empty(
          "key",
          "This site has no tokens of its own",
          "Issue one to let someone watch, survey or run it.",
        );

  return h(
    "div.document",
    section(
      "Tokens",
      {
        text: "Each person and device gets its own, so that each can be revoked alone.",
        action: button("Issue a token", issue, { kind: "primary", glyph: "plus" }),
      },
      region(signal, [tokens, sought], () => loaded(tokens, table)),
    ),
  );
}

async function showToken(made) {
  const link = `${serverUrl()}#token=${made.token}`;
  const opensPage = made.role !== "device";
  tell(
    `Token for ${nameOf(made)}`,
    h("p", "It is shown only now. Whoever has it has this access, so pass it on privately."),
    opensPage && loopbackWarning(),
    opensPage &&
      h(
        "div.share",
        await qrCode(link, "The sign-in link as a QR code"),
        copyable("Sign-in link", link),
      ),
    copyable("Token", made.token),
  );
}
