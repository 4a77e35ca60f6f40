// What a forge returns, the same on every platform. People are user names, dates are ISO 8601, and what a platform
// does not say is null. Ids are strings; issues and pull requests have numbers.
export * from "./model/ci.js"
export * from "./model/issues.js"
export * from "./model/pulls.js"
export * from "./model/repositories.js"
