// What was folded from a prototype or a global is dropped when it changes.
const warm = step => { for (let i = 0; i < 1500; i++) step(i); };
function Animal() {}
Animal.prototype.speak = function () { return "..."; };
function Dog() {}
Dog.prototype = Object.create(Animal.prototype);
const dog = new Dog();
const speak = animal => animal.speak(), missing = animal => animal.later, isDog = value => value instanceof Dog;
const name = (animal, text) => { animal.name = text; return animal.name; };
warm(() => { speak(dog); missing(dog); isDog(dog); name(new Dog(), "Rex"); });
Dog.prototype.speak = () => "woof";
Object.prototype.later = "here";
Object.defineProperty(Animal.prototype, "name", { get: () => "nameless", set() {} });
console.log(speak(dog), missing(dog), name(new Dog(), "Rex"), isDog(dog), isDog(3));
delete Object.prototype.later;
Dog.prototype = {};
console.log(isDog(dog), isDog(new Dog()));
Object.defineProperty(Dog, Symbol.hasInstance, { value: value => value === 3 });
console.log(isDog(3));

class Base { who() { return "base"; } }
class Derived extends Base { who() { return "derived of " + super.who(); } }
const derived = new Derived(), who = () => derived.who();
warm(who);
Object.setPrototypeOf(Derived.prototype, { who: () => "another" });
console.log(who());

// Closures of one literal are not watched, so their `prototype` is read each time.
const classes = [0, 1, 2, 3].map(() => function () {}), prototypeOf = made => made.prototype;
const instance = new classes[0]();
warm(i => prototypeOf(classes[i & 1]));
classes[3].prototype = 5;
console.log(prototypeOf(classes[0]) === Object.getPrototypeOf(instance), classes.map(made => typeof prototypeOf(made)));
