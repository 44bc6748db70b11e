// The iterator of a string, which gives one code point at a time.
(function (helpers) {
  "use strict";
  const { SOURCE, POSITION } = helpers;
  const { charCodeAt } = String.prototype;
  const SURROGATE_MASK = 0xfc00, LEADING = 0xd800, TRAILING = 0xdc00;

  return {
    next() {
      const string = this[SOURCE];
      let index = this[POSITION], value;
      const done = index >= string.length;
      if (!done) {
        const isLeading = ($Call(charCodeAt, string, index) & SURROGATE_MASK) === LEADING;
        value = string[index++];
        if (isLeading && ($Call(charCodeAt, string, index) & SURROGATE_MASK) === TRAILING) value += string[index++];
        this[POSITION] = index;
      }
      return { value, done };
    },
  };
})
