import * as Effect from "effect/Effect"
import type { Answer } from "../../repo/common.js"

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
