// Models on disk, and in the form that is mutated.

import { readdirSync, statSync } from "node:fs";
import path from "node:path";

/** @typedef {{ json: any, binary: Buffer }} Model A document and its first buffer. */

/**
 * A file itself, or the models under a folder, in a fixed order.
 * @param {string} place
 * @returns {string[]}
 */
export function modelsAt(place) {
  if (!statSync(place).isDirectory()) return [place];
  const names = readdirSync(place, { recursive: true, encoding: "utf8" });
  return names.filter((name) => /\.(glb|gltf)$/i.test(name)).sort().map((name) => path.join(place, name));
}

/**
 * @param {Buffer} bytes
 * @param {number} [fill]
 */
export function padded(bytes, fill = 0) {
  return Buffer.concat([bytes, Buffer.alloc(-bytes.length & 3, fill)]);
}

/** @param {number[]} values */
const words = (...values) => Buffer.from(Uint32Array.from(values).buffer);

/** @param {Model} model */
export function toGlb({ json, binary }) {
  const [text, data] = [padded(Buffer.from(JSON.stringify(json)), 0x20), padded(binary)];
  const header = [Buffer.from("glTF"), words(2, 28 + text.length + data.length)];
  return Buffer.concat([...header, words(text.length), Buffer.from("JSON"), text, words(data.length), Buffer.from("BIN\0"), data]);
}

/**
 * @param {Buffer} bytes
 * @returns {Model}
 */
export function fromGlb(bytes) {
  const end = 20 + bytes.readUInt32LE(12);
  return { json: JSON.parse(bytes.toString("utf8", 20, end)), binary: bytes.subarray(end + 8) };
}
