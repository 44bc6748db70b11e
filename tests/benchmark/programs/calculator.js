// Scans, parses and evaluates expressions: characters, inheritance and polymorphic calls.
class Expression {
  constructor(size) { this.size = size; }
}
class Literal extends Expression {
  constructor(value) { super(1); this.value = value; }
  evaluate() { return this.value; }
}
class Variable extends Expression {
  constructor(index) { super(1); this.index = index; }
  evaluate(variables) { return variables[this.index]; }
}
class Binary extends Expression {
  constructor(left, right) { super(left.size + right.size + 1); this.left = left; this.right = right; }
}
class Sum extends Binary {
  evaluate(variables) { return (this.left.evaluate(variables) + this.right.evaluate(variables)) % 10007; }
}
class Product extends Binary {
  evaluate(variables) { return (this.left.evaluate(variables) * this.right.evaluate(variables)) % 10007; }
}

class Parser {
  constructor(text) { this.text = text; this.at = 0; }
  accept(character) {
    if (this.at === this.text.length || this.text[this.at] !== character) return false;
    this.at++;
    return true;
  }
  sum() {
    let result = this.product();
    while (this.accept("+")) result = new Sum(result, this.product());
    return result;
  }
  product() {
    let result = this.atom();
    while (this.accept("*")) result = new Product(result, this.atom());
    return result;
  }
  atom() {
    if (this.accept("(")) {
      const inner = this.sum();
      if (!this.accept(")")) throw new SyntaxError(`expected ) at ${this.at}`);
      return inner;
    }
    const code = this.text.charCodeAt(this.at++);
    return code >= 97 ? new Variable(code - 97) : new Literal(code - 48);
  }
}

let seed = 7;
function below(limit) { seed = (seed * 75 + 74) % 65537; return seed % limit; }
function write(depth) {
  if (depth === 0) return "abc123456"[below(9)];
  return `(${write(depth - 1)}${below(2) ? "+" : "*"}${write(depth - 1)})`;
}

let total = 0;
for (let round = 0; round < 1500; round++) {
  const tree = new Parser(write(8)).sum();
  for (let i = 0; i < 40; i++) total = (total + tree.size + tree.evaluate([i, round, 3])) % 1000003;
}
console.log(total);
