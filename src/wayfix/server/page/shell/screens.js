// Every screen, who may open it, and its tabs. `show(site, signal)` returns an element.

import { accessPointsTab } from "../health/access-points.js";
import { accuracyTab } from "../health/accuracy.js";
import { timelineTab } from "../health/timeline.js";
import { liveScreen } from "../live/screen.js";
import { accessTab } from "../setup/access.js";
import { dataTab } from "../setup/data.js";
import { devicesTab } from "../setup/devices.js";
import { floorsTab } from "../setup/floors.js";
import { startTab } from "../setup/start.js";
import { surveyScreen } from "../survey/screen.js";

export const SCREENS = [
  {
    id: "live",
    title: "Live",
    glyph: "live",
    roles: ["admin", "viewer"],
    tabs: [{ show: liveScreen }],
  },
  {
    id: "survey",
    title: "Survey",
    glyph: "pin",
    roles: ["admin", "surveyor"],
    tabs: [{ show: surveyScreen }],
  },
  {
    id: "health",
    title: "Health",
    glyph: "health",
    roles: ["admin", "viewer", "surveyor"],
    tabs: [
      { id: "accuracy", title: "Accuracy", show: accuracyTab },
      { id: "signals", title: "Access points", show: accessPointsTab },
      { id: "timeline", title: "Timeline", show: timelineTab },
    ],
  },
  {
    id: "setup",
    title: "Set up",
    glyph: "setup",
    roles: ["admin"],
    tabs: [
      { id: "start", title: "Start", show: startTab },
      { id: "floors", title: "Floors", show: floorsTab },
      { id: "devices", title: "Devices", show: devicesTab },
      { id: "access", title: "Access", show: accessTab },
      { id: "data", title: "Data", show: dataTab },
    ],
  },
];
