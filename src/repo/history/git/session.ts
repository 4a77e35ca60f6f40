// What one rewrite reads once, and then shares.
import * as Effect from "effect/Effect"
import { currentCommitter, readCommit } from "../../../git/plumbing/commitObjects.js"
import { isOn, type Settings, setting } from "../../../git/plumbing/config.js"
import { prepareHooks } from "../../../git/plumbing/hooks.js"
import { listTips, shortName } from "../../../git/plumbing/refs.js"
import { isTrunk } from "../../branches/trunks.js"
import { requireIdle, requireWorkingTree } from "../../git/context.js"
import { unknownRevision } from "../../git/errors.js"
import { merger } from "../../git/merge.js"
import { resolveQuickly } from "../../git/revisions.js"
import type { Transaction } from "../../transaction/transaction.js"

/** A remote-tracking branch's name on its remote, whose own name may contain slashes. */
const nameOnRemote = (settings: Settings, ref: string): string => {
  const path = shortName(ref)
  const remotes = settings.flatMap(({ key }) => /^remote\.(.+)\.url$/.exec(key)?.[1] ?? [])
  const remote = remotes.find((name) => path.startsWith(`${name}/`))
  return path.slice((remote?.length ?? path.indexOf("/")) + 1)
}

/** Reads where the repository stands, and refuses while a merge or the like is in progress. */
export const openSession = (tx: Transaction) =>
  Effect.gen(function* () {
    const { client, git, fs, store } = tx
    yield* Effect.zipRight(requireWorkingTree(tx), requireIdle(tx))
    const [tips, settings, committer, current] = yield* Effect.all(
      [listTips(git), client.listConfig, currentCommitter(git), tx.head],
      { concurrency: 4 },
    )
    if (current.id === null) return yield* unknownRevision("HEAD")
    return {
      tx,
      git,
      store,
      branches: tips.branches,
      hasNotes: tips.hasNotes,
      /** The remotes' branches that others build on. */
      trunks: tips.remoteBranches.filter(
        ({ ref }) => tips.defaults.includes(ref) || isTrunk(nameOnRemote(settings, ref), null),
      ),
      committer,
      resolve: (rev: string) => resolveQuickly(tx, rev),
      hasHook: (yield* prepareHooks(git, fs, client, settings)).has,
      head: yield* readCommit(store, current.id),
      signs: isOn(settings, "commit.gpgsign"),
      cleanup: setting(settings, "commit.cleanup") ?? "verbatim",
      choosesNotes: setting(settings, "notes.rewriteref") !== undefined,
      ...merger(tx),
    }
  })

export type Session = Effect.Effect.Success<ReturnType<typeof openSession>>
