// `git describe` for tags that git may not have, since jj exports them only where the two share a working copy.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Order from "effect/Order"
import { abbreviated, type Description, description, latestOf } from "../../git/describe.js"
import type { Answer } from "../common.js"
import type { Context } from "../git/context.js"
import { explained } from "../git/errors.js"
import type { Tag } from "./tags.js"

/** Describes a commit by the nearest of the tags in its history, which come in name order. */
export const describeBy = (
  { client, git }: Context,
  id: string,
  tags: ReadonlyArray<Tag>,
): Answer<Description | null> =>
  Effect.gen(function* () {
    if (tags.length === 0) return null
    const latest = yield* latestOf(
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
    return description(nearest.name, nearest.distance, yield* abbreviated(git, id))
  }).pipe(explained)
