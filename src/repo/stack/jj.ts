import * as Effect from "effect/Effect"
import { onWorkingCopy } from "../jj/colocated.js"
import type { Context } from "../jj/context.js"
import { locate } from "../jj/position.js"
import { rewrite } from "../jj/transaction/transaction.js"
import { restack } from "./jj/restack.js"
import { jjSource } from "./jj/source.js"
import { readStack, toStack } from "./read.js"
import type { StackReads, StackWrites } from "./stack.js"

/** Stacks, on jj. */
export const jjStack = (context: Context): StackReads & StackWrites => ({
  stack: (options = {}) =>
    locate(context).pipe(
      Effect.flatMap((position) => jjSource(context, position, options)),
      Effect.flatMap((source) => readStack(source, options)),
      Effect.map(toStack),
      onWorkingCopy(context),
    ),
  restack: (options = {}) => rewrite(context, (writer, position) => restack(writer, position, options)),
})
