// Planets under gravity, with immutable vectors: double fields and short-lived objects.
class Vector {
  constructor(x, y, z) { this.x = x; this.y = y; this.z = z; }
  plus(other) { return new Vector(this.x + other.x, this.y + other.y, this.z + other.z); }
  minus(other) { return new Vector(this.x - other.x, this.y - other.y, this.z - other.z); }
  times(factor) { return new Vector(this.x * factor, this.y * factor, this.z * factor); }
  dot(other) { return this.x * other.x + this.y * other.y + this.z * other.z; }
  get length() { return Math.sqrt(this.dot(this)); }
}

class Body {
  constructor(mass, position, velocity) { this.mass = mass; this.position = position; this.velocity = velocity; }
  attract(other, step) {
    const offset = other.position.minus(this.position);
    const distance = offset.length;
    const pull = offset.times(step / (distance * distance * distance));
    this.velocity = this.velocity.plus(pull.times(other.mass));
    other.velocity = other.velocity.minus(pull.times(this.mass));
  }
  move(step) { this.position = this.position.plus(this.velocity.times(step)); }
}

class System {
  constructor(count) {
    this.bodies = [new Body(1.5, new Vector(0.001, 0.001, 0.001), new Vector(0.001, 0.001, 0.001))];
    for (let i = 1; i < count; i++) {
      const radius = 0.5 + i * 1.25;
      this.bodies.push(new Body(1e-5, new Vector(radius, 0.01, 0.01), new Vector(0.01, Math.sqrt(1.5 / radius), 0.01)));
    }
  }
  advance(step) {
    const bodies = this.bodies;
    for (let i = 0; i < bodies.length; i++) {
      for (let j = i + 1; j < bodies.length; j++) bodies[i].attract(bodies[j], step);
    }
    for (const body of bodies) body.move(step);
  }
}

const system = new System(8);
for (let i = 0; i < 300000; i++) system.advance(0.001);
console.log(system.bodies[3].position.length.toFixed(6));
