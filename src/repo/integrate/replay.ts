// Where each commit goes in a rebase that keeps merges, by the rules of git's --rebase-merges.

export interface Commit {
  readonly id: string
  readonly parents: ReadonlyArray<string>
}

/** A parent, or the tip, that is the id of an earlier step stands for that commit's new version. */
export interface Replay {
  readonly steps: ReadonlyArray<Commit>
  readonly tip: string
  /** The ids of the commits that stay, whether they move or not. */
  readonly kept: ReadonlySet<string>
}

/** The commits that get new parents. `commits` are the branch's own, oldest first, and follow `base`. */
export const planReplay = (
  commits: ReadonlyArray<Commit>,
  to: { readonly onto: string; readonly base: string | null; readonly cousins: boolean },
  isLeftOut: (id: string) => boolean,
): Replay => {
  const places = new Map<string, string>()
  const steps = new Map<string, Commit>()
  const placeOf = (parent: string, index: number) =>
    places.get(parent) ?? (parent === to.base || (to.cousins && index === 0) ? to.onto : parent)
  let tip = to.onto
  for (const { id, parents: old } of commits) {
    const [first = to.onto, ...others] = new Set(old.map(placeOf))
    const parents = [first, ...others]
    const isGone = isLeftOut(id) || parents.length < old.length
    tip = isGone ? first : id
    places.set(id, tip)
    if (!isGone && parents.some((parent, index) => parent !== old[index] || steps.has(parent))) {
      steps.set(id, { id, parents })
    }
  }
  const kept = new Set(Array.from(places).flatMap(([id, place]) => (id === place ? id : [])))
  return { steps: [...steps.values()], tip, kept }
}
