// Joins a backend's tags with what git knows of them, and orders them.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Order from "effect/Order"
import type { Plumbing } from "../../git/command.js"
import { configuredSorting, type Sorting } from "../../git/refOrder.js"
import type { TagDetails } from "../../git/tags.js"
import type { Answer, Ref } from "../common.js"
import { explained } from "../git/errors.js"
import { BY_NAME, inOrderOf } from "../refLists.js"
import type { Tag, TagListOptions } from "./tags.js"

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
export const tagSorting = (git: Plumbing, { sort, sortKeys = [] }: TagListOptions): Answer<Sorting> =>
  sort === "name" || sort === "date"
    ? Effect.succeed(BY_NAME)
    : Effect.map(explained(configuredSorting(git, "tags", sortKeys)), ({ keys, suffixes }) => ({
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
