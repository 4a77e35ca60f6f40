import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Order from "effect/Order"
import { type Description, description, tagDetails } from "../../git/client/tags.js"
import { abbreviateObject } from "../../git/plumbing/abbreviations.js"
import { commitDates, independentCommits } from "../../git/plumbing/history.js"
import type { Sorting } from "../../git/plumbing/refOrder.js"
import { tagName } from "../../git/refName.js"
import { commitId } from "../../jj/quote.js"
import type { Ref, RepoEffect } from "../common.js"
import type { GitContext } from "../git/context.js"
import { mapGitErrors } from "../git/errors.js"
import { bookmarkIn, localNames } from "../jj/bookmarks.js"
import type { JjContext } from "../jj/context.js"
import { notFound } from "../jj/errors.js"
import { checkWorkingCopy } from "../jj/hooks.js"
import { onWorkingCopy, query, withAliasCheck } from "../jj/preconditions.js"
import { ancestryFilter, gitOrderOf, jjRefListCache } from "../jj/refLists.js"
import { find, resolve } from "../jj/revisions.js"
import { requireUnusedName } from "../jj/steps.js"
import { writeOverTag } from "../jj/tagObjects.js"
import { write } from "../jj/transaction/transaction.js"
import type { JjReads } from "../jj/workspace.js"
import { repoError } from "../RepoError.js"
import { matchingRefs } from "../refLists.js"
import { type Tag, type TagListOptions, type TagReads, type TagWrites, tagList, tagSorting } from "./tags.js"

/**
 * `git describe` over the tags in a commit's history, given in name order. git itself may not have them, since jj
 * exports tags only in a colocated workspace.
 */
const describeBy = (
  { client, git }: GitContext,
  id: string,
  tags: ReadonlyArray<Tag>,
): RepoEffect<Description | null> =>
  Effect.gen(function* () {
    if (tags.length === 0) return null
    const latest = yield* independentCommits(
      git,
      tags.map((tag) => tag.id),
    )
    const measured = yield* Effect.forEach(
      tags.filter((tag) => latest.has(tag.id)),
      (tag) => Effect.map(client.countCommits(`${tag.id}..${id}`), (distance) => ({ ...tag, distance })),
    )
    // As in git, a tag with a message beats one without, and the newer of two with a message wins.
    const [nearest] = Arr.sortWith(
      measured,
      ({ distance, message, date }) => [distance, message === null ? 1 : -Date.parse(date ?? "")] as const,
      Order.tuple(Order.number, Order.number),
    )
    if (nearest === undefined) return null
    return description(nearest.name, nearest.distance, yield* abbreviateObject(git, id))
  }).pipe(mapGitErrors)

const refsOf = (jj: JjReads): RepoEffect<ReadonlyArray<Ref>> =>
  Effect.map(jj.tags.list, (tags) =>
    tags.flatMap(({ name, targets: [id] }) => (id === undefined ? [] : [{ name, id }])),
  )

/** jj knows nothing of a tag's message, and git nothing of a tag that jj has yet to export. */
const listTags = (context: JjContext, options: TagListOptions, sorting?: Sorting): RepoEffect<ReadonlyArray<Tag>> =>
  Effect.gen(function* () {
    const { git } = yield* context.store
    const [all, isWanted, known] = yield* Effect.all(
      [refsOf(context.view), ancestryFilter(context, "tags()", options), mapGitErrors(tagDetails(git))],
      { concurrency: 3 },
    )
    const refs = matchingRefs(all, options.pattern).filter(({ id }) => isWanted(id))
    const unexported = refs.filter(({ name, id }) => known.get(name)?.target !== id)
    const dates = yield* mapGitErrors(
      commitDates(
        git,
        unexported.map(({ id }) => id),
      ),
    )
    const plain = unexported.map(({ name, id }) => [name, { date: dates.get(id) ?? null, message: null }] as const)
    const objects = refs.map(({ name, id }) => {
      const tag = known.get(name)
      return { name, id: tag?.target === id ? tag.id : id }
    })
    const order = sorting === undefined ? null : yield* gitOrderOf(context, "tags", objects, sorting)
    return tagList(refs, new Map<string, Pick<Tag, "date" | "message">>([...known, ...plain]), options, order)
  })

/** Tags, on jj. */
export const jjTags = (workspace: JjContext): TagReads & TagWrites => {
  const { view } = workspace
  const last = jjRefListCache<ReadonlyArray<Tag>>(workspace)
  return {
    listTags: (options = {}) =>
      Effect.gen(function* () {
        const sorting = yield* tagSorting((yield* workspace.store).git, options)
        return yield* last([options, sorting], withAliasCheck(workspace)(listTags(workspace, options, sorting)))
      }).pipe(onWorkingCopy(workspace)),
    describe: ({ rev, pattern, annotatedOnly } = {}) =>
      Effect.gen(function* () {
        const commit = yield* rev === undefined ? find(workspace, "HEAD") : resolve(workspace, rev)
        if (commit === null) return null
        const tags = yield* listTags(workspace, { pattern, merged: commit.id })
        const wanted = tags.filter(({ message }) => !annotatedOnly || message !== null)
        return yield* describeBy(yield* workspace.store, commit.id, wanted)
      }).pipe(query(workspace)),

    createTag: (name, { rev, message, force } = {}) =>
      message !== undefined
        ? repoError("Unsupported", "jj cannot give a tag a message; leave the message out.")
        : (force ? writeOverTag(name) : write)(workspace, (writer, position) =>
            Effect.gen(function* () {
              const taken = localNames(yield* view.tags.list).filter((other) => !force || other !== name)
              yield* requireUnusedName("tag", yield* tagName(name), taken)
              const { id } = yield* resolve(writer, rev)
              yield* checkWorkingCopy(writer, position, [id])
              yield* writer.jj.tags.set(name, commitId(id), { allowMove: force })
              return { name, id }
            }),
          ),

    deleteTag: (name) =>
      writeOverTag(name)(workspace, (writer) =>
        Effect.gen(function* () {
          const found = bookmarkIn(yield* view.tags.list, yield* tagName(name))
          if (found === null) return yield* notFound("tag", name)
          yield* writer.jj.tags.delete(name)
          return { name, id: found.id }
        }),
      ),
  }
}
