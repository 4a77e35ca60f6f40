// From what a person typed to an operation's arguments: text from files, and paths from the current directory.
import { isAbsolute, join, resolve } from "node:path"
import * as FileSystem from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import type * as Scope from "effect/Scope"
import { currentFiles } from "../files/Files.js"
import { isPresent, realPath } from "../files/paths.js"
import { parentsOf } from "../files/relativePaths.js"
import { limits } from "../operations/arguments.js"
import type { Operation } from "../operations/Operation.js"
import { type Failure, invalid } from "../operations/OperationError.js"
import type { Session } from "../operations/session.js"
import * as Feedback from "../process/Feedback.js"
import type { Repo } from "../repo/service.js"
import { dashed, type Flag, flagsOf, type Values } from "./Subcommand.js"
import { Process } from "./terminal.js"

type Read<A> = Effect.Effect<A, Failure, FileSystem.FileSystem | Scope.Scope>

const sourceOf = (file: string): string => (file === "-" ? "The input" : `The file ${JSON.stringify(file)}`)

/** The content of a file or of stdin. Null if it is longer than `most`: reading stops there, since a pipe may have no end. */
const readBytes = (file: string, most: number, directory = "."): Read<Buffer | null> =>
  Effect.gen(function* () {
    const [process, { createReadStream }] = yield* Effect.all([Process, currentFiles])
    return yield* Effect.tryPromise({
      try: async () => {
        const pieces: Array<Buffer> = []
        let size = 0
        for await (const piece of file === "-"
          ? process.stdin
          : createReadStream(resolve(process.cwd(), directory, file))) {
          pieces.push(piece)
          size += piece.length
          if (size > most) return null
        }
        return Buffer.concat(pieces)
      },
      catch: () => invalid(`${sourceOf(file)} cannot be read; check its path.`),
    })
  })

/** The text of a file or, for `-`, of stdin. */
export const readText = (file: string): Read<string> =>
  Effect.gen(function* () {
    // A character takes up to three bytes.
    const bytes = yield* readBytes(file, 3 * limits.proseLength)
    if (bytes === null)
      return yield* invalid(`${sourceOf(file)} is too long; give at most ${limits.proseLength} characters.`)
    return yield* Effect.try({
      try: () => new TextDecoder("utf-8", { fatal: true }).decode(bytes),
      catch: () => invalid(`${sourceOf(file)} is not UTF-8; save it in that encoding.`),
    })
  })

const readContent = (session: Session, named: unknown): Read<string> =>
  Effect.gen(function* () {
    if (named === undefined && (yield* Process).stdin.isTTY)
      return yield* invalid("Name a file, or pipe its content in.")
    const file = typeof named === "string" ? named : "-"
    const bytes = yield* readBytes(file, limits.bytes, session.settings.repo)
    return (
      bytes?.toString("latin1") ??
      (yield* invalid(`${sourceOf(file)} is too long; give at most ${limits.bytes} bytes.`))
    )
  })

/** The files at some paths that the head commit has, or that the moment or the entry which a line names had. */
const formerFiles = (repo: Repo, paths: ReadonlyArray<string>, values: Values): Effect.Effect<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const [at, operation] = [values.at, values.operation].map((it) => (Predicate.isString(it) ? it : undefined))
    const committed = yield* repo.listFiles({ paths }).pipe(Effect.orElseSucceed(() => []))
    if ((at ?? operation) === undefined) return committed
    const changed = yield* repo.diffStat({ at, operation, paths, namesOnly: true }).pipe(
      Feedback.onNotice(() => Effect.void),
      Effect.orElseSucceed(() => []),
    )
    return [...committed, ...changed.flatMap(({ path, oldPath }) => [path, oldPath ?? path])]
  })

// Results show paths from the root, and shells complete them from the current directory. Both must work.
const repositoryPaths = (session: Session, typed: ReadonlyArray<string>, values: Values): Read<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const fs = yield* FileSystem.FileSystem
    const repo = yield* session.repo
    const { root } = repo
    const here = yield* Effect.orDie(realPath(fs, session.settings.repo ?? "."))
    if (here === root) return typed
    const exists = (path: string) => isPresent(fs, path)
    const isUnanchored = (path: string) => path !== "" && !isAbsolute(path) && !/^\.\.?([\\/]|$)/.test(path)
    const absent = yield* Effect.filter(
      typed.filter(isUnanchored).map((path) => resolve(here, path)),
      exists,
      { negate: true },
    )
    // A file that was deleted here must not be taken for its namesake at the root.
    const deleted = absent.length === 0 ? [] : yield* formerFiles(repo, absent, values)
    const unknown = new Set(absent)
    for (const path of [...deleted, ...parentsOf(deleted)]) unknown.delete(join(root, path))
    return yield* Effect.forEach(typed, (path) =>
      Effect.gen(function* () {
        if (!isUnanchored(path)) return path === "" ? path : resolve(here, path)
        if (unknown.has(resolve(here, path))) return path
        if (!(yield* exists(join(root, path)))) return join(here, path)
        return yield* invalid(`${path} is both here and at the root; write ./${path} or ${join(root, path)}.`)
      }),
    )
  })

const argumentOf = (session: Session, { name, role, isList }: Flag, values: Values): Read<unknown> =>
  Effect.gen(function* () {
    const [value, file] = [values[name], values[`${name}_file`]]
    if (typeof file === "string") {
      return yield* value === undefined
        ? readText(file)
        : invalid(`Give ${dashed(name)} or ${dashed(name)}-file, not both.`)
    }
    // An unset variable must not turn a return to a moment into a plain undo or restore.
    if (role === "when" && value === "") return yield* invalid(`${dashed(name)} needs an id or a time.`)
    if (role === "bytes") return yield* readContent(session, value)
    if (role === "directory" && typeof value === "string" && value !== "")
      return resolve(session.settings.repo ?? ".", value)
    if (role !== "path" || value === undefined || values.worktree !== undefined) return value
    const paths = yield* repositoryPaths(session, [value].flat().filter(Predicate.isString), values)
    return isList ? paths : paths[0]
  })

/** The arguments that a line's values give an operation. */
export const argumentsOf = (session: Session, operation: Operation, values: Values): Read<Values> =>
  Effect.gen(function* () {
    const args: Record<string, unknown> = {}
    for (const flag of flagsOf(operation.input)) {
      const value = yield* argumentOf(session, flag, values)
      if (value === "" && operation.neverEmpty?.includes(flag.name))
        return yield* invalid(`${dashed(flag.name)} is empty; give a name.`)
      if (value !== undefined) args[flag.name] = value
    }
    return args
  })
