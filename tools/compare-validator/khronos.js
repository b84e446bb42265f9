// The Khronos validator, run on a file and on the files that it names.

import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import path from "node:path";
import { setImmediate } from "node:timers/promises";

/** @typedef {{ code: string, message: string, severity: number, pointer?: string }} Issue */

/** @type {{ validateBytes(bytes: Uint8Array, options: object): Promise<{ issues: { messages: Issue[] } }> }} */
const validator = createRequire(import.meta.url)("gltf-validator");

/**
 * Rejects if the validator itself fails on the file.
 * @param {string} file
 * @returns {Promise<Issue[]>}
 */
export async function khronosErrors(file) {
  const validation = validator.validateBytes(new Uint8Array(await readFile(file)), {
    format: path.extname(file).slice(1).toLowerCase(),
    maxIssues: 0,
    externalResourceFunction: async (/** @type {string} */ uri) =>
      new Uint8Array(await readFile(path.join(path.dirname(file), decodeURIComponent(uri)))),
  });
  // On some damaged files it throws outside of its promise, which would end the process.
  try {
    /** @type {Promise<never>} */
    const crash = new Promise((_, reject) => process.setUncaughtExceptionCaptureCallback(reject));
    const report = await Promise.race([validation.finally(() => setImmediate()), crash]);
    return report.issues.messages.filter((issue) => issue.severity === 0);
  } finally {
    process.setUncaughtExceptionCaptureCallback(null);
  }
}
