// The lasting branches that stacks stand on, and that a restack never moves.

import { TRUNK_NAMES } from "../../git/refs.js"
import type { Ref } from "../common.js"

const LASTING = /^(develop|development|dev|stable|staging|production|release|releases?[/-]v?\d.*)$/

export const isTrunk = (name: string, defaultBranch: string | null): boolean =>
  name === defaultBranch || TRUNK_NAMES.includes(name) || LASTING.test(name)

/**
 * The default branch comes first, and of each name the remote's branch before the local one. `asOnRemote` leaves that
 * local one out, so that its unpushed commits count as a pull request would show them.
 */
export const trunksOf = (
  source: {
    readonly locals: ReadonlyArray<Ref>
    readonly remoteBranches: ReadonlyArray<Ref>
    readonly defaultBranch: string | null
  },
  { asOnRemote }: { readonly asOnRemote: boolean },
): ReadonlyArray<Ref> => {
  const all = [...source.remoteBranches, ...source.locals].filter(({ name }) => isTrunk(name, source.defaultBranch))
  const names = new Set([source.defaultBranch, ...TRUNK_NAMES, ...all.map(({ name }) => name)])
  return [...names].flatMap((wanted) => all.filter(({ name }) => name === wanted).slice(0, asOnRemote ? 1 : 2))
}
