import { answer } from "./slow.mjs";
console.log("after slow", answer);
