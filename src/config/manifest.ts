import { parse } from "yaml";
import { z } from "zod";
import { readPackageFile } from "./package-files.ts";

const Manifest = z.looseObject({
  features: z.looseObject({ slash_commands: z.array(z.looseObject({})) }),
  oauth_config: z.looseObject({ scopes: z.looseObject({ bot: z.array(z.string()) }) }),
  settings: z.looseObject({ event_subscriptions: z.looseObject({}), interactivity: z.looseObject({}) }),
});
type Manifest = z.infer<typeof Manifest>;

export const shippedManifest = (): Manifest => Manifest.parse(parse(readPackageFile("manifest.yml")));

function overHttp({ features, settings, ...rest }: Manifest, publicUrl: string): Manifest {
  const request_url = `${publicUrl.replace(/\/(?:slack\/events)?$/, "")}/slack/events`;
  return {
    ...rest,
    features: {
      ...features,
      slash_commands: features.slash_commands.map((command) => ({ ...command, url: request_url })),
    },
    settings: {
      ...settings,
      socket_mode_enabled: false,
      event_subscriptions: { ...settings.event_subscriptions, request_url },
      interactivity: { ...settings.interactivity, request_url },
    },
  };
}

/** Opens Slack's "create an app" page with the manifest filled in: for HTTP mode if there is a URL, else Socket Mode. */
export function createAppLink(publicUrl?: string): string {
  const manifest = publicUrl ? overHttp(shippedManifest(), publicUrl) : shippedManifest();
  return `https://api.slack.com/apps?new_app=1&manifest_json=${encodeURIComponent(JSON.stringify(manifest))}`;
}
