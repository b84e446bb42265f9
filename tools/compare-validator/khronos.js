// The Khronos validator. It runs in a worker, since some damaged files make it throw or loop for ever.

import { once } from "node:events";
import { Worker } from "node:worker_threads";

/** @typedef {{ code: string, message: string, severity: number, pointer?: string }} Issue */

const PATIENCE_MS = 20_000;
/** @type {Worker | undefined} */
let worker;

/**
 * Takes one file at a time. Rejects if the validator itself fails on it.
 * @param {string} file
 * @returns {Promise<Issue[]>}
 */
export async function khronosErrors(file) {
  const current = (worker ??= new Worker(new URL("khronos-worker.js", import.meta.url)));
  current.ref();
  current.postMessage(file);
  try {
    const [errors] = await once(current, "message", { signal: AbortSignal.timeout(PATIENCE_MS) });
    current.unref();
    return errors;
  } catch (cause) {
    worker = undefined;
    await current.terminate();
    throw cause;
  }
}
