export * from "../../bench/rig/programs.ts";
