import type { Ref } from "../common.js"
import type { Fetched } from "./remotes.js"

/** The refs that differ between two listings, by name. */
export const movedRefs = (before: ReadonlyArray<Ref>, after: ReadonlyArray<Ref>): Fetched["updated"] => {
  const byName = (refs: ReadonlyArray<Ref>) => new Map(refs.map(({ name, id }) => [name, id]))
  const [old, now] = [byName(before), byName(after)]
  return [...new Set([...old.keys(), ...now.keys()])]
    .sort()
    .map((name) => ({ name, id: now.get(name) ?? null, previousId: old.get(name) ?? null }))
    .filter(({ id, previousId }) => id !== previousId)
}
