// The Web Worker's script.

import { hasRung } from "./alarm.js";
import { Host } from "./host.js";
import type { ToWorker } from "./messages.js";

const host = new Host((message) => postMessage(message), hasRung);
addEventListener("message", ({ data }: MessageEvent<ToWorker>) => {
  host.handle(data);
  if (data.kind === "start") host.handle({ kind: "rehearse" });
});
