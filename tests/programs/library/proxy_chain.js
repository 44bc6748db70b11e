// Code that is hot before any proxy exists must stay right when proxies arrive, and when they enter its chains.
class Animal {}
class Dog extends Animal {}
const top = {}, middle = Object.create(top), heir = Object.create(middle);
class List extends Array {}
const holey = List.from([1, 2, 3]);
delete holey[1];

const probes = {
  load: object => object.missing,
  element: object => object[1],
  store(object) { object.fresh = 1; return delete object.fresh && Object.hasOwn(object, "fresh"); },
  append(object) { object[7] = 1; const own = Object.hasOwn(object, 7); delete object[7]; return own; },
  has: object => 1 in object,
  isAnimal: object => object instanceof Animal,
  isArray: object => Array.isArray(object),
  keys(object) { let text = ""; for (const key in object) text += key; return text; },
  visits(object) { let count = 0; Array.prototype.forEach.call(object, () => count++); return count; },
  search: object => Array.prototype.indexOf.call(object, "trapped"),
};
function probe(label, ...objects) {
  const results = Object.values(probes).map(run => objects.map(object => {
    for (let round = 0; round < 60; round++) run(object);
    return run(object);
  }).join("/"));
  console.log(label, results.join(" "));
}

probe("before", heir, holey, new Dog());
const proxy = new Proxy({ inherited: 1 }, {
  get: (target, key) => key === "length" || typeof key === "symbol" ? undefined : "trapped",
  set: () => true,
  has: () => true,
  getPrototypeOf: () => Dog.prototype,
});
probe("elsewhere", heir, holey, new Dog());
probe("itself", proxy, new Proxy([1], {}), Object.create(proxy), Object.setPrototypeOf([1, , 3], proxy));
Object.setPrototypeOf(top, proxy);
Object.setPrototypeOf(List.prototype, proxy);
probe("above", heir, holey, new Dog());
Object.setPrototypeOf(Animal, new Proxy({}, { get: (target, key) => key === Symbol.hasInstance ? () => true : target[key] }));
console.log(probes.isAnimal(1));
