import * as Effect from "effect/Effect"
import { tagDetails } from "../../git/client/tags.js"
import { isEnabled } from "../../git/plumbing/config.js"
import { sortedNames } from "../../git/plumbing/refOrder.js"
import { readRef } from "../../git/plumbing/refs.js"
import { tagName } from "../../git/refName.js"
import * as Feedback from "../../process/Feedback.js"
import type { GitContext } from "../git/context.js"
import { mapGitErrors } from "../git/errors.js"
import { resolve, resolveQuickly } from "../git/revisions.js"
import type { Unlocked } from "../guard.js"
import { quoted, repoError } from "../RepoError.js"
import { type AnyOf, asList, matchingRefs, refListCache } from "../refLists.js"
import type { Transact } from "../transaction/transaction.js"
import { type Tag, type TagReads, type TagWrites, tagList, tagSorting } from "./tags.js"

const tagLists = ({ client, git, fs }: GitContext): TagReads => {
  const last = refListCache<ReadonlyArray<Tag>>(fs)
  const idOf = (rev: string | undefined) => (rev === undefined ? Effect.succeed(rev) : resolve(client, rev))
  return {
    describe: (options = {}) =>
      Effect.flatMap(idOf(options.rev), (rev) => mapGitErrors(client.describe({ ...options, rev }))),
    listTags: (options = {}) =>
      Effect.gen(function* () {
        const idsOf = (revs: AnyOf) => Effect.forEach(asList(revs), (rev) => resolve(client, rev))
        const ids = { contains: yield* idsOf(options.contains), merged: yield* idsOf(options.merged) }
        const sorting = yield* tagSorting(git, options)
        const order = sorting.keys.length === 0 ? Effect.succeed(null) : sortedNames(git, "tags", sorting)
        const list = Effect.map(
          mapGitErrors(Effect.all([client.tags, tagDetails(git, ids), order], { concurrency: 3 })),
          ([refs, details, order]) => tagList(matchingRefs(refs, options.pattern), details, options, order),
        )
        return yield* last(client, [options, ids, sorting], list)
      }),
  }
}

/** Tags, on git. */
export const gitTags = (context: GitContext, transact: Transact): TagReads & Unlocked<TagWrites> => ({
  ...tagLists(context),
  createTag: (name, { rev = "HEAD", message, force } = {}) =>
    transact((tx) =>
      Effect.gen(function* () {
        const id = yield* Effect.zipRight(tagName(name), resolveQuickly(tx, rev))
        if (message === undefined && (yield* isEnabled(tx.git, "tag.gpgSign"))) {
          return yield* repoError("Invalid", "tag.gpgSign asks for a signed tag, which needs a message; give one.")
        }
        const refs = [`refs/tags/${name}`]
        yield* tx.run(force ? { refs } : { newRefs: refs }, ({ client }) =>
          client.createTag(name, { rev: id, message, force }),
        )
        return { name, id }
      }),
    ),
  deleteTag: (name) =>
    transact((tx) =>
      Effect.gen(function* () {
        const ref = `refs/tags/${yield* tagName(name)}`
        const target = yield* readRef(tx, ref)
        if (target === null) return yield* repoError("NotFound", `There is no tag ${quoted(name)}; list the tags.`)
        // A tag can also point to a tree or a file.
        const id = (yield* tx.client.revParse(`${target}^{}`)) ?? target
        yield* tx.run({ refs: [ref] }, ({ client }) => client.deleteTag(name))
        if (target !== id) {
          yield* Feedback.notice(`The tag had a message, in the object ${target}; undo brings it back whole.`)
        }
        return { name, id }
      }),
    ),
})
