import type { ReactElement } from "react";
import type { FaultName } from "../shop/faults.ts";
import type { ShopView } from "../view.ts";
import { act } from "./server.ts";

const SECONDS = 90;

const Faults = ({ faults, secondsUntilReady }: Pick<ShopView, "faults" | "secondsUntilReady">): ReactElement => (
  <>
    <h2>{secondsUntilReady > 0 ? `Learning what is normal: ${secondsUntilReady} s` : "Break it"}</h2>
    {faults.map(({ name, label, story }) => (
      <button
        type="button"
        key={name}
        disabled={secondsUntilReady > 0}
        onClick={() => act({ kind: "break", fault: name as FaultName })}
      >
        <b>{label}</b>
        <small>{story}</small>
      </button>
    ))}
  </>
);

export function ShopPanel({ errorRatios, secondsUntilReady, faults, hasModel }: ShopView): ReactElement {
  const failing = Math.round((errorRatios.at(-1) ?? 0) * 100);
  const points = errorRatios.map((ratio, index) => `${SECONDS - errorRatios.length + index},${28 - ratio * 26}`);
  return (
    <section className={failing > 0 ? "shop broken" : "shop"}>
      <h2>The shop</h2>
      <output>{failing > 0 ? `${failing}% of orders failing` : "Taking orders"}</output>
      <svg
        viewBox={`0 0 ${SECONDS} 30`}
        preserveAspectRatio="none"
        role="img"
        aria-label="Failing orders, last 90 seconds"
      >
        <polyline points={points.join(" ")} />
      </svg>
      {failing > 0 ? (
        <button type="button" onClick={() => act({ kind: "reset" })}>
          <b>Repair it by hand</b>
          <small>Then close the incident yourself.</small>
        </button>
      ) : (
        <Faults faults={faults} secondsUntilReady={secondsUntilReady} />
      )}
      <p>
        {hasModel
          ? "Triage answers first, then Claude digs."
          : "Triage diagnoses alone. Set ANTHROPIC_API_KEY to add Claude."}
      </p>
    </section>
  );
}
