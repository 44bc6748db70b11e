console.log("runs once");
await 0;
throw new RangeError("failed");
