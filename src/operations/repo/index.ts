import type { Operation } from "../Operation.js"
import * as topics from "./topics.js"

/** Every operation on a repository. */
export const repoOperations: ReadonlyArray<Operation> = Object.values(topics).flat()
