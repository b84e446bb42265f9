// Mutates valid models, and compares the `spec/` errors of pipeline with the errors of the Khronos validator.

import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

import { BASES } from "./bases.js";
import { explanation } from "./differences.js";
import { fromGlb, modelsAt, toGlb } from "./files.js";
import { khronosErrors } from "./khronos.js";
import { OF_MODEL, Random, damage } from "./mutate.js";

/** @typedef {import("./files.js").Model} Model */
/** @typedef {import("./differences.js").Finding} Finding */

const LEAST_AGREEMENT = 0.99;
const repository = fileURLToPath(new URL("../..", import.meta.url));
const { values: options } = parseArgs({
  options: {
    bin: { type: "string", default: path.join(repository, "target/debug/pipeline") },
    count: { type: "string", default: "5000" },
    seed: { type: "string", default: "1" },
    keep: { type: "boolean", default: false },
  },
});

/**
 * Writes a model as a GLB, as JSON with a data URI, or as JSON beside a .bin file.
 * @param {string} stem
 * @param {Model} base
 * @param {Random} random
 * @param {boolean} isMutated
 */
function write(stem, base, random, isMutated) {
  const model = { json: structuredClone(base.json), binary: Buffer.from(base.binary) };
  const [form, buffer] = [random.pick(["glb", "glb", "inline", "beside"]), model.json.buffers[0]];
  const isDamaged = isMutated && random.below(12) === 0;
  let change = isMutated && !isDamaged ? random.pick(OF_MODEL)(model, random) : "unchanged";
  if (form === "inline") buffer.uri = `data:application/octet-stream;base64,${model.binary.toString("base64")}`;
  if (form === "beside") {
    buffer.uri = `${path.basename(stem)}.bin`;
    writeFileSync(`${stem}.bin`, model.binary);
  }
  /** @type {Buffer} */
  let bytes = form === "glb" ? toGlb(model) : Buffer.from(JSON.stringify(model.json));
  if (isDamaged) [bytes, change] = damage(bytes, random);
  const file = `${stem}.${form === "glb" ? "glb" : "gltf"}`;
  writeFileSync(file, bytes);
  return { file, change };
}

/**
 * The errors of each model in a folder, by file name.
 * @param {string} folder
 * @returns {Map<string, Finding[]>}
 */
function ourErrors(folder) {
  writeFileSync(path.join(folder, "pipeline.toml"), 'version = 1\ndefault_class = "any"\n[class.any]\n');
  const run = spawnSync(path.resolve(options.bin), ["check", "--no-cache", "--format", "json"], { cwd: folder, encoding: "utf8", maxBuffer: 1 << 30 });
  if (run.status !== 0 && run.status !== 1) throw new Error(`pipeline did not run: ${run.error ?? run.stderr}`);
  if (run.stdout.includes("worth reporting")) throw new Error(`pipeline panicked on a model in ${folder}`);
  /** @type {{ path: string, findings: Finding[] }[]} */
  const models = JSON.parse(run.stdout).models;
  return new Map(models.map((model) => [model.path, model.findings.filter((finding) => finding.severity === "error")]));
}

const random = new Random(Number(options.seed));
const folder = mkdtempSync(path.join(tmpdir(), "compare-validator-"));
const made = Object.entries(BASES).map(([name, make]) => ({ name, model: make() }));
const examples = modelsAt(path.join(repository, "assets"))
  .map((file) => ({ name: path.parse(file).name, model: fromGlb(readFileSync(file)) }))
  // A picture in a file of its own would be missing beside the mutant.
  .filter(({ model }) => !(model.json.images ?? []).some((/** @type {object} */ image) => "uri" in image))
  // The validator does not read what meshopt has compressed, and its views lie in a second buffer.
  .filter(({ model }) => model.json.buffers.length === 1);

const originals = [...made, ...examples].map(({ model }, n) => write(path.join(folder, `base-${n}`), model, random, false));
const mutants = Array.from({ length: Number(options.count) }, (_, n) => {
  const { name, model } = random.pick(n % 8 === 0 ? examples : made);
  return write(path.join(folder, `${n}-${name.replace(/\W/g, "_")}`), model, random, true);
});

const found = ourErrors(folder);
/** @param {string} file */
const ours = (file) => found.get(path.basename(file)) ?? [];
for (const { file } of originals) {
  const errors = [...ours(file), ...(await khronosErrors(file))];
  if (errors.length > 0) throw new Error(`${file} is not a valid base: ${errors[0].message}`);
}

const tally = { judged: 0, invalid: 0, sameVerdict: 0, sameCodes: 0, unexplained: 0 };
/** @type {Map<string, string[]>} */
const differences = new Map();
for (const { file, change } of mutants) {
  const theirs = await khronosErrors(file).catch(() => undefined);
  let kind = "not counted: the validator itself fails";
  if (theirs) {
    const own = ours(file).filter((finding) => finding.rule.startsWith("spec/"));
    const [ownCodes, theirCodes] = [own.map((one) => one.rule.slice(5)), theirs.map((one) => one.code)].map((codes) => [...new Set(codes)].sort().join(" "));
    tally.judged += 1;
    tally.invalid += Number(theirs.length > 0);
    tally.sameCodes += Number(ownCodes === theirCodes);
    if (own.length > 0 === theirs.length > 0) {
      tally.sameVerdict += 1;
      continue;
    }
    const reason = explanation(ours(file), theirs, change);
    tally.unexplained += Number(!reason);
    kind = reason ?? `UNEXPLAINED: only ${ownCodes ? "pipeline" : "the validator"} says ${ownCodes || theirCodes}`;
  }
  differences.set(kind, [...(differences.get(kind) ?? []), `${path.basename(file)}: ${change}`]);
}

for (const [kind, cases] of [...differences].sort()) {
  console.log([`${cases.length} ${kind}`, ...cases.slice(0, 4)].join("\n    "));
}
/** @param {number} count */
const share = (count) => `${count} (${((100 * count) / tally.judged).toFixed(2)}%)`;
console.log(`${tally.judged} mutants, of which the validator calls ${tally.invalid} invalid`);
console.log(`same verdict: ${share(tally.sameVerdict)}; same codes: ${share(tally.sameCodes)}; unexplained: ${tally.unexplained}`);
if (options.keep) console.log(`the mutants are in ${folder}`);
else rmSync(folder, { recursive: true });
process.exitCode = tally.unexplained === 0 && tally.sameVerdict / tally.judged >= LEAST_AGREEMENT ? 0 : 1;
