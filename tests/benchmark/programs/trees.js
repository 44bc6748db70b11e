// A persistent search tree: recursion, and much allocation beside a live heap.
class Node {
  constructor(left, key, right) { this.left = left; this.key = key; this.right = right; }
  static insert(node, key) {
    if (node === null) return new Node(null, key, null);
    if (key < node.key) return new Node(Node.insert(node.left, key), node.key, node.right);
    if (key > node.key) return new Node(node.left, node.key, Node.insert(node.right, key));
    return node;
  }
  get height() {
    return 1 + Math.max(this.left === null ? 0 : this.left.height, this.right === null ? 0 : this.right.height);
  }
}

let seed = 1, total = 0;
for (let round = 0; round < 25; round++) {
  let root = null;
  for (let i = 0; i < 40000; i++) {
    seed = (Math.imul(seed, 1103515245) + 12345) & 0x3fffffff;
    root = Node.insert(root, seed >> 8);
  }
  total += root.height;
}
console.log(total);
