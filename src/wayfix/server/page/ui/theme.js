import { cell } from "../core/cells.js";
import { stored } from "../core/stored.js";

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const systemTheme = () => (systemIsDark.matches ? "dark" : "light");
const chosen = stored("theme");

/** "light" or "dark": the system's, unless the user has chosen the other. */
export const appearance = cell();

function apply() {
  document.documentElement.dataset.theme = chosen.value ?? systemTheme();
  appearance.set(document.documentElement.dataset.theme);
}

export function switchTheme() {
  const other = appearance.value === "dark" ? "light" : "dark";
  chosen.set(other === systemTheme() ? null : other);
  apply();
}

systemIsDark.addEventListener("change", apply);
apply();
