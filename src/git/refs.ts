// Reading and moving refs, by full names: git's short form of a branch turns into `heads/x` when a tag `x` exists.
import * as Effect from "effect/Effect"
import type { Plumbing, ProcessEffect, WritePlumbing } from "./command.js"
import { isObjectId, outputLines, parseAll, requireParsed } from "./records.js"
import { argv, finishBeforeInterrupt, write } from "./write.js"

/** A tag or branch by its short name, and what it finally points to. */
export interface Ref {
  readonly name: string
  readonly id: string
}

/** A ref's name without `refs/heads/`, `refs/remotes/` or `refs/tags/`. */
export const shortName = (ref: string): string => ref.replace(/^refs\/(heads|remotes|tags)\//, "")

/** Reads a row that starts with an id and a full name. */
export const parseRef = ([id = "", ref]: ReadonlyArray<string>): Ref | null =>
  ref === undefined || !isObjectId(id) ? null : { name: shortName(ref), id }

/** A row of fields, such as `refname`, for each ref that some flags and patterns select. */
export const forEachRef = (
  git: Plumbing,
  fields: ReadonlyArray<string>,
  ...selection: ReadonlyArray<string>
): ProcessEffect<ReadonlyArray<ReadonlyArray<string>>> => {
  const args = ["for-each-ref", `--format=${fields.map((field) => `%(${field})`).join("%00")}`, ...selection]
  return Effect.map(outputLines(git, { args }), (rows) => rows.map((row) => row.split("\0")))
}

/** The refs under a prefix. An annotated tag gives its own object. */
export const listRefs = (git: Plumbing, prefix: string): ProcessEffect<ReadonlyArray<Ref>> =>
  Effect.flatMap(forEachRef(git, ["objectname", "refname"], prefix), (rows) =>
    requireParsed("for-each-ref", parseAll(rows, parseRef)),
  )

/** The same as ids by short name. */
export const refIds = (git: Plumbing, prefix: string): ProcessEffect<ReadonlyMap<string, string>> =>
  Effect.map(listRefs(git, prefix), (refs) => new Map(refs.map(({ name, id }) => [name, id])))

/** Deletes a ref by its full name; with `expected`, only while it has that id. */
export const deleteRef = (git: WritePlumbing, ref: string, expected?: string): ProcessEffect<void> =>
  Effect.asVoid(
    finishBeforeInterrupt(git.run({ args: ["update-ref", "-d", ref, ...(expected === undefined ? [] : [expected])] })),
  )

/** Points a ref at an id. */
export const setRef = (git: WritePlumbing, ref: string, id: string): ProcessEffect<void> =>
  write(git, argv("update-ref", ref, id))

/** How a reflog's message starts where we replaced commits. A forced push may then discard them. */
export const REWRITE_REASON = "vcs rewrite"

/** The names that a default branch goes by, the likeliest first. */
export const TRUNK_NAMES: ReadonlyArray<string> = ["main", "master", "trunk"]

/** Whether a full ref is a branch with one of those names. */
export const isTrunkName = (ref: string): boolean => TRUNK_NAMES.some((name) => ref === `refs/heads/${name}`)
