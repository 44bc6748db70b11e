// The typed array methods that call a function for each element: the array methods, behind a check of `this`.
(function (helpers) {
  "use strict";
  const { checked, speciesTypedArray, sortAsNumbers, copyOf } = helpers;
  const { forEach, some, every, find, findIndex, findLast, findLastIndex } = Array.prototype;
  const { map, filter, reduce, reduceRight, sort } = Array.prototype;

  function resultLike(array, items) {
    const result = speciesTypedArray(array, items.length);
    for (let index = 0; index < items.length; index++) result[index] = items[index];
    return result;
  }

  function sorted(array, compare) {
    return compare === undefined ? sortAsNumbers(array) : $Call(sort, array, compare);
  }

  return {
    forEach(callback, receiver = undefined) { $Call(forEach, checked(this), callback, receiver); },
    some(callback, receiver = undefined) { return $Call(some, checked(this), callback, receiver); },
    every(callback, receiver = undefined) { return $Call(every, checked(this), callback, receiver); },
    find(callback, receiver = undefined) { return $Call(find, checked(this), callback, receiver); },
    findIndex(callback, receiver = undefined) { return $Call(findIndex, checked(this), callback, receiver); },
    findLast(callback, receiver = undefined) { return $Call(findLast, checked(this), callback, receiver); },
    findLastIndex(callback, receiver = undefined) { return $Call(findLastIndex, checked(this), callback, receiver); },
    map(callback, receiver = undefined) { return resultLike(this, $Call(map, checked(this), callback, receiver)); },
    filter(callback, receiver = undefined) { return resultLike(this, $Call(filter, checked(this), callback, receiver)); },
    reduce(callback, total = undefined) {
      checked(this);
      return $ArgumentCount() < 2 ? $Call(reduce, this, callback) : $Call(reduce, this, callback, total);
    },
    reduceRight(callback, total = undefined) {
      checked(this);
      return $ArgumentCount() < 2 ? $Call(reduceRight, this, callback) : $Call(reduceRight, this, callback, total);
    },
    sort(compare) { return sorted(checked(this), compare); },
    toSorted(compare) { return sorted(copyOf(this), compare); },
  };
})
