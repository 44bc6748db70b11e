// `forEach` of `Map` and of `Set`. It reads the table that `table.rs` describes.
(function (helpers) {
  "use strict";
  const { OWNER, FIRST, END, VALUE, ENTRY_SIZE, tableOf, positionAfterRebuild, notCallable } = helpers;

  return {
    forEach(callback, receiver = undefined) {
      let table = tableOf(this);
      if (typeof callback !== "function") notCallable(callback);
      for (let entry = table[FIRST]; entry < table[END]; ) {
        const key = table[entry];
        if (key !== table) $Call(callback, receiver, table[entry + VALUE], key, this);
        entry += ENTRY_SIZE;
        if (table[OWNER] !== undefined) {
          entry = positionAfterRebuild(table, entry);
          table = tableOf(this);
        }
      }
    },
  };
})
