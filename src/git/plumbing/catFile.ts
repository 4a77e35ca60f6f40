// Reads objects with `git cat-file`. A long-lived process answers in a fraction of the time that starting one takes.

import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Scope from "effect/Scope"
import { makeLimiter } from "../../process/concurrency.js"
import type { Conversation, Environment } from "../../process/Runner.js"
import { inSpanOf } from "../../process/spans.js"
import type { Commands, Plumbing, ProcessEffect } from "../command.js"
import { asLines, outputLines, outputValue, requireParsed } from "../output.js"

/** An object in the repository's database. */
export interface ObjectInfo {
  readonly id: string
  readonly type: "blob" | "tree" | "commit" | "tag"
  readonly size: number
}

type Request = "info" | "contents"

/** `content` is null when it was not asked for, or is too large for the shared process. */
export type Reply = { readonly info: ObjectInfo; readonly content: Uint8Array | null } | null

/**
 * Asks about names, which hold no newline or NUL, in one round trip. A name that matches no single object gives null.
 * The replies end early after one whose content is too large.
 */
export type CatFile = (request: Request, names: ReadonlyArray<string>) => ProcessEffect<ReadonlyArray<Reply>>

interface Session {
  readonly conversation: Conversation
  readonly scope: Scope.CloseableScope
  idleChecks: number
}

const LF = 10
// A larger object would keep every other reader waiting.
const LARGEST_SHARED = 1024 * 1024
const types = ["blob", "tree", "commit", "tag"] as const

/** A running process keeps Node alive, so it goes at the second check in a row that finds it unused. */
export class IdleCheckMillis extends Context.Reference<IdleCheckMillis>()("vcs-toolkit/IdleCheckMillis", {
  defaultValue: () => 300,
}) {}

const parseInfo = (line: string): ObjectInfo | null => {
  const [, id, name, size] = /^([0-9a-f]{40,64}) (\w+) (\d+)$/.exec(line) ?? []
  const type = types.find((known) => known === name)
  return id === undefined || type === undefined ? null : { id, type, size: Number(size) }
}

/** Parses `count` replies of a batch mode, from `start` and then from `read`. It stops at a content above `maxSize`. */
export const readReplies = (
  read: Conversation["read"],
  { request, count, maxSize }: { readonly request: Request; readonly count: number; readonly maxSize: number },
  start: Uint8Array = new Uint8Array(),
): ProcessEffect<ReadonlyArray<Reply>> =>
  Effect.gen(function* () {
    const replies: Array<Reply> = []
    let unread = start
    while (replies.length < count) {
      while (!unread.includes(LF)) unread = Buffer.concat([unread, yield* read])
      const end = unread.indexOf(LF)
      const line = Buffer.from(unread.subarray(0, end)).toString()
      unread = unread.subarray(end + 1)
      const info = / (missing|ambiguous|submodule)$/.test(line)
        ? null
        : yield* requireParsed("cat-file", parseInfo(line))
      if (info === null || request === "info") {
        replies.push(info && { info, content: null })
        continue
      }
      if (info.size > maxSize) return [...replies, { info, content: null }]
      const pieces = [unread]
      for (let left = info.size + 1 - unread.length; left > 0; ) {
        const piece = yield* read
        pieces.push(piece)
        left -= piece.length
      }
      const whole = pieces.length === 1 ? unread : Buffer.concat(pieces)
      replies.push({ info, content: whole.subarray(0, info.size) })
      unread = whole.subarray(info.size + 1)
    }
    return replies
  })

const exchange = ({ write, read }: Conversation, request: Request, names: ReadonlyArray<string>) =>
  Effect.zipRight(
    write(names.map((name) => `${request} ${name}\0`).join("")),
    readReplies(read, { request, count: names.length, maxSize: LARGEST_SHARED }),
  )

/**
 * Starts its process at the first request, and again after it died, idled or was left in mid-reply. The process
 * outlives its callers, so each request is a span in its place.
 */
export const makeCatFile = (git: Commands): Effect.Effect<CatFile, never, Scope.Scope> =>
  Effect.gen(function* () {
    const serialized = makeLimiter(1)
    const idleCheck = yield* IdleCheckMillis
    let session: Session | null = null

    const close = Effect.uninterruptible(
      Effect.suspend(() => {
        const scope = session?.scope
        session = null
        return scope === undefined ? Effect.void : Scope.close(scope, Exit.void)
      }),
    )
    yield* Effect.addFinalizer(() => close)

    const closeWhenIdle = (watched: Session) =>
      serialized(Effect.suspend(() => (++watched.idleChecks < 2 ? Effect.void : close))).pipe(
        Effect.delay(idleCheck),
        Effect.repeat({ while: () => session === watched }),
        Effect.interruptible,
        Effect.forkIn(watched.scope),
      )

    const open = Effect.gen(function* () {
      const scope = yield* Scope.make()
      const conversation = yield* Scope.extend(git.open({ args: ["cat-file", "--batch-command", "-z"] }), scope).pipe(
        Effect.onError(() => Scope.close(scope, Exit.void)),
      )
      const opened: Session = { conversation, scope, idleChecks: 0 }
      session = opened
      yield* closeWhenIdle(opened)
      return opened
    }).pipe(Effect.uninterruptible)

    return (request, names) => {
      const ask = (current: Session) => {
        current.idleChecks = 0
        return Effect.onExit(exchange(current.conversation, request, names), (exit) =>
          // Whatever is left unread would be taken for the next reply.
          Exit.isFailure(exit) || (request === "contents" && exit.value.at(-1)?.content === null) ? close : Effect.void,
        )
      }
      const askNewProcess = Effect.flatMap(open, ask)
      return serialized(
        Effect.suspend(() => (session === null ? askNewProcess : Effect.catchAll(ask(session), () => askNewProcess))),
      ).pipe(inSpanOf("git cat-file", { objects: names.length }))
    }
  })

/** The stored bytes of those of the blobs that exist, from a process of their own. */
export const readBlobs = (
  git: Plumbing,
  ids: ReadonlyArray<string>,
  maxOutputBytes: number,
): ProcessEffect<ReadonlyMap<string, Uint8Array>> =>
  Effect.gen(function* () {
    if (ids.length === 0) return new Map()
    const { bytes } = yield* git.run({ args: ["cat-file", "--batch"], stdin: asLines(ids), maxOutputBytes })
    const truncated = requireParsed<Uint8Array>("cat-file", null)
    const replies = yield* readReplies(truncated, { request: "contents", count: ids.length, maxSize: Infinity }, bytes)
    return new Map(replies.flatMap((reply) => (reply?.content ? [[reply.info.id, reply.content]] : [])))
  })

/** The size of each object, or NaN for a missing one. */
export const objectSizes = (git: Plumbing, ids: ReadonlyArray<string>): ProcessEffect<ReadonlyArray<number>> =>
  Effect.map(
    outputLines(git, { args: ["cat-file", "--batch-check=%(objectsize)", "--buffer"], stdin: asLines(ids) }),
    (rows) => rows.map(Number),
  )

/** A blob's bytes: as stored or, with `path`, as a checkout would write them there. */
export const readBlob = (git: Plumbing, id: string, path?: string): ProcessEffect<Uint8Array> =>
  Effect.map(
    git.run({ args: ["cat-file", ...(path === undefined ? ["blob"] : ["--filters", `--path=${path}`]), id] }),
    ({ bytes }) => bytes,
  )

/** Stores these very bytes, with no filter, and gives the blob's id. */
export const writeBlob = (git: Plumbing, stdin: string | Uint8Array): ProcessEffect<string> =>
  outputValue(git, { args: ["hash-object", "-w", "--no-filters", "--stdin"], stdin })

/** What git would store for these bytes at a path. The object goes to the directory that `env` names. */
export const convertToStored = (
  git: Plumbing,
  env: Environment,
  bytes: Uint8Array,
  path: string,
): ProcessEffect<Uint8Array> =>
  git.run({ args: ["hash-object", "-w", `--path=${path}`, "--stdin"], stdin: bytes, env }).pipe(
    Effect.flatMap(({ stdout }) => git.run({ args: ["cat-file", "blob", stdout.trim()], env })),
    Effect.map(({ bytes }) => bytes),
  )
