// `Array.fromAsync`, as a function of the class to make and the method's own arguments.
(function (ITERATOR, ASYNC_ITERATOR, define, lengthOf) {
  "use strict";
  return async function fromAsync(Class, items, mapper, receiver) {
    if (mapper !== undefined && typeof mapper !== "function") $ThrowTypeError("The mapper is not a function");
    const asyncMethod = items[ASYNC_ITERATOR];
    const method = asyncMethod ?? items[ITERATOR];
    let result, index = 0;
    if (method == null) {
      const list = $ToObject(items), length = lengthOf(list);
      for (result = new Class(length); index < length; index++) {
        const item = await list[index];
        define(result, index, mapper ? await $CallWithArray(receiver, mapper, [item, index]) : item);
      }
    } else {
      if (typeof method !== "function") $ThrowTypeError("The iterator method is not a function");
      result = new Class();
      // The method has been read, and must not be read again.
      const key = asyncMethod == null ? ITERATOR : ASYNC_ITERATOR;
      for await (const item of { __proto__: null, [key]: () => $CallWithArray(items, method, []) }) {
        define(result, index, mapper ? await $CallWithArray(receiver, mapper, [item, index]) : item);
        index++;
      }
    }
    result.length = index;
    return result;
  };
})
