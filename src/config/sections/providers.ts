import { z } from "zod";

const Prometheus = z.strictObject({
  type: z.literal("prometheus"),
  name: z.string().regex(/^\w+$/, "may hold only letters, digits and _").default("prometheus"),
  url: z.url({ protocol: /^https?$/ }),
});

export const providerSettings = {
  providers: z
    .array(z.discriminatedUnion("type", [Prometheus]))
    .default([])
    .describe("Where evidence comes from."),
};
