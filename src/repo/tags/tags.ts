import * as Schema from "effect/Schema"
import type { DescribeOptions, Description } from "../../git/describe.js"
import { type Answer, MaybeText, Ref, type RevOptions } from "../common.js"
import { type Guard, noPaths, type Unchecked, type Unlocked } from "../guard.js"

/** A tag and the commit that it leads to. */
export const Tag = Schema.Struct({
  ...Ref.fields,
  /** When it was made, or for a lightweight tag its commit. Null for one on a tree or a file. */
  date: MaybeText,
  /** Null for a lightweight tag. */
  message: MaybeText,
})
export type Tag = typeof Tag.Type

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
  readonly listTags: (options?: TagListOptions) => Answer<ReadonlyArray<Tag>>
  /** The nearest tag in a revision's history, and how far away it is. Null when there is none. */
  readonly describe: (options?: DescribeOptions) => Answer<Description | null>
}

/** Changes to tags. */
export interface TagWrites {
  readonly createTag: (name: string, options?: RevOptions & { readonly message?: string | undefined }) => Answer<Ref>
  readonly deleteTag: (name: string) => Answer<Ref>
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
