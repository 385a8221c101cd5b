import { backendContract } from "../support/backend-contract.ts";
import { dataDir } from "../support/basics.ts";

backendContract("the embedded store, with the queue in it", () => ({ dataDir: dataDir() }));
