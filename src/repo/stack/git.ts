import * as Effect from "effect/Effect"
import type { Context } from "../git/context.js"
import type { Unlocked } from "../guard.js"
import type { Transact } from "../transaction/transaction.js"
import { restack } from "./git/restack.js"
import { gitSource } from "./git/source.js"
import { readStack, toStack } from "./read.js"
import type { StackReads, StackWrites } from "./stack.js"

/** Stacks, on git. */
export const gitStack = (context: Context, transact: Transact): StackReads & Unlocked<StackWrites> => ({
  stack: (options = {}) =>
    Effect.flatMap(gitSource(context, options), (source) => Effect.map(readStack(source, options), toStack)),
  restack: (options = {}) => transact((tx) => restack(tx, options)),
})
