// Refs as plain values, which can be saved and restored.
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import type { Files } from "../files/Files.js"
import type { Plumbing, ProcessEffect, WritePlumbing } from "./command.js"
import type { Location } from "./location.js"
import { forEachRef } from "./refs.js"
import { argv, type Done, write } from "./write.js"

const LOCAL_REFS = ["heads", "tags", "notes", "bisect", "rewritten", "stash"].map((kind) => `refs/${kind}`)

/** The ids of the refs at or under these names, without symbolic ones. Default: all that are not a remote's. */
export const localRefs = (
  git: Plumbing,
  under: ReadonlyArray<string> = LOCAL_REFS,
): ProcessEffect<ReadonlyArray<readonly [string, string]>> =>
  Effect.map(forEachRef(git, ["refname", "objectname", "symref"], ...under), (rows) =>
    rows.flatMap(([name = "", id = "", symref]) => (symref === "" ? [[name, id] as const] : [])),
  )

/** A worktree, as far as reading its refs needs. */
interface RefStore {
  readonly client: Location & {
    readonly currentBranch: ProcessEffect<string | null>
    readonly objectInfo: (name: string) => ProcessEffect<{ readonly id: string } | null>
  }
  readonly git: Plumbing
  readonly fs: Files
}

const usesReftable = ({ client, fs }: RefStore): boolean => fs.existsSync(join(client.commonDir, "reftable"))

// A ref that is no file may be a directory of other refs, or below a file.
const readOrEmpty = (fs: Files, file: string): Buffer =>
  Option.getOrElse(Option.liftThrowable(() => fs.readFileSync(file))(), () => Buffer.alloc(0))

const MAX_SYMREF_DEPTH = 5

const refInFiles = (store: RefStore, name: string, depth = 0): string | null => {
  const { client, fs } = store
  const isShared = /^refs\/(?!(bisect|rewritten|worktree)\/)/.test(name)
  const loose = readOrEmpty(fs, join(isShared ? client.commonDir : client.gitDir, name)).toString()
  const [, target, id] = /^ref: (refs\/[^\n]+)|^([0-9a-f]{40,64})/.exec(loose) ?? []
  if (target !== undefined) return depth < MAX_SYMREF_DEPTH ? refInFiles(store, target, depth + 1) : null
  if (id !== undefined || !isShared) return id ?? null
  // git packs a ref before it removes the file, so this order misses none.
  const packed = readOrEmpty(fs, join(client.commonDir, "packed-refs"))
  const end = packed.indexOf(` ${name}\n`)
  return end === -1 ? null : packed.toString("latin1", packed.lastIndexOf(10, end) + 1, end)
}

/** The id of the ref with exactly this full name, or null. Where refs are files, this starts no process. */
export const readRef = (store: RefStore, name: string): ProcessEffect<string | null> =>
  Effect.suspend(() => {
    if (!usesReftable(store)) return Effect.succeed(refInFiles(store, name))
    return name.startsWith("refs/")
      ? Effect.map(localRefs(store.git, [name]), (refs) => new Map(refs).get(name) ?? null)
      : Effect.map(store.client.objectInfo(name), (info) => info?.id ?? null)
  })

/** The current branch's full name, and the head commit. Either can be null. */
export const readHead = (store: RefStore): ProcessEffect<{ readonly ref: string | null; readonly id: string | null }> =>
  Effect.gen(function* () {
    const { client, fs } = store
    const branch = usesReftable(store)
      ? yield* client.currentBranch
      : /^ref: refs\/heads\/([^\n]+)/.exec(readOrEmpty(fs, join(client.gitDir, "HEAD")).toString())?.[1]
    return { ref: branch ? `refs/heads/${branch}` : null, id: yield* readRef(store, "HEAD") }
  })

/** Whether a remote-tracking branch has this commit. */
export const isOnRemote = (git: Plumbing, id: string): ProcessEffect<boolean> =>
  Effect.map(git.run({ args: ["rev-list", "-1", id, "--not", "--remotes", "--"] }), ({ stdout }) => stdout === "")

/** A ref's move. Null stands for no ref. */
export interface RefUpdate {
  readonly name: string
  readonly from: string | null
  readonly to: string | null
}

/** Makes all the moves or, if a ref is not at its `from`, none. */
export const swapRefs = (git: WritePlumbing, updates: ReadonlyArray<RefUpdate>, reason: string): Done => {
  const command = ({ name, from, to }: RefUpdate) => {
    if (to === null) return `delete ${name}\0${from ?? ""}\0`
    return from === null ? `create ${name}\0${to}\0` : `update ${name}\0${to}\0${from}\0`
  }
  return updates.length === 0
    ? Effect.void
    : write(git, argv("update-ref", "-m", reason, "-z", "--stdin"), { stdin: updates.map(command).join("") })
}

/** Points `HEAD` at a branch, by its full name, and changes no file. */
export const attachHead = (git: WritePlumbing, ref: string, reason: string): Done =>
  write(git, argv("symbolic-ref", "-m", reason, "HEAD", ref))

/** Points `HEAD` at a commit, and changes neither a branch nor a file. */
export const detachHead = (git: WritePlumbing, id: string, reason: string): Done =>
  write(git, argv("update-ref", "--no-deref", "-m", reason, "HEAD", id))

/** Puts an entry on top of the stash. */
export const pushStashEntry = (git: WritePlumbing, id: string, message: string): Done =>
  write(git, argv("update-ref", "--create-reflog", "-m", message || "restored", "refs/stash", id))
