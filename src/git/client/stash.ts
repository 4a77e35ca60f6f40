import { join } from "node:path"
import * as Effect from "effect/Effect"
import { ArgumentRefused } from "../../process/ProcessError.js"
import { revision } from "../arguments.js"
import { flag, type ProcessEffect } from "../command.js"
import type { ClientContext } from "../location.js"
import { exitsWithZero, isObjectId, outputValue, parseAll, records, requireParsed } from "../output.js"
import { readIndex, stagedAgainst } from "../plumbing/indexState.js"
import { narrowToRaw } from "../plumbing/rawPaths.js"
import { untrackedFiles } from "../plumbing/untracked.js"
import { argv, type Done, optional, type WriteContext, write } from "../write.js"
import { filesInTheWay, hiddenEdits, refuseToLose, UNTRACKED } from "./overwrites.js"

/** One entry of the stash. */
export interface Stash {
  readonly id: string
  readonly message: string
}

/** The stash. An entry is best named by its id: `stash@{0}` works too, but all worktrees share the list and its positions shift. */
export interface StashWrites {
  /** Newest first. */
  readonly stashes: ProcessEffect<ReadonlyArray<Stash>>
  /** Stashes uncommitted changes. Null when there were none. It refuses if git would destroy a file or an edit that the entry does not hold. */
  readonly stashPush: (options?: {
    readonly message?: string | undefined
    readonly includeUntracked?: boolean | undefined
    /** Leaves what is staged in the index and on disk. The entry still holds it too. Refused during a merge, cherry-pick or revert, which git would forget. */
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

/** git ends a stash with a hard reset, whatever the entry holds. */
const checkReset = (context: ClientContext, includeUntracked = false): Done =>
  Effect.gen(function* () {
    const { git } = context
    const head = yield* outputValue(git, { args: ["rev-parse", "--quiet", "--verify", "HEAD"], okExitCodes: [0, 1] })
    if (head === "") return
    const [index, staged] = yield* Effect.all([readIndex(git, []), stagedAgainst(git, context, head)], {
      concurrency: 2,
    })
    const inTheWay = yield* filesInTheWay(context, [
      ...Array.from(index, ([name, { stages }]) => [name, stages] as const),
      ...staged.flatMap(({ name, committed }) => (committed.length === 0 ? [] : [[name, committed] as const])),
    ])
    const untracked = inTheWay.filter((name) => !index.has(name))
    const isSaving = includeUntracked && untracked.length > 0
    const saved = new Set(isSaving ? yield* untrackedFiles(git, narrowToRaw(untracked).slice(1)) : [])
    yield* refuseToLose(
      untracked.filter((name) => !saved.has(name)),
      UNTRACKED,
    )
    const problem = "has edits that a stash would discard; run `git update-index --no-assume-unchanged` on it first"
    yield* refuseToLose(yield* hiddenEdits(context, index), problem)
  })

const OPERATION_HEADS = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD"]

export const stashWrites = (context: WriteContext & ClientContext): StashWrites => {
  const { git, fs, gitDir } = context
  const stashes = Effect.flatMap(git.run({ args: LIST }), ({ stdout }) =>
    requireParsed("stash", parseAll(records(stdout), parseStash)),
  )
  // None of these is retried: each takes the index's lock more than once.
  const once = (args: ReturnType<typeof argv>) => Effect.flatMap(args, (args) => git.run({ args }))

  const stashApply: StashWrites["stashApply"] = (id, { index } = {}) =>
    // git would take a short id of digits alone for a position.
    Effect.asVoid(once(argv("stash", "apply", ...flag("--index", index), revision(id.replace(/^\d{4,}$/, "$&^0")))))

  /** The entry that an id, a short id or `stash@{N}` names. */
  const find = (name: string) =>
    Effect.gen(function* () {
      const args = ["rev-parse", "--quiet", "--verify", yield* revision(name)]
      const id = isObjectId(name) ? name : yield* outputValue(git, { args, okExitCodes: [0, 1, 128] })
      // One commit can be stored twice.
      const first = Number(/stash@\{(\d+)\}$/.exec(name)?.[1] ?? 0)
      const position = (yield* stashes).findIndex((entry, at) => entry.id === id && at >= first)
      if (position !== -1) return { id, position }
      return yield* new ArgumentRefused({ label: "id", value: name, problem: "is not in the stash" })
    })

  const stashDrop: StashWrites["stashDrop"] = (id) =>
    Effect.flatMap(find(id), ({ position }) => write(git, argv("stash", "drop", "--quiet", `stash@{${position}}`)))

  return {
    stashes,
    stashPush: ({ message, includeUntracked, keepIndex } = {}) =>
      Effect.gen(function* () {
        if (keepIndex && OPERATION_HEADS.some((name) => fs.existsSync(join(gitDir, name)))) {
          const problem = "cannot be used during a merge, cherry-pick or revert, which git would forget"
          return yield* new ArgumentRefused({ label: "option", value: "keepIndex", problem })
        }
        yield* checkReset(context, includeUntracked)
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
    stashPop: (name, options) =>
      Effect.flatMap(find(name), ({ id }) => Effect.zipRight(stashApply(id, options), stashDrop(id))),
    stashDrop,
  }
}
