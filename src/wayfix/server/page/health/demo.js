// The simulated building's button, and the error that only a simulation can know.

import { server } from "../core/api.js";
import { resource } from "../core/cells.js";
import { h, region } from "../core/dom.js";
import { metres } from "../core/words.js";
import { button } from "../ui/controls.js";
import { toast } from "../ui/toast.js";

const EVERY_MS = 1000;
const CHART = { width: 300, height: 76, left: 30, top: 6, bottom: 60 };

export function demoCard(site, signal) {
  if (!site.me.demo) return null;
  const demo = resource(signal, () => server.get("/demo"), EVERY_MS);
  async function replace() {
    await server.post("/demo/replace");
    toast("Routers replaced. Watch the error rise, then heal without a survey.");
    await demo.reload();
  }
  return region(signal, [demo], () => {
    if (demo.value?.site !== site.name) return null;
    const { mean_error, errors, replaced, routers } = demo.value;
    return h(
      "section.card.demo",
      { "aria-label": "Simulation" },
      h(
        "header",
        h("h2", "Simulated mean error"),
        h("strong", mean_error == null ? "–" : metres(mean_error)),
      ),
      chart(errors),
      h(
        "footer",
        h("small", `${replaced} of ${routers} routers replaced`),
        site.isAdmin && button("Replace routers", replace, { kind: "primary small" }),
      ),
    );
  });
}

function chart(errors) {
  const { width, height, left, top, bottom } = CHART;
  const mostM = 2 * Math.ceil(Math.max(3, ...errors.map(({ error }) => error)) / 2);
  const spanS = errors.length > 1 ? errors.at(-1).time - errors[0].time : 0;
  const y = (errorM) => bottom - ((bottom - top) * errorM) / mostM;
  const line = errors
    .map(
      ({ time, error }) =>
        `${left + ((width - left) * (time - errors[0].time)) / spanS} ${y(error)}`,
    )
    .join("L");
  return h(
    "svg.chart",
    {
      viewBox: `0 0 ${width} ${height}`,
      role: "img",
      "aria-label": "The simulated error over time",
    },
    [0, mostM / 2, mostM].map((errorM) => [
      h("line", { x1: left, x2: width, y1: y(errorM), y2: y(errorM) }),
      h("text", { x: left - 5, y: y(errorM) + 3, "text-anchor": "end" }, `${errorM} m`),
    ]),
    spanS > 0 && [
      h("path.area", { d: `M${line}V${bottom}H${left}z` }),
      h("path.curve", { d: `M${line}` }),
      h(
        "text",
        { x: left, y: height - 2 },
        spanS < 120 ? `${Math.round(spanS)} s ago` : `${Math.round(spanS / 60)} min ago`,
      ),
      h("text", { x: width, y: height - 2, "text-anchor": "end" }, "now"),
    ],
  );
}
