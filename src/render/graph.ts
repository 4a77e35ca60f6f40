// Lays a history out in lanes. It knows nothing of terminals or pages, and imports nothing.

/** What the layout needs of a commit. */
export interface Node {
  readonly id: string
  readonly parents: ReadonlyArray<string>
}

/** A line from a lane of one row to a lane of the next. */
export interface Edge {
  readonly from: number
  readonly to: number
}

/** A commit in its lane, and every line that leaves its row. A line that bends starts or ends in that lane. */
export interface Row<A> {
  readonly commit: A
  readonly lane: number
  readonly edges: ReadonlyArray<Edge>
  /** It has parents, and none of them is shown. */
  readonly cut: boolean
}

// An order by date can put a parent before its child, when clocks differ or two commits share a second.
const childrenFirst = <A extends Node>(commits: ReadonlyArray<A>): ReadonlyArray<A> => {
  const childrenLeft = new Map<string, number>()
  const addChildren = (id: string, count: number) => childrenLeft.set(id, (childrenLeft.get(id) ?? 0) + count)
  for (const { parents } of commits) for (const parent of parents) addChildren(parent, 1)

  const waiting = new Map<string, A>()
  const ordered: Array<A> = []
  for (const commit of commits) {
    waiting.set(commit.id, commit)
    const candidates = [commit.id]
    for (const id of candidates) {
      const ready = childrenLeft.get(id) ? undefined : waiting.get(id)
      if (ready === undefined) continue
      waiting.delete(id)
      ordered.push(ready)
      for (const parent of ready.parents) addChildren(parent, -1)
      candidates.push(...ready.parents)
    }
  }
  return ordered
}

/** One row for each commit, in the given order as far as children stay above their parents. */
export const layOut = <A extends Node>(commits: ReadonlyArray<A>): ReadonlyArray<Row<A>> => {
  const shown = new Set(commits.map(({ id }) => id))
  // The commit that each lane leads to.
  const lanes: Array<string | null> = []
  const laneOf = (id: string): number => {
    if (lanes.includes(id)) return lanes.indexOf(id)
    const free = lanes.includes(null) ? lanes.indexOf(null) : lanes.length
    lanes[free] = id
    return free
  }

  return childrenFirst(commits).map((commit) => {
    const lane = laneOf(commit.id)
    const parents = [...new Set(commit.parents)].filter((id) => shown.has(id))
    const passing = lanes.flatMap((id, from) => (id === null || from === lane ? [] : [{ id, from }]))
    const [first = null] = parents
    const taken = first === null ? -1 : lanes.indexOf(first)
    // Where two lines meet, the left one goes on. In a merge's row that bend would be read as one to a parent.
    const pullsIn = taken > lane && parents.length === 1
    if (pullsIn) lanes[taken] = null
    lanes[lane] = taken === -1 || pullsIn ? first : null
    const edges = [
      ...parents.map((id) => ({ from: lane, to: laneOf(id) })),
      ...passing.map(({ id, from }) => ({ from, to: lanes[from] === id ? from : lane })),
    ]
    return { commit, lane, edges, cut: parents.length === 0 && commit.parents.length > 0 }
  })
}
