import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { Summary } from "../../../git/compare.js"
import type { Ref as Bookmark, Operation } from "../../../jj/Jj.js"
import type { Answer, Ref } from "../../common.js"
import { bookmarkIn, localNames } from "../../jj/bookmarks.js"
import type { Context } from "../../jj/context.js"
import type { Position } from "../../jj/position.js"
import { knownOf } from "../../jj/revisions.js"
import { jjDefaultBranch } from "../../status/jj.js"
import { type Source, stackRemote } from "../read.js"
import type { StackOptions } from "../stack.js"

const MOST_OPERATIONS = 500

/** Only the operation log tells where a bookmark has been. */
const pointings = ({ description }: Operation) => {
  const [, names, id] = /^(?:point|create) bookmark (.+?) (?:pointing )?to commit ([0-9a-f]+)$/.exec(description) ?? []
  return names === undefined || id === undefined ? [] : names.split(", ").map((branch) => ({ branch, id }))
}

/** Descendants follow a rewrite on jj, so a past tip means the present version of its change. */
const history =
  ({ view }: Context, tips: ReadonlyArray<string>): Source["history"] =>
  (commits: ReadonlyArray<Summary>) =>
    Effect.gen(function* () {
      const ids = new Set(commits.map(({ id }) => id))
      if (ids.size === 0) return { past: [], conflicted: new Set<string>() }
      const log = yield* Stream.runCollect(view.operations.log({ limit: MOST_OPERATIONS }))
      const pointed = [...log].reverse().flatMap(pointings)
      const below = commits.flatMap(({ parents }) => parents.filter((id) => !ids.has(id)))
      const found = yield* view.commits({
        revset: `(${knownOf(below)}..${knownOf(tips.filter((id) => ids.has(id)))}) | ${knownOf(pointed.map(({ id }) => id))}`,
      })
      const changeOf = new Map(found.map(({ id, changeId }) => [id, changeId]))
      const present = new Map(found.filter(({ id }) => ids.has(id)).map(({ id, changeId }) => [changeId, id]))
      const past = pointed.flatMap(({ branch, id: then }) => {
        const id = present.get(changeOf.get(then) ?? "")
        return id === undefined ? [] : [{ branch, id }]
      })
      return {
        past: past.map((it) => ({ ...it, made: past.find(({ id }) => id === it.id) === it, amended: false })),
        conflicted: new Set(found.filter(({ conflict }) => conflict).map(({ id }) => id)),
      }
    })

export const localTips = (refs: ReadonlyArray<Bookmark>): ReadonlyArray<Ref> =>
  localNames(refs).flatMap((name) => {
    const id = bookmarkIn(refs, name)?.id
    return id === undefined ? [] : [{ name, id }]
  })

/** What jj knows of its bookmarks. */
export const jjSource = (context: Context, position: Position, options: StackOptions): Answer<Source> =>
  Effect.gen(function* () {
    const [store, refs] = yield* Effect.all([context.store, context.view.bookmarks.list], { concurrency: 2 })
    const remote = stackRemote([...new Set(refs.flatMap(({ remote }) => remote ?? []))], options)
    const locals = localTips(refs)
    const remoteBranches = refs.flatMap(({ name, remote: on, targets: [id] }) =>
      on === remote && id !== undefined ? [{ name, id }] : [],
    )
    const tips = [...locals, ...remoteBranches].map(({ id }) => id)
    return {
      ...{ store, current: position.branch, locals, remote, remoteBranches },
      defaultBranch: options.hints?.trunk ?? (yield* jjDefaultBranch(context)),
      history: history(context, tips),
    }
  })
