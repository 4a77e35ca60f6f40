import * as Effect from "effect/Effect"
import { ArgumentRefused } from "../../process/ProcessError.js"
import { revision } from "../arguments.js"
import { flag, type ProcessEffect } from "../command.js"
import { exitsWithZero, parseAll, records, requireParsed } from "../output.js"
import { argv, type Done, optional, type WriteContext, write } from "../write.js"

/** One entry of the stash. */
export interface Stash {
  readonly id: string
  readonly message: string
}

/** The stash. Entries are named by id, because all worktrees share the list and its positions shift. */
export interface StashWrites {
  /** Newest first. */
  readonly stashes: ProcessEffect<ReadonlyArray<Stash>>
  /** Stashes uncommitted changes. Null when there were none. */
  readonly stashPush: (options?: {
    readonly message?: string | undefined
    readonly includeUntracked?: boolean | undefined
    /** Leaves what is staged in the index and on disk. The entry still holds it too. */
    readonly keepIndex?: boolean | undefined
  }) => ProcessEffect<Stash | null>
  /** Makes a stash commit of the tracked files' changes and gives its id, or null. The files and the list stay as they are. */
  readonly stashCreate: (options?: { readonly message?: string | undefined }) => ProcessEffect<string | null>
  /** Adds a commit from `stashCreate` to the list, where `git gc` leaves it. */
  readonly stashStore: (id: string, options?: { readonly message?: string | undefined }) => Done
  /** Applies an entry or a commit from `stashCreate`; with `index`, also restores what was staged. */
  readonly stashApply: (id: string, options?: { readonly index?: boolean | undefined }) => Done
  /** Applies an entry, and drops it unless that failed. */
  readonly stashPop: (id: string, options?: { readonly index?: boolean | undefined }) => Done
  readonly stashDrop: (id: string) => Done
}

const LIST = ["stash", "list", "--no-show-signature", "--encoding=UTF-8", "-z", "--format=%H %gs"]

const parseStash = (row: string): Stash | null => {
  const [, id, message = ""] = /^([0-9a-f]{40,64}) (.*)$/s.exec(row) ?? []
  return id === undefined ? null : { id, message }
}

const messageFlag = (message: string | undefined) => optional(message, (it) => `--message=${it}`)

export const stashWrites = ({ git }: WriteContext): StashWrites => {
  const stashes = Effect.flatMap(git.run({ args: LIST }), ({ stdout }) =>
    requireParsed("stash", parseAll(records(stdout), parseStash)),
  )
  // None of these is retried: each takes the index's lock more than once.
  const once = (args: ReturnType<typeof argv>) => Effect.flatMap(args, (args) => git.run({ args }))

  const stashApply: StashWrites["stashApply"] = (id, { index } = {}) =>
    Effect.asVoid(once(argv("stash", "apply", ...flag("--index", index), revision(id))))

  const stashDrop: StashWrites["stashDrop"] = (id) =>
    Effect.gen(function* () {
      yield* revision(id)
      const position = (yield* stashes).findIndex((entry) => entry.id === id)
      if (position === -1) return yield* new ArgumentRefused({ label: "id", value: id, problem: "is not in the stash" })
      yield* write(git, argv("stash", "drop", "--quiet", `stash@{${position}}`))
    })

  return {
    stashes,
    stashPush: ({ message, includeUntracked, keepIndex } = {}) =>
      Effect.gen(function* () {
        const flags = [
          ...flag("--include-untracked", includeUntracked),
          ...flag("--keep-index", keepIndex),
          messageFlag(message),
        ]
        const { stdout } = yield* once(argv("stash", "push", ...flags))
        return stdout.startsWith("No local changes") ? null : ((yield* stashes)[0] ?? null)
      }),
    stashCreate: ({ message } = {}) =>
      once(argv("stash", "create", message)).pipe(
        // git fails silently if files were only touched, and has refreshed the index by then.
        Effect.retry({ times: 1, while: (error) => error._tag === "ProcessExit" && error.stderr === "" }),
        Effect.map(({ stdout }) => stdout.trim() || null),
      ),
    stashStore: (id, { message } = {}) =>
      Effect.gen(function* () {
        // An older git stores any commit, and then cannot drop it.
        const args = ["rev-parse", "--quiet", "--verify", `${yield* revision(id)}^2`]
        if (!(yield* exitsWithZero(git, { args }))) {
          return yield* new ArgumentRefused({ label: "id", value: id, problem: "is not a stash commit" })
        }
        yield* write(git, argv("stash", "store", messageFlag(message), id))
      }),
    stashApply,
    stashPop: (id, options) => Effect.zipRight(stashApply(id, options), stashDrop(id)),
    stashDrop,
  }
}
