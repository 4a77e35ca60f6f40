// The commands around a rewrite: what it reaches, and copying the notes.
import * as Effect from "effect/Effect"
import { flag, type Plumbing, type ProcessEffect, type WritePlumbing } from "./command.js"
import { asLines, outputLines } from "./records.js"
import { forEachRef } from "./refs.js"
import type { Done } from "./write.js"

/** A ref by its full name. */
export interface Tip {
  readonly ref: string
  readonly id: string
  readonly current: boolean
}

/** The local branches, the remotes' branches, the refs that their `HEAD`s name, and whether there are notes. */
export const listTips = (git: Plumbing) =>
  Effect.gen(function* () {
    const fields = ["refname", "objectname", "HEAD", "symref"]
    const listed = yield* forEachRef(git, fields, "refs/heads/", "refs/notes/", "refs/remotes/")
    const rows = listed.map(([ref = "", id = "", head, target = ""]) => ({ ref, id, current: head === "*", target }))
    const under = (prefix: string) => rows.filter(({ ref }) => ref.startsWith(prefix))
    const tips = (prefix: string): ReadonlyArray<Tip> => under(prefix).filter(({ target }) => target === "")
    return {
      branches: tips("refs/heads/"),
      remoteBranches: tips("refs/remotes/"),
      defaults: under("refs/remotes/").flatMap(({ ref, target }) => (ref.endsWith("/HEAD") ? target || ref : [])),
      hasNotes: under("refs/notes/").length > 0,
    }
  })

/** Those of some full refs whose history has a commit. */
export const refsContaining = (
  git: Plumbing,
  id: string,
  refs: ReadonlyArray<string>,
): ProcessEffect<ReadonlyArray<string>> =>
  refs.length === 0
    ? Effect.succeed([])
    : Effect.map(forEachRef(git, ["refname"], `--contains=${id}`, ...refs), (rows) => rows.flat())

/** The commits that `tips` reach and `bases` do not, parents first, each mapped to its parents. */
export const commitsBetween = (
  git: Plumbing,
  bases: Iterable<string>,
  tips: Iterable<string>,
): ProcessEffect<ReadonlyMap<string, ReadonlyArray<string>>> => {
  const args = ["rev-list", "--parents", "--topo-order", "--reverse", "--ignore-missing", "--stdin"]
  const stdin = asLines([...tips, ...Array.from(bases, (id) => `^${id}`)])
  return Effect.map(
    outputLines(git, { args, stdin }),
    (rows) => new Map(rows.map((row) => row.split(" ")).map(([id = "", ...parents]) => [id, parents])),
  )
}

/** The newest commit that all of these reach, if there is one. */
export const sharedAncestors = (git: Plumbing, ids: ReadonlyArray<string>): ProcessEffect<ReadonlyArray<string>> =>
  outputLines(git, { args: ["merge-base", "--octopus", ...ids], okExitCodes: [0, 1] })

/** What a reflog says when notes have followed their commits. */
export const COPIED_NOTES = /^notes: Notes added by 'git notes copy'/

/** Gives new commits the notes of the old ones, from lines of `OLD NEW`. git copies none unless told which refs. */
export const copyNotes = (
  git: WritePlumbing,
  pairs: string,
  { all, command }: { readonly all: boolean; readonly command: "amend" | "rebase" },
): Done =>
  Effect.asVoid(
    git.run({
      args: ["notes", "copy", `--for-rewrite=${command}`],
      config: all ? { "notes.rewriteRef": "refs/notes/*" } : {},
      stdin: pairs,
    }),
  )

/** A message without stray white space, and without its comments if asked. */
export const stripMessage = (
  git: Plumbing,
  message: string,
  { comments }: { readonly comments: boolean },
): ProcessEffect<string> =>
  Effect.map(
    git.run({ args: ["stripspace", ...flag("--strip-comments", comments)], stdin: message }),
    ({ stdout }) => stdout,
  )
