/**
 * Marks a test or suite that repeats a path which `npm test` already takes, on another git, layout, surface, setting or fault.
 * `npm run test:matrix` runs what is marked, and `npm test` the rest.
 */
export const matrix = (name, marked = true) => (marked ? `${name} [matrix]` : name)
