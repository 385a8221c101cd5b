import { once } from "node:events";
import { connect } from "node:net";
import type { Settings } from "../../config/load.ts";
import { withDeadline } from "../../lib/deadline.ts";
import { proxiesIn } from "../../lib/proxy.ts";
import { check, type Finding } from "./finding.ts";

/** Only that it listens. Whether it lets Sitrep through shows in the checks of what lies behind it. */
export const checkProxies = ({ variables }: Settings): Promise<Finding[]> =>
  Promise.all(
    proxiesIn(variables).map(([name, { protocol, host, hostname, port }]) =>
      check(name, "Check the proxy's address, or unset it.", async () => {
        const socket = connect(Number(port) || (protocol === "https:" ? 443 : 80), hostname.replace(/^\[|\]$/g, ""));
        await withDeadline(5000, (signal) => once(socket, "connect", { signal })).finally(() => socket.destroy());
        const exceptions = variables.no_proxy ?? variables.NO_PROXY;
        return `${host}, for ${exceptions ? `all but ${exceptions}` : "every host, since NO_PROXY is not set"}`;
      }),
    ),
  );
