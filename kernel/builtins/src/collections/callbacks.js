// `forEach` of `Map` and of `Set`. It is JavaScript so that the optimizer can inline the callback.
(function (helpers) {
  "use strict";
  const { notCallable, open, nextKey, currentValue } = helpers;

  return {
    forEach(callback, receiver = undefined) {
      const iterator = open(this);
      if (typeof callback !== "function") notCallable(callback);
      // No script can get hold of the iterator, so it can stand for "no more keys".
      for (let key; (key = nextKey(iterator)) !== iterator; ) {
        $Call(callback, receiver, currentValue(iterator), key, this);
      }
    },
  };
})
