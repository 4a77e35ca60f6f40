// Reads the state of a worktree, as far as a write can reach.
import { existsSync, readdirSync, statSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { changes } from "../../../git/changes.js"
import { readIndex, stagedAgainst } from "../../../git/indexState.js"
import { refName } from "../../../git/refName.js"
import { localRefs } from "../../../git/refUpdates.js"
import { type Answer, MaybeText, Text } from "../../common.js"
import { attempt, folder } from "../../folder.js"
import { type Context, operation } from "../../git/context.js"
import type { Reach } from "../../guard.js"
import { InProgress } from "../../status/status.js"
import { saveStates } from "./contents.js"
import { FileState, Head, OPERATION_FILE, Slots, table } from "./entry.js"
import { readPart } from "./store.js"

export const reaches = ["refs", "index", "clean", "tracked", "everything"] as const satisfies ReadonlyArray<Reach>

/** What a write can change. `refs` is null for any. */
export const Extent = Schema.Struct({ reach: Schema.Literal(...reaches), refs: Schema.NullOr(Schema.Array(Text)) })
export type Extent = typeof Extent.Type

export const includes = ({ reach }: Extent, level: Reach): boolean => reaches.indexOf(reach) >= reaches.indexOf(level)

/** All but the working files and the settings. */
export const State = Schema.Struct({
  head: Head,
  operation: Schema.NullOr(InProgress),
  refs: table(Text, MaybeText),
  stash: table(Text, MaybeText),
  /** How the index differs from the head commit as it was before the write. */
  index: Schema.Array(Schema.Struct({ name: Text, committed: Slots, staged: Slots })),
  operationFiles: table(Text, Schema.NullOr(FileState)),
})
export type State = typeof State.Type

const STASH = "refs/stash"
const OPERATION_REFS = ["CHERRY_PICK_HEAD", "REVERT_HEAD", "REBASE_HEAD"]

/** What a name stands for. This asks the kept process, and so starts none. */
export const idOf = ({ client }: Context, name: string): Answer<string | null> =>
  Effect.map(client.objectInfo(name), (info) => info?.id ?? null)

const usesReftable = ({ client }: Context): boolean => existsSync(join(client.gitDir, "reftable"))

export const readHead = (context: Context): Answer<Head> =>
  Effect.gen(function* () {
    const { client } = context
    const branch = usesReftable(context)
      ? yield* client.currentBranch
      : /^ref: refs\/heads\/([^\n]+)/.exec(readPart(client.gitDir, "HEAD")?.toString() ?? "")?.[1]
    return { ref: branch ? `refs/heads/${branch}` : null, id: yield* idOf(context, "HEAD") }
  })

// Where no ref has such a name, git reads it as the output of `git describe`, and gives that commit.
const refId = (context: Context, name: string): Answer<string | null> =>
  /-g[0-9a-f]{4,}$/i.test(name)
    ? Effect.map(localRefs(context.git, [name]), (refs) => new Map(refs).get(name) ?? null)
    : idOf(context, name)

/** The ids of these refs, and of all under the names that end with a slash. A name that no ref can have is left out. */
export const readRefs = (context: Context, names: Iterable<string>): Answer<State["refs"]> =>
  Effect.gen(function* () {
    const all = [...new Set(names)]
    const folders = all.filter((name) => /^refs\/\w+\/$/.test(name))
    const valid = yield* Effect.filter(all, (name) => Effect.isSuccess(refName(name)))
    return [
      ...(yield* Effect.forEach(valid, (name) => Effect.map(refId(context, name), (id) => [name, id] as const))),
      ...(folders.length === 0 ? [] : yield* localRefs(context.git, folders)),
    ]
  })

/** Changes whenever git replaces the index or moves the head to another branch. */
export const fingerprint = ({ client }: Context): string =>
  ["index", "HEAD"]
    .map((name) => statSync(join(client.gitDir, name), { throwIfNoEntry: false }))
    .map((stat) => `${stat?.ino} ${stat?.ctimeMs} ${stat?.size}`)
    .join()

/** The state before a write or, given that one, after it. The files of an operation in progress are saved `into`. */
export const observe = (context: Context, extent: Extent, into: string, before?: State): Answer<State> =>
  Effect.gen(function* () {
    const { client, git } = context
    const head = yield* readHead(context)
    const start = before?.head ?? head
    const withIndex = includes(extent, "index")
    const present = withIndex ? yield* attempt(() => readdirSync(client.gitDir)) : []
    const stopped = OPERATION_REFS.filter((name) => present.includes(name) || present.includes("reftable"))
    const named = extent.refs && [...extent.refs, ...(start.ref === null ? [] : [start.ref])]
    const [some, all, index] = yield* Effect.all(
      [
        readRefs(context, [...(named ?? []), ...stopped]),
        named === null ? localRefs(git) : Effect.succeed([]),
        withIndex ? stagedAgainst(git, client, start.id) : Effect.succeed([]),
      ],
      { concurrency: 3 },
    )
    const refs = [...all, ...some]
    const stashes = refs.some(([name, id]) => name === STASH && id !== null) ? yield* client.stashes : []
    const files = yield* attempt(() =>
      present.filter((name) => OPERATION_FILE.test(name)).flatMap(folder(client.gitDir).leaves),
    )
    const saving = { root: client.gitDir, into, head: null, isOver: before !== undefined }
    return {
      head,
      operation: withIndex ? yield* operation(context) : null,
      refs: refs.filter(([name]) => name !== STASH),
      stash: stashes.map(({ id, message }) => [id, message] as const),
      index,
      operationFiles: yield* saveStates(context, saving, files),
    }
  })

/** The files with uncommitted changes that a write can reach, and those whose edits git was told to overlook. */
export const editedFiles = (context: Context, extent: Extent): Answer<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    if (!includes(extent, "tracked")) return []
    const [changed, index] = yield* Effect.all([changes(context.git, []), readIndex(context.git, [])], {
      concurrency: 2,
    })
    const disk = folder(context.client.root)
    const overlooked = yield* attempt(() =>
      [...index].filter(([path, { skipped, assumedUnchanged }]) => assumedUnchanged || (skipped && disk.stat(path))),
    )
    const reached = changed.filter(({ path, tracked }) => tracked || index.has(path) || includes(extent, "everything"))
    return [...reached.map(({ path }) => path), ...overlooked.map(([path]) => path)].filter((it) => !it.endsWith("/"))
  })
