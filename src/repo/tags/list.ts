// Joins a backend's tags with what git knows of them, and orders them.
import * as Arr from "effect/Array"
import * as Order from "effect/Order"
import type { TagDetails } from "../../git/tags.js"
import type { Ref } from "../common.js"
import type { Tag, TagListOptions } from "./tags.js"

/** Numbers compare by value, and `v2-rc1` comes before `v2`. */
const versionKey = ({ name }: Tag): string =>
  `${name.replace(/\d+/g, (digits) => digits.padStart(20, "0")).replaceAll("-", "\x01")}\x02`

// Tags of one second are mostly those of one commit, where the version tells which is newer.
const dateKey = (tag: Tag): string => `${String(Date.parse(tag.date ?? "") || 0).padStart(16, "0")} ${versionKey(tag)}`

/** The tags that have details, in the order asked for. They come in name order. */
export const tagList = (
  refs: ReadonlyArray<Ref>,
  details: ReadonlyMap<string, Pick<TagDetails, "date" | "message">>,
  { sort = "name", reverse }: TagListOptions,
): ReadonlyArray<Tag> => {
  const tags = refs.flatMap(({ name, id }) => {
    const found = details.get(name)
    return found === undefined ? [] : [{ name, id, date: found.date, message: found.message }]
  })
  const sorted =
    sort === "name" ? tags : Arr.sortWith(tags, sort === "date" ? dateKey : versionKey, Order.reverse(Order.string))
  return reverse === true ? sorted.reverse() : sorted
}
