import { isDeepStrictEqual } from "node:util"
import * as Effect from "effect/Effect"
import type { Answer } from "../../repo/common.js"
import { inOrderOf } from "../../repo/refLists.js"

type Named = { readonly name: string }

// A repository gives the same array until a ref changes, so only a list's first page pays for this.
const checked = new WeakMap<ReadonlyArray<Named>, ReadonlyArray<Named>>()

/** Those of `listed` that `all` has too. A program can hide refs from the tools by replacing `tags` or `branches`. */
export const among = <A extends Named>(all: Answer<ReadonlyArray<Named>>, listed: Answer<ReadonlyArray<A>>) =>
  Effect.zipWith(all, listed, (shown, refs) => {
    if (checked.get(refs) === shown) return refs
    const names = new Set(shown.map(({ name }) => name))
    const kept = refs.filter(({ name }) => names.has(name))
    if (kept.length === refs.length) checked.set(refs, shown)
    return kept
  })

const ordered = new WeakMap<ReadonlyArray<Named>, ReadonlyArray<Named>>()

/** `all`, which a program may have replaced, in the order of `listed`. */
export const orderedAs = <A extends Named>(all: Answer<ReadonlyArray<A>>, listed: Answer<ReadonlyArray<A>>) =>
  Effect.zipWith(all, listed, (shown, refs) => {
    if (shown === refs || ordered.get(refs) === shown) return refs
    const sorted = inOrderOf(
      shown,
      refs.map(({ name }) => name),
    )
    if (isDeepStrictEqual(sorted, refs)) ordered.set(refs, shown)
    return sorted
  })
