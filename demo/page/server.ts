import { useEffect, useState } from "react";
import type { Act } from "../acts.ts";
import type { ShopView, WorkspaceView } from "../view.ts";

export interface Live {
  workspace?: WorkspaceView;
  shop?: ShopView;
  stopped?: boolean;
}

export function useLive(): Live {
  const [live, setLive] = useState<Live>({});
  useEffect(() => {
    const updates = new EventSource("updates");
    for (const name of ["workspace", "shop"]) {
      updates.addEventListener(name, ({ data }) =>
        setLive((old) => ({ ...old, stopped: false, [name]: JSON.parse(data) })),
      );
    }
    updates.onerror = () => setLive((old) => ({ ...old, stopped: true }));
    return () => updates.close();
  }, []);
  return live;
}

/** Returns a form's errors, by field. */
export async function act(what: Act): Promise<Record<string, string> | undefined> {
  const response = await fetch("acts", { method: "POST", body: JSON.stringify(what) });
  const { errors, problem }: { errors?: Record<string, string>; problem?: string } = await response.json();
  if (problem) alert(problem);
  return errors;
}
