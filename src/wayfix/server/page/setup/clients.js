// The kinds of device that can send scans, and what to give each. Add a row to add a kind.

/** One word for a POSIX shell, whatever it holds. */
const quoted = (text) => (/^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

/** FIND3's app puts names into a URL as they are. Any will do, since the token overrules them. */
const plain = (name) => name.toLowerCase().match(/[a-z0-9]+/g)?.join("-") ?? "wayfix";

const TEACHES = "Tracks, and may teach rooms to the survey.";

/**
 * `line` and `extras`, which gives further fields by label, get {serverUrl, siteUrl, site, device, token}.
 * The token is bound to the device, and has the role "device" unless the row names another.
 */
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
  {
    value: "find3-app",
    title: "FIND3’s Android app",
    text: TEACHES,
    role: "surveyor",
    steps: "Fill in the app’s three fields and start scanning. For the long address, scan the code and copy its text.",
    label: "Server address",
    line: ({ serverUrl, token }) => `${serverUrl}k/${token}`,
    extras: ({ site, device }) => ({ "Family name": plain(site), "Device name": plain(device) }),
  },
  {
    value: "find3-cli",
    title: "FIND3’s command-line scanner",
    text: TEACHES,
    role: "surveyor",
    steps:
      "Paste this line into a terminal on the device, with its Wi-Fi interface in place of wlan0. Add “--location kitchen” to learn a room.",
    line: ({ serverUrl, site, device, token }) =>
      `sudo find3-cli-scanner -i wlan0 --server ${quoted(`${serverUrl}k/${token}`)} ` +
      `--family ${plain(site)} --device ${plain(device)} --forever`,
  },
  {
    value: "find3-esp",
    title: "ESP8266 or ESP32, with esp-find3-client",
    text: TEACHES,
    role: "surveyor",
    steps: "Put these in place of the sketch’s own group name, host and port, and flash it. Each board needs its own token.",
    label: "Group name",
    line: ({ token }) => `#define GROUP_NAME "${token}"`,
    extras({ serverUrl }) {
      const { hostname, port, protocol } = new URL(serverUrl);
      const isSecure = protocol === "https:";
      return {
        Host: `const char* host = "${hostname}";`,
        [`Port, for ${isSecure ? "HTTPS" : "plain HTTP"}`]: port || (isSecure ? "443" : "80"),
      };
    },
  },
  {
    value: "geolocate",
    title: "Location service of Linux or Firefox",
    text: "For a surveyed site that is pinned to the globe.",
    steps:
      "For Linux, set “url=” under “[wifi]” in /etc/geoclue/geoclue.conf to this address, and restart geoclue. For Firefox, set “geo.provider.network.url” to it in about:config, and turn off the system’s provider there. Then let a program ask where it is.",
    label: "Address",
    line: ({ serverUrl, token }) => `${serverUrl}v1/geolocate?key=${token}`,
  },
];
