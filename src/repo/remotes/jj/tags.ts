// From 0.44 jj tracks a remote's tags, so its fetch deletes and moves the local ones with them. git's only adds tags.
import * as Effect from "effect/Effect"
import { refIds, setRef } from "../../../git/refs.js"
import { commitId } from "../../../jj/quote.js"
import { atLeast } from "../../../process/version.js"
import type { Writer } from "../../jj/context.js"
import type { Failure } from "../../RepoError.js"

/** Runs a fetch, and puts back the tags that were there before it. */
export const keepingTags = <E>(writer: Writer, fetch: Effect.Effect<void, E>): Effect.Effect<void, E | Failure> =>
  Effect.gen(function* () {
    const { jj, view } = writer
    if (!atLeast(yield* jj.version, 0, 44)) return yield* fetch
    const { git } = yield* writer.store
    if (!writer.layout.colocated) yield* jj.git.export
    const [before, objects] = [yield* view.tags.list, yield* refIds(git, "refs/tags/")]
    yield* fetch
    const now = new Map((yield* view.tags.list).map((tag) => [tag.name, tag]))
    const changed = before.flatMap(({ name, conflict, targets: [id] }) => {
      const isKept = now.get(name)?.conflict === false && now.get(name)?.targets[0] === id
      return conflict || id === undefined || isKept ? [] : { name, id }
    })
    if (changed.length === 0) return
    for (const { name, id } of changed) yield* jj.tags.set(name, commitId(id), { allowMove: true })
    yield* jj.git.export
    // jj knows only a tag's commit, and git has its message in an object of its own.
    for (const { name, id } of changed) yield* setRef(git, `refs/tags/${name}`, objects.get(name) ?? id)
  })
