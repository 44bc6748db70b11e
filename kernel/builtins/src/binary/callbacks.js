// The typed array methods that call a function for each element. A typed array has no holes, and these go by the
// length that it really has, whatever its `length` property says.
(function (helpers) {
  "use strict";
  const { lengthOf, notCallable, speciesTypedArray, sortAsNumbers, copyOf } = helpers;
  const NOTHING_TO_REDUCE = "Reduce of empty array with no initial value";

  function lengthToVisit(array, callback) {
    const length = lengthOf(array);
    if (typeof callback !== "function") notCallable(callback);
    return length;
  }

  // V8 has a plain merge sort for typed arrays. Both lists hold the items, and `target` ends with them in order.
  function mergeSort(source, target, start, end, compare) {
    if (end - start < 2) return;
    const middle = (start + end) >> 1;
    mergeSort(target, source, start, middle, compare);
    mergeSort(target, source, middle, end, compare);
    for (let place = start, left = start, right = middle; place < end; place++) {
      const takesRight = left === middle || (right < end && +compare(source[left], source[right]) > 0);
      target[place] = takesRight ? source[right++] : source[left++];
    }
  }

  function sorted(array, compare) {
    if (compare === undefined) return sortAsNumbers(array);
    if (typeof compare !== "function") $ThrowTypeError("The comparison function must be either a function or undefined");
    const length = lengthOf(array), items = copyOf(array);
    mergeSort(copyOf(array), items, 0, length, compare);
    for (let index = 0; index < length; index++) array[index] = items[index];
    return array;
  }

  // The first index whose element makes the callback's answer as truthy as `wanted`, or -1.
  function search(array, callback, receiver, wanted) {
    const length = lengthToVisit(array, callback);
    for (let index = 0; index < length; index++) {
      if (!$Call(callback, receiver, array[index], index, array) !== wanted) return index;
    }
    return -1;
  }

  return {
    forEach(callback, receiver = undefined) {
      const length = lengthToVisit(this, callback);
      for (let index = 0; index < length; index++) $Call(callback, receiver, this[index], index, this);
    },

    map(callback, receiver = undefined) {
      const length = lengthToVisit(this, callback), result = speciesTypedArray(this, length);
      for (let index = 0; index < length; index++) result[index] = $Call(callback, receiver, this[index], index, this);
      return result;
    },

    filter(callback, receiver = undefined) {
      const length = lengthToVisit(this, callback), items = [];
      for (let index = 0; index < length; index++) {
        const value = this[index];
        if ($Call(callback, receiver, value, index, this)) $Define(items, items.length, value);
      }
      const result = speciesTypedArray(this, items.length);
      for (let index = 0; index < items.length; index++) result[index] = items[index];
      return result;
    },

    some(callback, receiver = undefined) { return search(this, callback, receiver, true) >= 0; },
    every(callback, receiver = undefined) { return search(this, callback, receiver, false) < 0; },
    findIndex(callback, receiver = undefined) { return search(this, callback, receiver, true); },

    find(callback, receiver = undefined) {
      const length = lengthToVisit(this, callback);
      for (let index = 0; index < length; index++) {
        const value = this[index];
        if ($Call(callback, receiver, value, index, this)) return value;
      }
    },

    findLast(callback, receiver = undefined) {
      for (let index = lengthToVisit(this, callback) - 1; index >= 0; index--) {
        const value = this[index];
        if ($Call(callback, receiver, value, index, this)) return value;
      }
    },

    findLastIndex(callback, receiver = undefined) {
      for (let index = lengthToVisit(this, callback) - 1; index >= 0; index--) {
        if ($Call(callback, receiver, this[index], index, this)) return index;
      }
      return -1;
    },

    reduce(callback, total = undefined) {
      const length = lengthToVisit(this, callback);
      let index = 0;
      if ($ArgumentCount() < 2) total = length > 0 ? this[index++] : $ThrowTypeError(NOTHING_TO_REDUCE);
      for (; index < length; index++) total = callback(total, this[index], index, this);
      return total;
    },

    reduceRight(callback, total = undefined) {
      let index = lengthToVisit(this, callback) - 1;
      if ($ArgumentCount() < 2) total = index >= 0 ? this[index--] : $ThrowTypeError(NOTHING_TO_REDUCE);
      for (; index >= 0; index--) total = callback(total, this[index], index, this);
      return total;
    },

    sort(compare) { return sorted(this, compare); },
    toSorted(compare) { return sorted(copyOf(this), compare); },
  };
})
