// The smallest pictures that are worth mutating.

import { crc32, deflateSync } from "node:zlib";

/**
 * @param {string} kind
 * @param {Buffer} data
 */
function chunk(kind, data) {
  const bytes = Buffer.concat([Buffer.alloc(4), Buffer.from(kind), data, Buffer.alloc(4)]);
  bytes.writeUInt32BE(data.length);
  bytes.writeUInt32BE(crc32(bytes.subarray(4, -4)), bytes.length - 4);
  return bytes;
}

/** Two by two, RGBA. */
export const PNG = Buffer.concat([
  Buffer.from("\x89PNG\r\n\x1a\n", "latin1"),
  chunk("IHDR", Buffer.from([0, 0, 0, 2, 0, 0, 0, 2, 8, 6, 0, 0, 0])),
  chunk("IDAT", deflateSync(Buffer.alloc(18))),
  chunk("IEND", Buffer.alloc(0)),
]);

/**
 * @param {number} marker
 * @param {number[]} data
 */
const segment = (marker, data) => [0xff, marker, 0, data.length + 2, ...data];
const ONE_CODE = [1, ...Array(16).fill(0)];

/** One grey block of eight by eight. */
export const JPEG = Buffer.from([
  ...[0xff, 0xd8],
  ...segment(0xdb, [0, ...Array(64).fill(1)]),
  ...segment(0xc0, [8, 0, 8, 0, 8, 1, 1, 0x11, 0]),
  ...segment(0xc4, [0x00, ...ONE_CODE]),
  ...segment(0xc4, [0x10, ...ONE_CODE]),
  ...segment(0xda, [1, 1, 0, 0, 63, 0]),
  ...[0x3f, 0xff, 0xd9],
]);
