export let count = 0;
export const STEP = 2;
export function bump() { count += STEP; }
export default class { static kind = "counter"; }
export { count as "the count" };
