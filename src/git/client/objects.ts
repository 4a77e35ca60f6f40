import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { ArgumentRefused, type ProcessError } from "../../process/ProcessError.js"
import { filePath, type RevOptions, revision } from "../arguments.js"
import type { Commands, ProcessEffect } from "../command.js"
import { isObjectId } from "../output.js"
import type { CatFile, ObjectInfo } from "../plumbing/catFile.js"
import type { RevisionReads } from "./revisions.js"

/** A committed file, exactly as stored: no filter or line-ending conversion applies. */
export interface Blob {
  readonly id: string
  readonly size: number
  readonly bytes: ProcessEffect<Uint8Array>
  /** The same bytes in pieces. */
  readonly stream: Stream.Stream<Uint8Array, ProcessError>
}

/** Reads of the object database, through a long-lived process. */
export interface ObjectReads {
  /** What a name such as `v1` or `HEAD:src` stands for, or null. */
  readonly objectInfo: (name: string) => ProcessEffect<ObjectInfo | null>
  /** The stored bytes of the objects with these ids, each null if it is missing. */
  readonly readObjects: (ids: ReadonlyArray<string>) => ProcessEffect<ReadonlyArray<Uint8Array | null>>
  /** The size in bytes of the objects with these ids, each null if it is missing. */
  readonly objectSizes: (ids: ReadonlyArray<string>) => ProcessEffect<ReadonlyArray<number | null>>
  /** Null when the revision is unknown or has no such file. */
  readonly blob: (path: string, options?: RevOptions) => ProcessEffect<Blob | null>
}

const requireWhole = (ids: ReadonlyArray<string>): Effect.Effect<void, ArgumentRefused> => {
  const value = ids.find((id) => !isObjectId(id))
  return value === undefined ? Effect.void : new ArgumentRefused({ label: "object id", value, problem: "is not whole" })
}

export const objectReads = (git: Commands, catFile: CatFile, revisions: RevisionReads): ObjectReads => {
  // The long-lived process would answer `:path` from a stale index, and echo a newline into its reply.
  const ask = (request: "info" | "contents", name: string) => {
    const about = (safe: string | null) =>
      safe === null ? Effect.succeed(null) : Effect.map(catFile(request, [safe]), ([reply]) => reply ?? null)
    const afresh = Effect.flatMap(revisions.revParse(name), about)
    if (/^:|\n/.test(name)) return afresh
    // It also keeps the ends that a shallow history had when it started.
    const walksParents = /^[^:]*(~|\^(?!\{))/.test(name)
    return walksParents
      ? Effect.filterOrElse(
          about(name),
          (reply) => reply !== null,
          () => afresh,
        )
      : about(name)
  }

  return {
    objectInfo: (name) =>
      Effect.flatMap(filePath(name), () => Effect.map(ask("info", name), (reply) => reply?.info ?? null)),
    readObjects: (ids) =>
      Effect.gen(function* () {
        yield* requireWhole(ids)
        const contents: Array<Uint8Array | null> = []
        while (contents.length < ids.length) {
          for (const reply of yield* catFile("contents", ids.slice(contents.length))) {
            if (reply?.content !== null) contents.push(reply?.content ?? null)
            else contents.push((yield* git.run({ args: ["cat-file", reply.info.type, reply.info.id] })).bytes)
          }
        }
        return contents
      }),
    objectSizes: (ids) =>
      Effect.zipRight(requireWhole(ids), ids.length === 0 ? Effect.succeed([]) : catFile("info", ids)).pipe(
        Effect.map((replies) => replies.map((reply) => reply?.info.size ?? null)),
      ),
    blob: (path, { rev = "HEAD" } = {}) =>
      Effect.gen(function* () {
        yield* filePath(path)
        // A colon in the revision would take the path for a part of itself.
        const commit = yield* rev.includes(":") ? revisions.resolveCommit(rev) : revision(rev)
        const reply = commit === null ? null : yield* ask("contents", `${commit}:${path}`)
        if (reply?.info.type !== "blob") return null
        const { id, size } = reply.info
        const { content } = reply
        if (content !== null) return { id, size, bytes: Effect.succeed(content), stream: Stream.succeed(content) }
        const command = { args: ["cat-file", "blob", id] }
        return { id, size, bytes: Effect.map(git.run(command), ({ bytes }) => bytes), stream: git.stream(command) }
      }),
  }
}
