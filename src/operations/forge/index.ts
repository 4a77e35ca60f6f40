import type { Operation } from "../Operation.js"
import * as topics from "./topics.js"

/** Every operation on a forge. */
export const forgeOperations: ReadonlyArray<Operation> = Object.values(topics).flat()
