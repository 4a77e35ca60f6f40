import * as Effect from "effect/Effect"
import type { Ref } from "../../jj/Jj.js"
import { commitId } from "../../jj/quote.js"
import type { Workspace } from "./workspace.js"

/** The upstream of a branch that has none. */
export const NO_UPSTREAM = { upstream: null, ahead: null, behind: null }

/** Among the remotes that a bookmark tracks, the one that counts as its upstream. */
export const preferOrigin = <A extends { readonly remote: string | null }>(tracked: ReadonlyArray<A>): A | undefined =>
  tracked.find(({ remote }) => remote === "origin") ?? tracked[0]

/** A local bookmark, with its commit (its local side if a fetch left it conflicted) and its upstream. */
export const bookmarkIn = (refs: ReadonlyArray<Ref>, name: string) => {
  const named = refs.filter((ref) => ref.name === name)
  const local = named.find(({ remote }) => remote === null)
  if (local === undefined) return null
  const tracked = named.filter((ref) => ref.remote !== null && ref.tracked)
  const own = local.targets.filter((id) => !tracked.some(({ targets }) => targets.includes(id)))
  const id = own[0] ?? local.targets[0]
  return id === undefined ? null : { id, conflict: local.conflict, upstream: preferOrigin(tracked) }
}

export const localNames = (refs: ReadonlyArray<Ref>): ReadonlyArray<string> =>
  refs.flatMap(({ name, remote }) => (remote === null ? [name] : []))

/** How many commits only the local side has, and how many only the remote. */
export const distance = ({ view }: Workspace, local: string | null, remote: string) => {
  const [ours, theirs] = [local === null ? "root()" : commitId(local), commitId(remote)]
  return local === remote
    ? Effect.succeed({ ahead: 0, behind: 0 })
    : Effect.all(
        { ahead: view.count(`${theirs}..${ours}`), behind: view.count(`${ours}..${theirs}`) },
        { concurrency: 2 },
      )
}
