// Answers each path that it is sent with the Khronos validator's errors.

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { parentPort } from "node:worker_threads";

/** @type {{ validateBytes(bytes: Uint8Array, options: object): Promise<{ issues: { messages: import("./khronos.js").Issue[] } }> }} */
const validator = createRequire(import.meta.url)("gltf-validator");

parentPort?.on("message", async (/** @type {string} */ file) => {
  const report = await validator.validateBytes(new Uint8Array(readFileSync(file)), {
    format: path.extname(file).slice(1).toLowerCase(),
    maxIssues: 0,
    externalResourceFunction: async (/** @type {string} */ uri) =>
      new Uint8Array(readFileSync(path.join(path.dirname(file), decodeURIComponent(uri)))),
  });
  parentPort?.postMessage(report.issues.messages.filter((issue) => issue.severity === 0));
});
