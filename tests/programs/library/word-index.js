// A small program in today's style: classes, collections, regular expressions, generators and JSON together.
const TOKEN = /\s*(?:(?<word>[a-z]+)|(?<number>\d+)|\S)/iy;

function* tokens(text) {
  for (let match; (match = TOKEN.exec(text)); ) if (match.groups.word) yield match.groups.word.toLowerCase();
}

class Index {
  #postings = new Map();

  constructor() {
    this.add = this.add.bind(this);
  }

  add({ id, text }) {
    for (const word of tokens(text)) {
      if (!this.#postings.has(word)) this.#postings.set(word, new Set());
      this.#postings.get(word).add(id);
    }
  }

  search(...words) {
    const [first, ...rest] = words.map(word => this.#postings.get(word) ?? new Set());
    return [...first].filter(id => rest.every(ids => ids.has(id)));
  }

  toJSON() {
    const counts = [...this.#postings].map(([word, { size }]) => [word, size]);
    return Object.fromEntries(counts.sort(([a, m], [b, n]) => n - m || a.localeCompare(b)).slice(0, 5));
  }
}

const words = "guard shape inline deopt frame Smi double cache stub graph phi loop".split(" ");
const documents = Array.from({ length: 60 }, (_, id) => ({
  id,
  text: words.filter((_, place) => id % (place + 2) === 0).join(`, ${id} `),
}));

const index = new Index();
JSON.parse(JSON.stringify(documents)).forEach(index.add);
console.log(index.search("guard", "shape"), index.search("phi", "missing"), index.add.name, index.add.length);
console.log(JSON.stringify({ index }, null, 1).replace(/\s+/g, " "));
