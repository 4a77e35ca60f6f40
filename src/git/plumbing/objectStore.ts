// Objects are made in memory and reach the repository together, so that a rewrite starts no process for each of them.
import { createHash } from "node:crypto"
import { deflateSync } from "node:zlib"
import * as Effect from "effect/Effect"
import { toBuffer } from "../../diff/text.js"
import { UnparsableOutput } from "../../process/ProcessError.js"
import type { Plumbing, ProcessEffect } from "../command.js"
import { emptyTree, type Location } from "../location.js"
import { asLines, exitsWithZero } from "../output.js"

const packOf = (
  git: Plumbing,
  revs: Iterable<string>,
  not: ReadonlyArray<string>,
  maxOutputBytes: number,
  maxListBytes?: number,
) =>
  Effect.gen(function* () {
    const walk = ["rev-list", "--objects", "--missing=allow-any", "--ignore-missing", "--stdin"]
    const listing = { args: [...walk, "--not", ...not], stdin: asLines(revs), maxOutputBytes: maxListBytes }
    const { bytes } = yield* git.run(listing)
    if (bytes.length === 0) return null
    return (yield* git.run({ args: ["pack-objects", "--quiet", "--stdout"], stdin: bytes, maxOutputBytes })).bytes
  })

/** A pack of all that `tips` reach and that no branch, tag or commit in `kept` does; null if there is nothing. */
export const packUnreachable = (
  git: Plumbing,
  tips: Iterable<string>,
  kept: ReadonlyArray<string>,
  maxOutputBytes: number,
): ProcessEffect<Uint8Array | null> => packOf(git, tips, ["--branches", "--tags", ...kept], maxOutputBytes)

/**
 * The same for what no remote's branch and none of `others` reaches. That can be a whole history, so it gives up early
 * on a list so long that its objects would hardly fit.
 */
export const packUnpushed = (
  git: Plumbing,
  tips: ReadonlyArray<string>,
  others: ReadonlyArray<string>,
  maxOutputBytes: number,
): ProcessEffect<Uint8Array | null> =>
  packOf(git, [...tips, ...others.map((id) => `^${id}`)], ["--remotes"], maxOutputBytes, maxOutputBytes / 4)

/** Adds a pack's objects to the database. */
export const unpack = (git: Plumbing, pack: Uint8Array): ProcessEffect<void> =>
  Effect.asVoid(git.run({ args: ["unpack-objects", "-q"], stdin: pack }))

/** Adds a pack as it is. With thousands of objects that is far quicker, and in a scratch directory it does no harm. */
export const indexPack = (git: Plumbing, pack: Uint8Array): ProcessEffect<void> =>
  Effect.asVoid(git.run({ args: ["index-pack", "--stdin"], stdin: pack }))

/** Whether the database has these objects and all that they reach. */
export const areConnected = (git: Plumbing, ids: Iterable<string>): ProcessEffect<boolean> =>
  exitsWithZero(git, {
    args: ["rev-list", "--objects", "--quiet", "--stdin", "--not", "--all"],
    stdin: asLines(ids),
    okExitCodes: [0, 128],
  })

const PACKED_TYPES = { commit: 1, tree: 2, blob: 3 }

/** The repository's objects, and new ones that it may not have yet. */
export interface ObjectStore {
  readonly emptyTree: string
  readonly read: (id: string) => ProcessEffect<Buffer>
  /** Fetches objects that are about to be read, in one round trip. */
  readonly preload: (ids: Iterable<string>) => ProcessEffect<void>
  /** Gives the new object's id. git learns of it at the next `flush`. */
  readonly add: (type: keyof typeof PACKED_TYPES, bytes: Buffer) => string
  readonly flush: ProcessEffect<void>
  /** Whether an object waits for that. */
  readonly isPending: (id: string) => boolean
}

/** An object as a pack holds it: its type and size in groups of seven bits, and a zlib stream. */
const packEntry = (type: number, bytes: Buffer): Buffer => {
  const groups = [(type << 4) | (bytes.length % 16)]
  for (let rest = Math.floor(bytes.length / 16); rest > 0; rest = Math.floor(rest / 128)) groups.push(rest % 128)
  const header = groups.map((group, index) => (index < groups.length - 1 ? group | 128 : group))
  // git compresses it again as it unpacks.
  return Buffer.concat([Buffer.from(header), deflateSync(bytes, { level: 0 })])
}

const makePack = (format: string, objects: ReadonlyArray<Buffer>): Buffer => {
  const header = Buffer.from("PACK\0\0\0\x02\0\0\0\0", "latin1")
  header.writeUInt32BE(objects.length, 8)
  const body = Buffer.concat([header, ...objects])
  return Buffer.concat([body, createHash(format).update(body).digest()])
}

/** The id that git gives an object with these bytes. */
export const objectId = (
  format: Location["objectFormat"],
  type: keyof typeof PACKED_TYPES,
  bytes: Uint8Array,
): string => createHash(format).update(`${type} ${bytes.length}\0`).update(bytes).digest("hex")

/** A store for one operation. It caches all that it reads. */
export const objectStore = (
  {
    client,
    git,
  }: {
    readonly client: Location & {
      readonly readObjects: (ids: ReadonlyArray<string>) => ProcessEffect<ReadonlyArray<Uint8Array | null>>
    }
    readonly git: Plumbing
  },
  addPack = unpack,
): ObjectStore => {
  const format = client.objectFormat
  const known = new Map<string, Buffer>([[emptyTree[format], Buffer.alloc(0)]])
  const pending = new Map<string, Buffer>()

  const preload: ObjectStore["preload"] = (ids) =>
    Effect.gen(function* () {
      const wanted = [...new Set(ids)].filter((id) => !known.has(id))
      const contents = yield* client.readObjects(wanted)
      for (const [index, id] of wanted.entries()) if (contents[index]) known.set(id, toBuffer(contents[index]))
    })
  const missing = (id: string) =>
    new UnparsableOutput({ command: "git cat-file", detail: `${id} is missing, as from a shallow clone` })

  return {
    emptyTree: emptyTree[format],
    preload,
    read: (id) =>
      Effect.suspend(() => {
        const bytes = known.get(id)
        if (bytes !== undefined) return Effect.succeed(bytes)
        return Effect.flatMap(preload([id]), () => {
          const loaded = known.get(id)
          return loaded === undefined ? missing(id) : Effect.succeed(loaded)
        })
      }),
    add: (type, bytes) => {
      const id = objectId(format, type, bytes)
      known.set(id, bytes)
      pending.set(id, packEntry(PACKED_TYPES[type], bytes))
      return id
    },
    isPending: (id) => pending.has(id),
    flush: Effect.gen(function* () {
      if (pending.size === 0) return
      const objects = new Map(pending)
      yield* addPack(git, makePack(format, [...objects.values()]))
      for (const id of objects.keys()) pending.delete(id)
    }),
  }
}
