import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { ProcessEffect } from "../git/command.js"
import { positional } from "../process/arguments.js"
import { atLeast, type Version } from "../process/version.js"
import type { Commands } from "./command.js"
import { exact } from "./quote.js"
import { list, rows, string, Texts, text, when } from "./template.js"

const Ref = Schema.Struct({
  name: Schema.String,
  remote: Schema.NullOr(Schema.String),
  targets: Texts,
  conflict: Schema.Boolean,
  tracked: Schema.Boolean,
})

/** A bookmark or tag, local when `remote` is null. It has one target unless it is conflicted. */
export interface Ref extends Schema.Schema.Type<typeof Ref> {}

const refRows = (version: Version) => {
  // From 0.47 a ref that is absent, or absent on one side, has an empty entry among its targets.
  const targets = atLeast(version, 0, 47) ? "self.added_targets().filter(|each_| each_)" : "self.added_targets()"
  return rows("bookmark list", Ref, {
    name: string("self.name()"),
    remote: when("self.remote()", string("self.remote()")),
    targets: list(targets, text("each_.commit_id()")),
    conflict: "self.conflict()",
    tracked: "self.tracked()",
  })
}

/** Every row that a bookmark or tag list prints. */
export const readRefs = (jj: Commands, args: ReadonlyArray<string>): ProcessEffect<ReadonlyArray<Ref>> =>
  Effect.flatMap(jj.version, (version) => jj.rows(refRows(version), args))

/** Runs a list command. It leaves out the remote "git", which is jj's record of the backing repository. */
export const listRefs = (jj: Commands, args: ReadonlyArray<string>): ProcessEffect<ReadonlyArray<Ref>> =>
  Effect.map(readRefs(jj, [...args, "--sort=name"]), (refs) =>
    refs.filter(({ remote, targets }) => remote !== "git" && targets.length > 0),
  )

/** The name of a ref that exists, as an exact pattern. */
export const existingName = (label: string, name: string) => Effect.map(positional(label, name), exact)
