// The iterator of a `Map` or a `Set`. It reads the table that `table.rs` describes.
(function (helpers) {
  "use strict";
  const { SOURCE, POSITION, YIELDS, KEYS, VALUES } = helpers;
  const { OWNER, END, VALUE, ENTRY_SIZE, tableOf, positionAfterRebuild } = helpers;

  return {
    next() {
      let table = this[SOURCE], value, done = true;
      if (table !== undefined) {
        let entry = this[POSITION];
        if (table[OWNER] !== undefined) {
          entry = positionAfterRebuild(table, entry);
          this[SOURCE] = table = tableOf(table[OWNER]);
        }
        const end = table[END], yields = this[YIELDS];
        while (entry < end && table[entry] === table) entry += ENTRY_SIZE;
        if (entry < end) {
          const key = table[entry];
          value = yields === KEYS ? key : yields === VALUES ? table[entry + VALUE] : [key, table[entry + VALUE]];
          done = false;
          this[POSITION] = entry + ENTRY_SIZE;
        } else {
          this[SOURCE] = undefined;
        }
      }
      return { value, done };
    },
  };
})
