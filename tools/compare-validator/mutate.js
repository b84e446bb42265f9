// Seeded changes to a model. Some break it and some do not.

/** @typedef {import("./files.js").Model} Model */
/** @typedef {{ owner: any, key: string, pointer: string }} Place */

export class Random {
  /** @param {number} seed */
  constructor(seed) {
    this.state = seed;
  }

  /**
   * A whole number from 0, by SplitMix32.
   * @param {number} limit
   */
  below(limit) {
    let bits = (this.state = (this.state + 0x9e3779b9) | 0);
    bits = Math.imul(bits ^ (bits >>> 16), 0x21f0aaad);
    bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
    return ((bits ^ (bits >>> 15)) >>> 0) % limit;
  }

  /**
   * @template T
   * @param {readonly T[]} items
   */
  pick(items) {
    return items[this.below(items.length)];
  }
}

const STRANGERS = [null, true, false, "", "text", 0, 1, -1, 0.5, 1e40, [], [0], {}];
/** Values that may stand in each other's place, so that a change gets past the schema. */
const FAMILIES = /** @type {unknown[][]} */ ([
  [5120, 5121, 5122, 5123, 5124, 5125, 5126],
  [34962, 34963],
  ["SCALAR", "VEC2", "VEC3", "VEC4", "MAT2", "MAT3", "MAT4"],
  ["translation", "rotation", "scale", "weights", "pointer"],
  ["LINEAR", "STEP", "CUBICSPLINE"],
  ["OPAQUE", "MASK", "BLEND"],
  ["perspective", "orthographic"],
  ["spot", "point", "directional"],
  ["image/png", "image/jpeg", "image/webp"],
  ["2.0", "2.1", "1.0", "2"],
]);
const ATTRIBUTES = ["POSITION", "NORMAL", "TANGENT", "TEXCOORD_0", "TEXCOORD_2", "COLOR_0", "JOINTS_0", "WEIGHTS_1", "_OWN", "own"];
/** @type {Record<string, object>} Properties to add to the members of each list. */
const ADDITIONS = {
  accessors: { normalized: true, byteOffset: 4, bufferView: 0, min: [0], max: [1, 1, 1] },
  bufferViews: { byteStride: 12, target: 34963 },
  images: { bufferView: 0, mimeType: "image/jpeg" },
  meshes: { weights: [1] },
  nodes: { children: [0], skin: 0, mesh: 0, camera: 0, weights: [1], scale: [0, 1, 1], matrix: [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 1, 0, 1] },
};

/**
 * @param {any} owner
 * @returns {Place[]}
 */
function places(owner, above = "") {
  if (typeof owner !== "object" || owner === null) return [];
  return Object.keys(owner).flatMap((key) => [{ owner, key, pointer: `${above}/${key}` }, ...places(owner[key], `${above}/${key}`)]);
}

/**
 * @param {Place} place
 * @param {unknown} value
 */
function set({ owner, key, pointer }, value) {
  owner[key] = structuredClone(value);
  return `${pointer} = ${JSON.stringify(value).slice(0, 60)}`;
}

/** @type {(model: Model, random: Random) => string} */
function nudge({ json }, random) {
  const place = random.pick(places(json).filter(({ owner, key }) => typeof owner[key] !== "object"));
  const old = place.owner[place.key];
  const family = FAMILIES.find((values) => values.includes(old));
  if (family) return set(place, random.pick(family));
  if (typeof old === "number") return set(place, random.pick([old + 1, old - 1, old + 4, old * 2, -old, 0, random.below(8), old + 0.001]));
  return set(place, typeof old === "string" ? old.slice(0, random.below(old.length + 1)) : !old);
}

/** @type {(model: Model, random: Random) => string} */
function replace({ json }, random) {
  return set(random.pick(places(json)), random.pick(STRANGERS));
}

/** @type {(model: Model, random: Random) => string} */
function remove({ json }, random) {
  const { owner, key, pointer } = random.pick(places(json));
  if (Array.isArray(owner)) owner.splice(Number(key), 1);
  else delete owner[key];
  return `${pointer} removed`;
}

/** @type {(model: Model, random: Random) => string} */
function repeat({ json }, random) {
  const { owner, key, pointer } = random.pick(places(json).filter(({ owner }) => Array.isArray(owner)));
  owner.push(structuredClone(owner[key]));
  return `${pointer} repeated`;
}

/** @type {(model: Model, random: Random) => string} */
function add({ json }, random) {
  const list = random.pick(Object.keys(ADDITIONS).filter((list) => list in json));
  const index = random.below(json[list].length);
  const [key, value] = random.pick(Object.entries(ADDITIONS[list]));
  return set({ owner: json[list][index], key, pointer: `/${list}/${index}/${key}` }, value);
}

/** @type {(model: Model, random: Random) => string} */
function rename({ json }, random) {
  const { owner, key, pointer } = random.pick(places(json).filter(({ key }) => ATTRIBUTES.includes(key)));
  const [name, accessor] = [random.pick(ATTRIBUTES), owner[key]];
  delete owner[key];
  owner[name] = accessor;
  return `${pointer} renamed ${name}`;
}

/** @type {(model: Model, random: Random) => string} */
function data({ json, binary }, random) {
  const index = random.below(json.bufferViews.length);
  const { byteOffset = 0, byteLength } = json.bufferViews[index];
  const at = random.below(byteLength);
  if (random.below(2) === 0) {
    binary[byteOffset + at] = random.pick([0, 1, 3, 4, 127, 255]);
    return `byte ${at} of view ${index} = ${binary[byteOffset + at]}`;
  }
  const float = random.pick([NaN, Infinity, 0, 1, -1, 0.5, 1.005, 2, 1e-7]);
  binary.writeFloatLE(float, byteOffset + (at & ~3));
  return `float at byte ${at & ~3} of view ${index} = ${float}`;
}

/** Each changes the model in place and says how. Those that get past the schema come up more often. */
export const OF_MODEL = [nudge, nudge, nudge, nudge, replace, remove, remove, repeat, add, rename, data, data, data];

/**
 * Damages a whole file.
 * @param {Buffer} bytes
 * @param {Random} random
 * @returns {[Buffer, string]}
 */
export function damage(bytes, random) {
  const kind = random.below(4);
  if (kind === 0) return [Buffer.concat([bytes, Buffer.alloc(random.pick([1, 4, 8, 12]))]), "zeros appended"];
  const at = random.below(random.pick([20, bytes.length]));
  if (kind === 1) return [bytes.subarray(0, at), `cut at ${at}`];
  bytes[at] ^= 1 << random.below(8);
  return [bytes, `a bit of byte ${at} flipped`];
}
