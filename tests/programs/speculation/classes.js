// Inlined constructors, accessors and private names survive a deopt in the middle.
const warm = step => { for (let i = 0; i < 1500; i++) step(i); };
const log = [];
class Account {
  #balance = 0;
  constructor(start) { this.#balance = start * 2; }
  get balance() { return this.#balance + 1; }
  set balance(amount) { this.#balance = amount - 1; return "ignored"; }
  static peek(account) { return account.#balance; }
}
class Savings extends Account { rate = 2; constructor(start, extra) { super(start); this.extra = extra + 1; } }
class Junior extends Savings {}
const open = (start, extra) => new Junior(start, extra);
const assign = (account, amount) => 10 + (account.balance = amount) + account.balance;
warm(i => { assign(open(i, 1), i); Account.peek(open(i, 1)); });
const odd = open({ valueOf() { log.push("once"); return 0.25; } }, "x");
console.log(odd.balance, odd.extra, odd.rate, odd instanceof Junior, log);
console.log(assign(open(1, 1), "5"));
try { Account.peek({}); } catch (error) { console.log(error.name); }

function Either(result) { this.own = true; return result; }
const either = result => new Either(result);
warm(either);
console.log(either({ other: true }), either(null).own);

// Default constructors hand on any number of arguments, also where the parent is not known.
class Counting { constructor(...given) { this.given = given; this.target = new.target.name; if (given[0] === "own") return { own: true }; } }
const heir = Parent => class Heir extends Parent {};
const heirs = [heir(Counting), heir(heir(Counting)), heir(Array), heir(Error), class Last extends class extends Counting {} {}];
for (let i = 0; i < 3000; i++) new heirs[i % heirs.length](i & 3, 1);
for (const given of [[], ["own"], [1, 2, 3, 4, 5, 6]]) console.log(heirs.map(Heir => JSON.stringify(new Heir(...given))).join(" "));

// A default constructor does not spread its arguments, so a replaced iterator never sees them.
Array.prototype[Symbol.iterator] = function* () { yield "replaced"; };
console.log(new heirs[0](1, 2).given);
