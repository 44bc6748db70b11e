export * from "./counter.mjs";
export * as counter from "../parts/counter.mjs";
export { default as Counter } from "./counter.mjs";
export default function () { return this; }
