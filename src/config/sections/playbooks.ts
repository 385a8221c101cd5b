import { z } from "zod";

export const playbookSettings = {
  playbooks: z
    .strictObject({
      folders: z
        .array(z.string().min(1))
        .default([])
        .describe("Folders of your own playbooks. One with a shipped playbook's name replaces it."),
      shipped: z.boolean().default(true).describe("Whether to search the playbooks that come with Sitrep too."),
    })
    .prefault({}),
};
