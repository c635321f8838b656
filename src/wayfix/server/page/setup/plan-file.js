// Uploading a floor's picture.

import { h } from "../core/dom.js";
import { toast } from "../ui/toast.js";

const RASTER_SIDE_PX = 2800;

export const PLAN_TYPES = "image/png,image/jpeg,image/webp,image/svg+xml";

/** An SVG can hold script, so the server takes none. In an <img> it cannot run or load anything. */
async function rasterised(file) {
  const image = h("img", { src: URL.createObjectURL(file) });
  try {
    await image.decode();
    const scale = RASTER_SIDE_PX / Math.max(image.naturalWidth, image.naturalHeight);
    const [width, height] = [image.naturalWidth, image.naturalHeight].map((px) =>
      Math.round(px * scale),
    );
    const canvas = h("canvas", { width, height });
    const context = canvas.getContext("2d");
    context.fillStyle = "white";
    context.fillRect(0, 0, width, height);
    context.drawImage(image, 0, 0, width, height);
    return await new Promise((resolve) => canvas.toBlob(resolve));
  } catch {
    throw new Error(`${file.name} cannot be drawn. Export the plan as PNG and upload that.`);
  } finally {
    URL.revokeObjectURL(image.src);
  }
}

export async function uploadPlan(site, before, file) {
  const picture = file.type === "image/svg+xml" ? await rasterised(file) : file;
  const after = await site.api.put(`/floors/${before.id}/plan`, picture);
  if (before.plan && before.metres_per_px) {
    // A new picture is most often the same floor at another resolution.
    const metres_per_px = (before.metres_per_px * before.plan.width_px) / after.plan.width_px;
    await site.api.patch(`/floors/${before.id}`, { metres_per_px });
    toast("Replaced the plan at the same width in metres. Check that the rooms still fit.");
  }
  await site.floors.reload();
}
