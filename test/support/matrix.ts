import { createHash } from "node:crypto"

/**
 * Marks a test or suite that repeats a path which `npm test` already takes, on another git, layout, surface, setting or fault.
 * `npm run test:matrix` runs what is marked, and `npm test` the rest.
 */
export const matrix = (name, marked = true) => (marked ? `${name} [matrix]` : name)

/** Marks a repetition that only `npm run test:long` runs, or a run of its file. */
export const long = (name, marked = true) => (marked ? `${name} [long]` : name)

/** For the rows of a table that is repeated. About one in 16, picked by name, go to the matrix, and the rest are long. */
export const sampled = (name, marked = true) =>
  (createHash("sha1").update(name).digest()[0] % 16 === 0 ? matrix : long)(name, marked)
