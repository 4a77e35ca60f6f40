// Refs as plain values, to read now and to put back later.
import * as Effect from "effect/Effect"
import type { ProcessError } from "../process/ProcessError.js"
import type { Plumbing } from "./command.js"
import { records } from "./records.js"
import { argv, type Done, write } from "./write.js"

const LOCAL = ["heads", "tags", "notes", "bisect", "rewritten", "stash"].map((kind) => `refs/${kind}`)

/** The ids of the refs at or under these names, without symbolic ones. Default: all that are not a remote's. */
export const localRefs = (
  git: Plumbing,
  under: ReadonlyArray<string> = LOCAL,
): Effect.Effect<ReadonlyArray<readonly [string, string]>, ProcessError> =>
  Effect.map(git.run({ args: ["for-each-ref", "--format=%(refname) %(objectname) %(symref)", ...under] }), (output) =>
    records(output.stdout, "\n").flatMap((row) => {
      const [name = "", id = "", symref] = row.split(" ")
      return symref === "" ? [[name, id] as const] : []
    }),
  )

/** Whether a remote-tracking branch has this commit. */
export const isOnRemote = (git: Plumbing, id: string): Effect.Effect<boolean, ProcessError> =>
  Effect.map(git.run({ args: ["rev-list", "-1", id, "--not", "--remotes", "--"] }), ({ stdout }) => stdout === "")

/** A ref's move. Null stands for no ref. */
export interface RefUpdate {
  readonly name: string
  readonly from: string | null
  readonly to: string | null
}

/** Makes all the moves or, if a ref is not at its `from`, none. */
export const swapRefs = (git: Plumbing, updates: ReadonlyArray<RefUpdate>, reason: string): Done => {
  const command = ({ name, from, to }: RefUpdate) => {
    if (to === null) return `delete ${name}\0${from ?? ""}\0`
    return from === null ? `create ${name}\0${to}\0` : `update ${name}\0${to}\0${from}\0`
  }
  return updates.length === 0
    ? Effect.void
    : write(git, argv("update-ref", "-m", reason, "-z", "--stdin"), { stdin: updates.map(command).join("") })
}

/** Points `HEAD` at a branch, by its full name, and changes no file. */
export const attachHead = (git: Plumbing, ref: string, reason: string): Done =>
  write(git, argv("symbolic-ref", "-m", reason, "HEAD", ref))

/** Points `HEAD` at a commit, and changes neither a branch nor a file. */
export const detachHead = (git: Plumbing, id: string, reason: string): Done =>
  write(git, argv("update-ref", "--no-deref", "-m", reason, "HEAD", id))

/** Puts an entry on top of the stash. */
export const pushStashEntry = (git: Plumbing, id: string, message: string): Done =>
  write(git, argv("update-ref", "--create-reflog", "-m", message || "restored", "refs/stash", id))
