// Trunks are the long-lived branches that others build on. Their pushed commits are never rewritten.
import * as Effect from "effect/Effect"
import { TRUNK_NAMES } from "../../git/plumbing/refs.js"
import type { Ref, RepoEffect } from "../common.js"
import { shortId } from "../compare/commits.js"
import type { GitContext } from "../git/context.js"
import { type RepoError, repoError } from "../RepoError.js"

export const alreadyPublished = (id: string, how: string): RepoError =>
  repoError("Rejected", `The commit ${shortId(id)} ${how}, so others may build on it; revert it, or add a new commit.`)

const LONG_LIVED = /^(develop|development|dev|stable|staging|production|release|releases?[/-]v?\d.*)$/

export const isTrunk = (name: string, defaultBranch: string | null): boolean =>
  name === defaultBranch || TRUNK_NAMES.includes(name) || LONG_LIVED.test(name)

/**
 * Refuses a rebase of a trunk that would rewrite a commit of its remote branches. A rebase onto one of those only
 * catches up with it.
 */
export const requireUnpushed = (
  { client }: GitContext,
  remotes: ReadonlyArray<Ref>,
  { head, onto }: { readonly head: string; readonly onto: string },
): RepoEffect<void> =>
  Effect.gen(function* () {
    if (remotes.some(({ id }) => id === onto)) return
    for (const { name, id } of remotes) {
      const shared = yield* client.mergeBase(head, id)
      if (shared !== null && !(yield* client.isAncestor(shared, onto)))
        return yield* alreadyPublished(shared, `is on ${name}`)
    }
  })
