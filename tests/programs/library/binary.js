// ArrayBuffer, the typed arrays and DataView.
const log = console.log;
const fails = (...actions) => log(actions.map(action => { try { action(); return "no error"; } catch (error) { return error.name; } }).join(" "));

const kinds = [Int8Array, Uint8Array, Uint8ClampedArray, Int16Array, Uint16Array, Int32Array, Uint32Array, Float32Array, Float64Array];
for (const Kind of kinds) {
  const array = new Kind([300, -1, 2.5, "7", NaN]);
  log(array, Kind.BYTES_PER_ELEMENT, array.byteLength, array.toSorted().join(), array.toReversed().join(), new Kind(5).fill(3, 1).join());
}
const buffer = new ArrayBuffer(8), bytes = new Uint8Array(buffer), words = new Uint16Array(buffer, 2, 2);
bytes.set([1, 2, 3, 4, 5, 6]);
log(words, words.byteOffset, words.buffer === buffer, buffer.slice(1, -4), ArrayBuffer.isView(words), words[2]);
bytes.set(bytes.subarray(0, 4), 1);
log(bytes.join(""), bytes.copyWithin(0, 3).join(""), bytes.slice(-4).join(""), bytes.indexOf(6), bytes.includes(9), bytes.at(0), bytes.with(0, 257)[0]);
words.set(bytes.subarray(1, 3));
log(words, words.map(word => word * 2), bytes.filter(byte => byte > 4), bytes.reduce((sum, byte) => sum + byte), [...words.entries()]);
log(Int8Array.from("123", digit => -digit).sort((a, b) => a - b), Float32Array.of(0.1), new Uint8Array(new Set([1])), new Int8Array(words));

const view = new DataView(buffer, 0);
view.setFloat64(0, Math.PI);
log(view.getUint32(0).toString(16), view.getInt16(2, true), view.getInt8(3), view.getFloat32(0), view.getFloat64(0));
view.setInt32(4, -2, true);
log(new DataView(buffer, 4, 2));
fails(
  () => new Uint16Array(buffer, 1), () => new Uint8Array(buffer, 4, 5), () => new Uint8Array(-1), () => Uint8Array(1), () => bytes.set([1], 8),
  () => view.getInt16(7), () => new DataView(buffer, 9), () => new DataView({}), () => bytes.map.call([], log), () => new ArrayBuffer(2 ** 50),
);
bytes[-1] = bytes[0.5] = bytes.label = 1;
log(bytes[-1], bytes[0.5], bytes.label);

// A subclass may give `length` another meaning.
class Vector extends Float64Array { length() { return Math.hypot(...this); } }
const vector = new Vector([3, 4]), [across, up] = vector;
console.log(vector.length(), across, up, [...vector.entries()], vector.join(), vector.at(-1), vector.indexOf(4), vector.includes(3));
