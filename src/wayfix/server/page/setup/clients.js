// The kinds of device that can send scans, and what to give each. Add a row to add a kind.

/** One word for a POSIX shell, whatever it holds. */
const quoted = (text) => (/^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

/** `line` gets {siteUrl, token}. The token is bound to the device, so no line names it. */
export const CLIENTS = [
  {
    value: "computer",
    title: "Laptop or Raspberry Pi",
    text: "Linux, Windows or macOS, with wayfix installed.",
    steps: "Paste this line into a terminal on the device, and leave it running.",
    line: ({ siteUrl, token }) => `wayfix scan --send ${quoted(siteUrl)} --token ${token} --every 5`,
  },
  {
    value: "termux",
    title: "Android phone",
    text: "With the apps Termux and Termux:API. iPhones give apps no Wi-Fi scans.",
    steps:
      "In Termux, run “pkg install termux-api jq” and allow Termux:API to use location. Then scan the code, copy its text and paste it there.",
    line: ({ siteUrl, token }) =>
      "while sleep 5; do termux-wifi-scaninfo | jq -c '{wifi: (map({(.bssid): .rssi}) | add // {})}' | " +
      `curl -s -H "Authorization: Bearer ${token}" --json @- ${quoted(`${siteUrl}/locate`)}; done`,
  },
];
