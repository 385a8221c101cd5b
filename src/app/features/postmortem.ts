import { postmortemJob } from "../../../agents/postmortemer/write.ts";
import { WRITE_POSTMORTEM } from "../../incident/work.ts";
import { writePostmortem } from "../../postmortem/document.ts";
import type { Feature, Services } from "../services.ts";

export const postmortem = ({ incidents, artifacts }: Services): Feature => ({
  jobs: { [WRITE_POSTMORTEM.kind]: postmortemJob({ incidents, artifacts, compose: writePostmortem }) },
});
