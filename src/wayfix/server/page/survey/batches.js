import { query } from "../core/api.js";
import { count } from "../core/words.js";
import { toast } from "../ui/toast.js";

/** Takes back the scans that one stay, walk or file added to the survey. */
export async function removeBatch(site, batch) {
  const { removed } = await site.api.delete(`/survey${query({ batch })}`);
  toast(`Removed ${count(removed, "scan")} from the survey.`);
  await site.info.reload();
}
