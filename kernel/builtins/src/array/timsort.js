// Timsort, step for step as V8 does it. Any stable sort gives the same order for a sound comparison; this one also
// asks the same questions, so a comparison that counts, logs or contradicts itself gets what it gets in Node.
//
// The items are cut into runs that are in order already, short ones are lengthened by insertion, and neighbours of
// like length are merged. A merge in which one side keeps winning starts to gallop: it searches for where that ends.
(function () {
  "use strict";
  const WINS_TO_GALLOP = 7;

  // The end of the run at `start`. One that falls is turned round.
  function endOfRun(items, start, length, compare) {
    if (start + 1 === length) return length;
    const falls = +compare(items[start + 1], items[start]) < 0;
    let end = start + 2;
    while (end < length && +compare(items[end], items[end - 1]) < 0 === falls) end++;
    for (let low = start, high = end - 1; falls && low < high; low++, high--) {
      const item = items[low];
      items[low] = items[high];
      items[high] = item;
    }
    return end;
  }

  function insertEach(items, start, next, end, compare) {
    for (; next < end; next++) {
      const item = items[next];
      let low = start, high = next;
      while (low < high) {
        const middle = (low + high) >> 1;
        if (+compare(item, items[middle]) < 0) high = middle;
        else low = middle + 1;
      }
      for (let place = next; place > low; place--) items[place] = items[place - 1];
      items[low] = item;
    }
  }

  function precedes(item, key, winsTies, compare) {
    return winsTies ? !(+compare(key, item) < 0) : +compare(item, key) < 0;
  }

  // The first place from `start` to `end` whose item does not precede `key`, sought in doubling steps from `hint`.
  function gallop(items, start, end, hint, key, winsTies, compare) {
    let low = hint, high = hint, step = 1;
    if (precedes(items[hint], key, winsTies, compare)) {
      for (; hint + step < end && precedes(items[hint + step], key, winsTies, compare); step += step + 1) low = hint + step;
      high = hint + step < end ? hint + step : end;
    } else {
      for (; hint - step >= start && !precedes(items[hint - step], key, winsTies, compare); step += step + 1) high = hint - step;
      low = hint - step >= start ? hint - step : start - 1;
    }
    for (low++; low < high; ) {
      const middle = (low + high) >> 1;
      if (precedes(items[middle], key, winsTies, compare)) low = middle + 1;
      else high = middle;
    }
    return high;
  }

  // The left run waits in `spare`. Its last item is known to go last, and the right run's first to go first.
  // `patience` is how many wins in a row start a gallop; what the merge has made of it is the result.
  function mergeUpward(items, spare, place, right, end, patience, compare) {
    const last = right - place - 1;
    for (let index = 0; index <= last; index++) spare[index] = items[place + index];
    let left = 0;
    items[place++] = items[right++];
    merging: while (left < last && right < end) {
      let leftWins = 0, rightWins = 0;
      while (leftWins < patience && rightWins < patience) {
        if (+compare(items[right], spare[left]) < 0) {
          items[place++] = items[right++];
          rightWins++, leftWins = 0;
          if (right === end) break merging;
        } else {
          items[place++] = spare[left++];
          leftWins++, rightWins = 0;
          if (left === last) break merging;
        }
      }
      patience++;
      do {
        if (patience > 1) patience--;
        leftWins = gallop(spare, left, last + 1, left, items[right], true, compare) - left;
        for (let count = leftWins; count > 0; count--) items[place++] = spare[left++];
        if (left >= last) break merging;
        items[place++] = items[right++];
        if (right === end) break merging;
        rightWins = gallop(items, right, end, right, spare[left], false, compare) - right;
        for (let count = rightWins; count > 0; count--) items[place++] = items[right++];
        if (right === end) break merging;
        items[place++] = spare[left++];
        if (left === last) break merging;
      } while (leftWins >= WINS_TO_GALLOP || rightWins >= WINS_TO_GALLOP);
      patience++;
    }
    while (right < end) items[place++] = items[right++];
    while (left <= last) items[place++] = spare[left++];
    return patience;
  }

  // The same from the top down, for when the right run is the shorter.
  function mergeDownward(items, spare, start, middle, end, patience, compare) {
    let left = middle - 1, right = end - middle - 1, place = end - 1;
    for (let index = 0; index <= right; index++) spare[index] = items[middle + index];
    items[place--] = items[left--];
    merging: while (right > 0 && left >= start) {
      let leftWins = 0, rightWins = 0;
      while (leftWins < patience && rightWins < patience) {
        if (+compare(spare[right], items[left]) < 0) {
          items[place--] = items[left--];
          leftWins++, rightWins = 0;
          if (left < start) break merging;
        } else {
          items[place--] = spare[right--];
          rightWins++, leftWins = 0;
          if (right === 0) break merging;
        }
      }
      patience++;
      do {
        if (patience > 1) patience--;
        leftWins = left + 1 - gallop(items, start, left + 1, left, spare[right], true, compare);
        for (let count = leftWins; count > 0; count--) items[place--] = items[left--];
        if (left < start) break merging;
        items[place--] = spare[right--];
        if (right === 0) break merging;
        rightWins = right + 1 - gallop(spare, 0, right + 1, right, items[left], false, compare);
        for (let count = rightWins; count > 0; count--) items[place--] = spare[right--];
        if (right <= 0) break merging;
        items[place--] = items[left--];
        if (left < start) break merging;
      } while (leftWins >= WINS_TO_GALLOP || rightWins >= WINS_TO_GALLOP);
      patience++;
    }
    while (left >= start) items[place--] = items[left--];
    while (right >= 0) items[place--] = spare[right--];
    return patience;
  }

  function merge(items, spare, start, middle, end, patience, compare) {
    // What is in its place already, at either end, takes no part.
    start = gallop(items, start, middle, start, items[middle], true, compare);
    if (start === middle) return patience;
    end = gallop(items, middle, end, end - 1, items[middle - 1], false, compare);
    if (end === middle) return patience;
    if (middle - start <= end - middle) return mergeUpward(items, spare, start, middle, end, patience, compare);
    return mergeDownward(items, spare, start, middle, end, patience, compare);
  }

  // From 32 to 64, and such that the runs number a power of two or just under.
  function shortestRun(length) {
    let hasRemainder = 0;
    for (; length >= 64; length >>= 1) hasRemainder |= length & 1;
    return length + hasRemainder;
  }

  // Which of the waiting runs is to be merged with the one after it, or -1. Run i starts at `bounds[i]`.
  // Until the end, they wait as long as each is longer than the next two together.
  function dueRun(bounds, count, isFinal) {
    if (count < 2) return -1;
    const first = count > 3 ? bounds[count - 3] - bounds[count - 4] : 0, second = count > 2 ? bounds[count - 2] - bounds[count - 3] : 0;
    const third = bounds[count - 1] - bounds[count - 2], fourth = bounds[count] - bounds[count - 1];
    if (isFinal || (count > 2 && second <= third + fourth) || (count > 3 && first <= second + third)) {
      return count > 2 && second < fourth ? count - 3 : count - 2;
    }
    return third <= fourth ? count - 2 : -1;
  }

  return {
    // `spare` has room for half of the items.
    timsort(items, spare, compare) {
      const length = items.length, shortest = shortestRun(length), bounds = [0];
      let count = 0, patience = WINS_TO_GALLOP;
      for (let start = 0; start < length || count > 1; ) {
        const isFinal = start === length;
        if (!isFinal) {
          const natural = endOfRun(items, start, length, compare), least = length - start < shortest ? length : start + shortest;
          insertEach(items, start, natural, least, compare);
          start = natural > least ? natural : least;
          $Define(bounds, ++count, start);
        }
        for (let run; (run = dueRun(bounds, count, isFinal)) >= 0; count--) {
          patience = merge(items, spare, bounds[run], bounds[run + 1], bounds[run + 2], patience, compare);
          for (let later = run + 1; later < count; later++) bounds[later] = bounds[later + 1];
        }
      }
    },
  };
})
