import { createRequire } from "node:module";
import type { DrawChart } from "../incident/recovery/chart.ts";
import { recoverySvg } from "./recovery-svg.ts";

export const drawChart: DrawChart = async (chart) => {
  // Loaded here so that a platform without the native module loses only its charts.
  const { renderAsync } = await import("@resvg/resvg-js");
  const fontFiles = [createRequire(import.meta.url).resolve("dejavu-fonts-ttf/ttf/DejaVuSans.ttf")];
  const font = { loadSystemFonts: false, fontFiles, defaultFontFamily: "DejaVu Sans" };
  return (await renderAsync(recoverySvg(chart), { font })).asPng().toString("base64");
};
