// Shortest paths on a grid: a binary heap with a callback, for-of, destructuring and Map.
class Heap {
  constructor(isBefore) { this.items = []; this.isBefore = isBefore; }
  get size() { return this.items.length; }
  push(item) {
    const items = this.items;
    let index = items.push(item) - 1;
    while (index > 0 && this.isBefore(item, items[(index - 1) >> 1])) {
      items[index] = items[(index - 1) >> 1];
      index = (index - 1) >> 1;
    }
    items[index] = item;
  }
  pop() {
    const items = this.items, first = items[0], last = items.pop();
    if (items.length === 0) return first;
    let index = 0;
    for (let child = 1; child < items.length; child = 2 * index + 1) {
      if (child + 1 < items.length && this.isBefore(items[child + 1], items[child])) child++;
      if (!this.isBefore(items[child], last)) break;
      items[index] = items[child];
      index = child;
    }
    items[index] = last;
    return first;
  }
}

class Place {
  constructor() { this.roads = []; }
  connect(to, cost) { this.roads.push({ to, cost }); to.roads.push({ to: this, cost }); }
  distances() {
    const settled = new Map(), frontier = new Heap((a, b) => a.distance < b.distance);
    frontier.push({ place: this, distance: 0 });
    while (frontier.size > 0) {
      const { place, distance } = frontier.pop();
      if (settled.has(place)) continue;
      settled.set(place, distance);
      for (const { to, cost } of place.roads) {
        if (!settled.has(to)) frontier.push({ place: to, distance: distance + cost });
      }
    }
    return settled;
  }
}

const SIDE = 60, places = [];
for (let i = 0; i < SIDE * SIDE; i++) {
  places.push(new Place());
  if (i % SIDE > 0) places[i].connect(places[i - 1], 1 + (i * 7919) % 13);
  if (i >= SIDE) places[i].connect(places[i - SIDE], 1 + (i * 104729) % 11);
}
let total = 0;
for (let i = 0; i < 300; i++) total += places[i * 11].distances().get(places[places.length - 1 - i]);
console.log(total);
