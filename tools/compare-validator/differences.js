// The verdicts that differ on purpose. docs/ingest.md gives the reasons at length.

/** @typedef {{ rule: string, severity: string, message: string, pointer?: string }} Finding */

/** Breaches that the validator overlooks. Each excuses its codes only after a change that can cause them. */
const STRICTER = [
  {
    codes: ["IMAGE_DATA_INVALID", "IMAGE_UNEXPECTED_EOS"],
    after: /^\/(images|bufferViews)\/|of view|flipped/,
    reason: "a texture is damaged where the validator does not look",
  },
  { codes: ["NODE_MATRIX_NON_TRS"], after: /\/matrix\/|flipped/, reason: "a matrix shears, and the validator misses it" },
  {
    codes: ["SKIN_NO_COMMON_ROOT", "SKIN_SKELETON_INVALID"],
    after: /\/(joints|children)\b|flipped/,
    reason: "a joint lies outside its skeleton, and the validator misses it",
  },
];

/**
 * Why only one program calls a file invalid, if that is known.
 * @param {Finding[]} ours
 * @param {import("./khronos.js").Issue[]} theirs
 * @param {string} change
 * @returns {string | undefined}
 */
export function explanation(ours, theirs, change) {
  const rules = ours.map((finding) => finding.rule);
  if (theirs.length > 0) {
    const isAbsentFile = theirs.every((issue) => issue.code === "IO_ERROR") && rules.some((rule) => /missing-file|outside-project/.test(rule));
    return isAbsentFile ? "a file that cannot be had fails under ingest/, not spec/" : undefined;
  }
  const own = rules.filter((rule) => rule.startsWith("spec/")).map((rule) => rule.slice(5));
  return STRICTER.find(({ codes, after }) => after.test(change) && own.every((code) => codes.includes(code)))?.reason;
}
