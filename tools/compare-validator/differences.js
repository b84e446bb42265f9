/** @typedef {{ rule: string, severity: string, message: string, pointer?: string }} Finding */
export function explanation() {}
