// Reading and moving refs, by full names: git's short form of a branch turns into `heads/x` when a tag `x` exists.
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import type { Files } from "../../files/Files.js"
import type { Plumbing, ProcessEffect, WritePlumbing } from "../command.js"
import type { Location } from "../location.js"
import { isObjectId, outputLines, parseAll, requireParsed } from "../output.js"
import { argv, type Done, finishBeforeInterrupt, write } from "../write.js"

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
export const deleteRef = (git: WritePlumbing, ref: string): ProcessEffect<void> =>
  Effect.asVoid(finishBeforeInterrupt(git.run({ args: ["update-ref", "-d", ref] })))

/** Points a ref at an id. */
export const setRef = (git: WritePlumbing, ref: string, id: string): ProcessEffect<void> =>
  write(git, argv("update-ref", ref, id))

/** How a reflog's message starts where we replaced commits. A forced push may then discard them. */
export const REWRITE_REASON = "vcs rewrite"

/** The names that a default branch goes by, the likeliest first. */
export const TRUNK_NAMES: ReadonlyArray<string> = ["main", "master", "trunk"]

/** Whether a full ref is a branch with one of those names. */
export const isTrunkName = (ref: string): boolean => TRUNK_NAMES.some((name) => ref === `refs/heads/${name}`)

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

const isShared = (name: string): boolean => /^refs\/(?!(bisect|rewritten|worktree)\/)/.test(name)

const MAX_SYMREF_DEPTH = 5

const refInFiles = (store: RefStore, name: string, depth = 0): string | null => {
  const { client, fs } = store
  const loose = readOrEmpty(fs, join(isShared(name) ? client.commonDir : client.gitDir, name)).toString()
  const [, target, id] = /^ref: (refs\/[^\n]+)|^([0-9a-f]{40,64})/.exec(loose) ?? []
  if (target !== undefined) return depth < MAX_SYMREF_DEPTH ? refInFiles(store, target, depth + 1) : null
  if (id !== undefined || !isShared(name)) return id ?? null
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

/** The directories of the local refs that are files, each with the name of the refs in it. */
export const looseRefDirectories = (
  { client, fs }: RefStore,
  names: ReadonlyArray<string> = LOCAL_REFS,
): ReadonlyArray<readonly [dir: string, name: string]> => {
  const under = (base: string, name: string): ReturnType<typeof looseRefDirectories> => {
    const dir = join(base, name)
    if (!fs.probe(dir)?.isDirectory()) return []
    const inside = fs.readdirSync(dir, { withFileTypes: true }).filter((entry) => entry.isDirectory())
    return [[dir, name], ...inside.flatMap((entry) => under(base, `${name}/${entry.name}`))]
  }
  return names.flatMap((name) => under(isShared(`${name}/`) ? client.commonDir : client.gitDir, name))
}

/** The refs under some names, each with its id or with `ref: TARGET`. Where refs are files, this starts no process. */
const readRefsUnder = (
  store: RefStore,
  names: ReadonlyArray<string>,
): ProcessEffect<ReadonlyArray<readonly [string, string]>> => {
  const { client, fs } = store
  const fromFiles = Effect.try(() => {
    const loose = looseRefDirectories(store, names).flatMap(([dir, name]) =>
      fs.readdirSync(dir).flatMap((file) => {
        const text = /^\.|\.lock$/.test(file) ? "" : readOrEmpty(fs, join(dir, file)).toString().trim()
        return text === "" ? [] : [[`${name}/${file}`, text] as const]
      }),
    )
    // git packs a ref before it removes the file, so this order misses none.
    const rows = readOrEmpty(fs, join(client.commonDir, "packed-refs"))
      .toString()
      .matchAll(/^(\w+) (refs\/[^\n]+)/gm)
    const packed = Array.from(rows, ([, id = "", name = ""]) => [name, id] as const)
    return [...new Map([...packed, ...loose])]
  })
  const fromGit = Effect.map(forEachRef(store.git, ["refname", "objectname", "symref"], ...names), (rows) =>
    rows.map(([name = "", id = "", target]) => [name, target ? `ref: ${target}` : id] as const),
  )
  return Effect.map(usesReftable(store) ? fromGit : Effect.orElse(fromFiles, () => fromGit), (refs) =>
    refs.filter(([name]) => names.some((start) => name.startsWith(`${start}/`))),
  )
}

/** As `localRefs`, without the stash. Where refs are files, this starts no process. */
export const readLocalRefs = (store: RefStore): ProcessEffect<ReadonlyArray<readonly [string, string]>> =>
  Effect.map(readRefsUnder(store, LOCAL_REFS), (refs) => refs.filter(([, id]) => isObjectId(id)))

/** The local and the remotes' branches in the order of their names, and the one that a remote's `HEAD` names. */
export const readBranchTips = (store: RefStore) =>
  Effect.map(readRefsUnder(store, ["refs/heads", "refs/remotes"]), (found) => {
    const refs = found.toSorted(([a], [b]) => (a < b ? -1 : 1))
    const under = (prefix: string): ReadonlyArray<Ref> =>
      refs.flatMap(([name, id]) => (name.startsWith(prefix) && isObjectId(id) ? [{ name: shortName(name), id }] : []))
    const heads = refs.filter(([name]) => /^refs\/remotes\/[^/]+\/HEAD$/.test(name))
    const [, target = ""] = heads.find(([name]) => name === "refs/remotes/origin/HEAD") ?? heads[0] ?? []
    const defaultBranch = /^ref: refs\/remotes\/[^/]+\/(.+)$/.exec(target)?.[1] ?? null
    return { locals: under("refs/heads/"), remotes: under("refs/remotes/"), defaultBranch }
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
export interface RefSwap {
  readonly name: string
  readonly from: string | null
  readonly to: string | null
}

/** Makes all the moves or, if a ref is not at its `from`, none. */
export const swapRefs = (git: WritePlumbing, updates: ReadonlyArray<RefSwap>, reason: string): Done => {
  const command = ({ name, from, to }: RefSwap) => {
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

/** The full name of the branch that a stash entry was made on, by its message. */
export const stashBranch = (message: string): string =>
  `refs/heads/${/^(?:WIP on|On) ([^:]+):/.exec(message)?.[1] ?? ""}`

/** Puts an entry on top of the stash. */
export const pushStashEntry = (git: WritePlumbing, id: string, message: string): Done =>
  write(git, argv("update-ref", "--create-reflog", "-m", message || "restored", "refs/stash", id))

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

/** The short names of the local or remote branches that have a commit, or one of several, in their history. */
export const branchesWith = (
  git: Plumbing,
  ids: string | ReadonlyArray<string>,
  kind: "heads" | "remotes",
): ProcessEffect<ReadonlySet<string>> => {
  const filters = [ids].flat().map((id) => `--contains=${id}`)
  return Effect.map(forEachRef(git, ["refname:lstrip=2"], ...filters, `refs/${kind}/`), (rows) => new Set(rows.flat()))
}

/** Candidates for the default branch: what the remotes' `HEAD`s name, and the branches with one of these names. */
export const defaultBranchCandidates = (git: Plumbing, names: ReadonlyArray<string>) => {
  const patterns = ["refs/remotes/*/HEAD", ...names.flatMap((name) => [`refs/heads/${name}`, `refs/remotes/*/${name}`])]
  const parse = (ref: string) => {
    const [, remote = null, name = ""] = /^refs\/(?:heads|remotes\/([^/]+))\/(.+)$/.exec(ref) ?? []
    return { remote, name }
  }
  return Effect.map(forEachRef(git, ["refname", "symref"], ...patterns), (rows) => ({
    heads: rows.flatMap(([ref, target]) => (ref?.endsWith("/HEAD") && target ? [parse(target)] : [])),
    namesakes: rows.map(([ref = ""]) => parse(ref)),
  }))
}

/** The full ref that a branch's upstream has in this repository, or null. */
export const upstreamRef = (git: Plumbing, name: string): ProcessEffect<string | null> =>
  Effect.map(forEachRef(git, ["upstream"], `refs/heads/${name}`), ([row]) => row?.[0] || null)
