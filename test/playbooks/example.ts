import { loadPlaybooks } from "../../src/playbooks/load.ts";
import { parsePlaybook } from "../../src/playbooks/parse.ts";

export const SOURCE = `---
name: queue-backlog
classification: standard
applicableSymptoms:
  - consumer lag growing
  - 429
  - error: queue full
prerequisites:
  - \`kubectl\` access: read: all
---
# Queue backlog

## Step 1: Look
blastRadius: safe  # only reads
execute:
  - \`kubectl logs deploy/{{service}}\`
  - Compare \`lag\` with
    last week.
    - Per partition too.

## Step 2: Scale
blastRadius: risky
precondition-check:
  - \`kubectl get deploy/worker -o go-template='{{range .items}}x{{end}}'\`
execute:
  - \`kubectl scale deploy/worker --replicas=6\`
postcondition-check:
  - Lag falls.
rollback:
  - \`kubectl scale deploy/worker --replicas=3\`

## Notes
- \`kubectl delete deploy/worker\`
`;
export const { playbook } = parsePlaybook(SOURCE);
export const commandsOf = (list) => list.map(({ command }) => command);
export const shipped = loadPlaybooks({ folders: [], shipped: true }, ".");
