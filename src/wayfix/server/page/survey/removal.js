import { query } from "../core/api.js";
import { count } from "../core/words.js";
import { toast } from "../ui/toast.js";

/** Takes a {room} out of the survey, or the {batch} that one stay, walk or file added. */
export async function removeScans(site, which) {
  const { removed } = await site.api.delete(`/survey${query(which)}`);
  toast(`Removed ${count(removed, "scan")} from the survey.`);
  await site.info.reload();
}
