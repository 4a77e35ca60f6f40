import * as Effect from "effect/Effect"
import type { Context } from "../git/context.js"
import { restack } from "./git/restack.js"
import { gitSource } from "./git/source.js"
import { readStack, toStack } from "./read.js"
import type { StackReads, StackWrites } from "./stack.js"

/** Stacks, on git. */
export const gitStack = (context: Context): StackReads & StackWrites => ({
  stack: (options = {}) =>
    Effect.flatMap(gitSource(context, options), (source) => Effect.map(readStack(source, options), toStack)),
  restack: (options = {}) => restack(context, options),
})
