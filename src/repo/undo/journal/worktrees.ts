// A linked worktree as a value: enough to tell that a write made it, and to bring it back after one removed it.
import { existsSync, mkdirSync, readdirSync, statSync } from "node:fs"
import { basename, join, resolve } from "node:path"
import * as Effect from "effect/Effect"
import { allOtherFiles, checkOutIndex, readIndex, stagedAgainst } from "../../../git/indexState.js"
import { SUBMODULE } from "../../../git/modes.js"
import { fromRaw } from "../../../git/rawPaths.js"
import { discardWorktree } from "../../../git/worktrees.js"
import type { Answer } from "../../common.js"
import { attempt, type Content, folder } from "../../folder.js"
import { type Context, makeContext } from "../../git/context.js"
import { listed } from "../../messages.js"
import { record } from "../recording.js"
import { type FileTable, loadContents, saveStates } from "./contents.js"
import { blobsOf, type Entry, isChange, type Worktree } from "./entry.js"
import { editedFiles, readHead, readRefs } from "./observe.js"
import { inTheWay, type Step } from "./step.js"
import { JOURNAL_DIRECTORY, readPart } from "./store.js"

const identity = ({ client }: Context): string => {
  const { ino, birthtimeMs } = statSync(client.commonDir)
  return `${ino} ${birthtimeMs}`
}

/** Uses the worktree at a path; null if this repository has none there. */
const inWorktree = <A>(context: Context, path: string, use: (other: Context) => Answer<A>): Answer<A | null> => {
  const [, gitDir] = /^gitdir: ([^\n]+)/.exec(readPart(path, ".git")?.toString() ?? "") ?? []
  if (gitDir === undefined || !existsSync(resolve(path, gitDir, "HEAD"))) return Effect.succeed(null)
  return Effect.flatMap(context.client.at(path), (other) =>
    other.commonDir === context.client.commonDir ? use(makeContext(other, context.fs)) : Effect.succeed(null),
  ).pipe(Effect.scoped)
}

const outline = (other: Context): Answer<Worktree> =>
  Effect.map(Effect.all([readHead(other), attempt(() => identity(other))]), ([head, repository]) => ({
    metadata: basename(other.client.gitDir),
    head,
    repository,
    files: [],
    metadataFiles: [],
    objects: [],
  }))

/** The files that a checkout of the index would not give: edited, untracked and ignored ones, and submodules' files. */
const ownFiles = (other: Context): Answer<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const { git, client } = other
    const [edited, others, index] = yield* Effect.all(
      [editedFiles(other, { reach: "tracked", refs: [] }), allOtherFiles(git), readIndex(git, [])],
      { concurrency: 3 },
    )
    const submodules = [...index].flatMap(([path, { slots }]) => (slots[0]?.startsWith(SUBMODULE) ? [path] : []))
    const disk = folder(client.root)
    const inside = yield* attempt(() => [
      ...others.flatMap((path) => disk.leaves(path.replace(/\/$/, ""))),
      ...submodules.flatMap((path) => disk.leaves(path).filter((leaf) => leaf !== path)),
    ])
    // A directory in the place of a deleted file is there through its own files.
    return yield* attempt(() => [...new Set([...edited.filter((it) => !disk.stat(it)?.isDirectory()), ...inside])])
  })

/** Copies a worktree's own files and its metadata into an entry. Null if its directory is gone already. */
export const saveWorktree = (context: Context, path: string, into: string): Answer<Worktree | null> =>
  inWorktree(context, path, (other) =>
    Effect.gen(function* () {
      const { root, gitDir } = other.client
      const worktree = yield* outline(other)
      const head = worktree.head.id
      const save = (root: string, head: string | null, paths: ReadonlyArray<string>) =>
        saveStates(other, { root, into, head, withEmptyDirectories: true }, paths)
      const files = yield* save(root, head, [".git", ...(yield* ownFiles(other))])
      const names = yield* attempt(() =>
        readdirSync(gitDir)
          .filter((name) => name !== JOURNAL_DIRECTORY)
          .flatMap(folder(gitDir).leaves),
      )
      const staged = (yield* stagedAgainst(other.git, other.client, head)).flatMap(({ staged }) => blobsOf(staged))
      const objects = head === null ? staged : [head, ...staged]
      return { ...worktree, files, metadataFiles: yield* save(gitDir, null, names), objects }
    }),
  )

/** What has become of the worktrees that a write was to create or remove. */
export const worktreeChanges = (
  context: Context,
  expected: ReadonlyArray<readonly [string, Worktree | null]>,
): Answer<Entry["worktrees"]> =>
  Effect.forEach(expected, ([name, before]) =>
    Effect.map(inWorktree(context, name, outline), (now) => ({ name, before, after: now && (before ?? now) })),
  )

const planRemoval = (context: Context, path: string, made: Worktree): Answer<Step> =>
  Effect.gen(function* () {
    const found = yield* inWorktree(context, path, (other) => Effect.all([readHead(other), ownFiles(other)]))
    if (found === null) return Effect.void
    const [head, files] = found
    if (isChange({ before: made.head, after: head })) return yield* inTheWay(`the head of ${path} has moved since`)
    if (files.length > 0) return yield* inTheWay(`${path} holds ${listed(files.map(fromRaw))}`)
    if (existsSync(join(context.client.commonDir, "worktrees", made.metadata, "locked"))) {
      return yield* inTheWay(`${path} is locked`)
    }
    return Effect.zipRight(
      record(({ saveWorktree }) => saveWorktree(path)),
      discardWorktree(context.git, path),
    )
  })

const planRestoring = (context: Context, entry: Entry, dirs: ReadonlyArray<string>, path: string, saved: Worktree) =>
  Effect.gen(function* () {
    const metadata = join(context.client.commonDir, "worktrees", saved.metadata)
    if (saved.repository !== (yield* attempt(() => identity(context)))) {
      return yield* inTheWay(`${path} belonged to the repository that this one is a copy of`)
    }
    const isTaken = yield* attempt(() => existsSync(path) && readdirSync(path).length > 0)
    if (isTaken || existsSync(metadata)) return yield* inTheWay(`${isTaken ? path : metadata} exists again`)
    const { ref, id } = saved.head
    for (const [name, now] of yield* readRefs(context, ref === null ? [] : [ref])) {
      const willBe = entry.refs.find((change) => change.name === name)?.before ?? now
      if (willBe !== id) return yield* inTheWay(`${name} has moved since`)
    }
    const load = (files: FileTable) =>
      Effect.flatMap(loadContents(context, dirs, files), (contents) =>
        contents.includes(undefined)
          ? inTheWay(`the saved files of ${path} are damaged`)
          : Effect.succeed(files.map(([name], at) => [name, contents[at] ?? null] as const)),
      )
    const put = (root: string, files: ReadonlyArray<readonly [string, Content | null]>) =>
      attempt(() => {
        mkdirSync(root, { recursive: true })
        const disk = folder(root)
        for (const [name, content] of files) if (content === null) disk.remove(name)
        for (const [name, content] of files) if (content !== null) disk.write(name, content)
      })
    const [own, files] = yield* Effect.all([load(saved.metadataFiles), load(saved.files)])
    return Effect.gen(function* () {
      yield* record(({ expectWorktree }) => expectWorktree(path))
      yield* put(metadata, own)
      yield* put(path, files.slice(0, 1))
      yield* inWorktree(context, path, ({ git }) => checkOutIndex(git))
      yield* put(path, files.slice(1))
    })
  })

/** How to remove the worktrees that an entry created, and to bring back those that it removed. */
export const planWorktrees = (context: Context, entry: Entry, dirs: ReadonlyArray<string>) =>
  Effect.all({
    remove: Effect.forEach(entry.worktrees, ({ name, after }) =>
      after === null ? Effect.succeed(Effect.void) : planRemoval(context, name, after),
    ),
    restore: Effect.forEach(entry.worktrees, ({ name, before }) =>
      before === null ? Effect.succeed(Effect.void) : planRestoring(context, entry, dirs, name, before),
    ),
  })
