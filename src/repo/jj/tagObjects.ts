// jj knows only a tag's commit, so its undo would bring an annotated tag back without its message. A write that
// replaces or deletes one notes git's object, and the undo points git's ref at that again.
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { readRef, setRef } from "../../git/plumbing/refs.js"
import { tagName } from "../../git/refName.js"
import type { RepoEffect } from "../common.js"
import type { JjWriter } from "./context.js"
import { type write, writeWithNote } from "./transaction/transaction.js"

const decodeNote = Schema.decodeOption(
  Schema.parseJson(Schema.Struct({ tag: Schema.Struct({ name: Schema.String, object: Schema.String }) })),
)

/** A `write` that may replace or delete the tag of this name. */
export const writeOverTag =
  (name: string): typeof write =>
  (context, body) =>
    Effect.gen(function* () {
      const object = yield* readRef(yield* context.store, `refs/tags/${yield* tagName(name)}`)
      const tag = object === null ? undefined : { name, object }
      return yield* writeWithNote((saved) => JSON.stringify({ ...saved, tag }))(context, body)
    })

/** After an undo, puts back the tag objects that the notes of its operations name, newest first. */
export const restoreTagObjects = (writer: JjWriter, notes: ReadonlyArray<string>): RepoEffect<void> =>
  Effect.gen(function* () {
    const tags = notes.flatMap((note) => Option.toArray(decodeNote(note))).map(({ tag }) => tag)
    if (tags.length === 0) return
    if (!writer.layout.colocated) yield* writer.jj.git.export
    const { client, git } = yield* writer.store
    for (const { name, object } of tags) {
      const ref = `refs/tags/${yield* tagName(name)}`
      const [was, now] = yield* Effect.forEach([object, ref], client.resolveCommit)
      if (was !== null && was === now) yield* setRef(git, ref, object)
    }
  })
