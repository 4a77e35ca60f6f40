import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Order from "effect/Order"
import * as Schema from "effect/Schema"
import type { DescribeOptions, Description, NewTagOptions, TagDetails } from "../../git/client/tags.js"
import type { Plumbing } from "../../git/command.js"
import { configuredSorting, type Sorting } from "../../git/plumbing/refOrder.js"
import { MaybeText, Ref, type RepoEffect } from "../common.js"
import { mapGitErrors } from "../git/errors.js"
import { type Guard, noPaths, type Unchecked, type Unlocked } from "../guard.js"
import { BY_NAME, inOrderOf } from "../refLists.js"

/** A tag and the commit that it leads to. */
export const Tag = Schema.Struct({
  ...Ref.fields,
  /** When it was made, or for a lightweight tag its commit. Null for one on a tree or a file. */
  date: MaybeText,
  /** Null for a lightweight tag. */
  message: MaybeText,
})
export interface Tag extends Schema.Schema.Type<typeof Tag> {}

/** Picks and orders tags. Of a list, any one will do. */
export interface TagListOptions {
  /** A glob for the whole name, such as `v1.*`. */
  readonly pattern?: string | ReadonlyArray<string> | undefined
  /**
   * `version` and `date` put the newest first. `v2-rc1` is older than `v2`, or else as `versionsort.suffix` says.
   * Default: git's `tag.sort`, or `name`.
   */
  readonly sort?: "name" | "version" | "date" | undefined
  /** Without `sort`: git's keys, such as `-creatordate`. The last one counts most. */
  readonly sortKeys?: ReadonlyArray<string> | undefined
  readonly reverse?: boolean | undefined
  /** Only tags that have this revision in their history. */
  readonly contains?: string | ReadonlyArray<string> | undefined
  /** Only tags in the history of this revision. */
  readonly merged?: string | ReadonlyArray<string> | undefined
}

/** Questions about tags. */
export interface TagReads {
  /** The tags with their dates and messages. */
  readonly listTags: (options?: TagListOptions) => RepoEffect<ReadonlyArray<Tag>>
  /** The nearest tag in a revision's history, and how far away it is. Null when there is none. */
  readonly describe: (options?: DescribeOptions) => RepoEffect<Description | null>
}

/** Changes to tags. */
export interface TagWrites {
  /** Tags `rev` or the head commit. An undo brings back a tag that `force` replaced, with its message. */
  readonly createTag: (name: string, options?: NewTagOptions) => RepoEffect<Ref>
  /** Deletes a local tag. An undo brings it back, with its message. */
  readonly deleteTag: (name: string) => RepoEffect<Ref>
}

/** A backend's methods, behind their guards. */
export const guardTags = (
  backend: Unchecked<TagReads> & Unlocked<TagWrites>,
  { read, write }: Guard,
): TagReads & TagWrites => ({
  listTags: (options) => read(noPaths, () => backend.listTags(options)),
  describe: (options) => read(noPaths, () => backend.describe(options)),
  createTag: (name, options) =>
    write({ description: `create tag ${name}` }, noPaths, () => backend.createTag(name, options)),
  deleteTag: (name) => write({ description: `delete tag ${name}` }, noPaths, () => backend.deleteTag(name)),
})

// As in `v2.1.0.rc2`, `1.0_BETA` and `3.13.0a1`. A letter alone, as in `1.1.1a`, marks a later version.
const PRERELEASE = /(?<=\d)[._]?(alpha|beta|pre|rc|dev|snapshot|nightly|canary|(?:[abm]|cr)(?=\d))/g

/** Numbers compare by value, and `v2-rc1` and `v2.rc1` come before `v2`. */
const versionKey = ({ name }: Tag): string => {
  const marked = name.toLowerCase().replace(PRERELEASE, "-$1")
  return `${marked.replace(/\d+/g, (digits) => digits.padStart(20, "0")).replaceAll("-", "\x01")}\x02`
}

// Tags of one second are mostly those of one commit, where the version tells which is newer.
const dateKey = (tag: Tag): string => `${String(Date.parse(tag.date ?? "") || 0).padStart(16, "0")} ${versionKey(tag)}`

/** The keys by which git is to sort the tags. There are none where the order is ours. */
export const tagSorting = (git: Plumbing, { sort, sortKeys = [] }: TagListOptions): RepoEffect<Sorting> =>
  sort === "name" || sort === "date"
    ? Effect.succeed(BY_NAME)
    : Effect.map(mapGitErrors(configuredSorting(git, "tags", sortKeys)), ({ keys, suffixes }) => ({
        keys: sort === undefined ? keys : suffixes.length > 0 ? ["-version:refname"] : [],
        suffixes,
      }))

/** The tags that have details, in git's order if that is given, or else as asked. They come in name order. */
export const tagList = (
  refs: ReadonlyArray<Ref>,
  details: ReadonlyMap<string, Pick<TagDetails, "date" | "message">>,
  { sort = "name", reverse }: TagListOptions,
  order: ReadonlyArray<string> | null,
): ReadonlyArray<Tag> => {
  const tags = refs.flatMap(({ name, id }) => {
    const found = details.get(name)
    return found === undefined ? [] : [{ name, id, date: found.date, message: found.message }]
  })
  const sorted =
    order !== null
      ? inOrderOf(tags, order)
      : sort === "name"
        ? tags
        : Arr.sortWith(tags, sort === "date" ? dateKey : versionKey, Order.reverse(Order.string))
  return reverse === true ? sorted.reverse() : sorted
}
