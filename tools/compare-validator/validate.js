// Runs the Khronos validator over files and folders, and fails on any error.

import { modelsAt } from "./files.js";
import { khronosErrors } from "./khronos.js";

const files = process.argv.slice(2).flatMap(modelsAt);
if (files.length === 0) {
  console.error("no model found\nusage: node validate.js FILE_OR_FOLDER...");
  process.exit(2);
}
let invalid = 0;
for (const file of files) {
  const errors = await khronosErrors(file).then(
    (issues) => issues.map((issue) => `${issue.code} at ${issue.pointer || "/"}: ${issue.message}`),
    (cause) => [`the validator failed: ${cause}`],
  );
  errors.forEach((error) => console.log(`${file}: ${error}`));
  invalid += Number(errors.length > 0);
}
console.log(`${files.length} files, ${invalid} invalid`);
process.exitCode = invalid > 0 ? 1 : 0;
