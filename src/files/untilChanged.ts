// Caches values that are derived from files, until one of those files changes.
import type { BigIntStats } from "node:fs"
import * as Effect from "effect/Effect"
import { makeCache } from "../process/cache.js"
import type { Files } from "./Files.js"

/** A value, and the files, present or not, that decide it; null when they are not known. */
export interface Derived<A> {
  readonly value: A
  readonly files: ReadonlyArray<string> | null
}

/** Gives a key's cached value, or derives it again. */
export type FileCache<A> = <E>(key: string, derive: Effect.Effect<Derived<A>, E>) => Effect.Effect<A, E>

// An edit can keep the size, the inode and the modification time, but not the change time.
const stampOf = (info: BigIntStats | undefined): string =>
  info === undefined ? "" : `${info.dev}:${info.ino}:${info.size}:${info.ctimeNs}`

// A file stamped in the same clock tick as a read may have changed after it. Some file systems tick in seconds.
const isOlder = (info: BigIntStats | undefined, readAt: number): boolean =>
  info === undefined || Number(info.ctimeMs) + (info.ctimeNs % 1_000_000_000n === 0n ? 2000 : 10) < readAt

/** A cache of at most `capacity` values. */
export const cacheUntilChanged = <A>(fs: Files, capacity = 1024): FileCache<A> => {
  const cache = makeCache<{ readonly value: A; readonly stamps: ReadonlyArray<readonly [string, string]> }>(capacity)
  return (key, derive) =>
    Effect.suspend(() => {
      const entry = cache.get(key)
      if (entry?.stamps.every(([path, stamp]) => stampOf(fs.probe(path)) === stamp)) return Effect.succeed(entry.value)
      cache.set(key, undefined)
      const readAt = Date.now()
      return Effect.map(derive, ({ value, files }) => {
        const found = files && [...new Set(files)].map((path) => ({ path, info: fs.probe(path) }))
        if (found?.every(({ info }) => isOlder(info, readAt))) {
          cache.set(key, { value, stamps: found.map(({ path, info }) => [path, stampOf(info)]) })
        }
        return value
      })
    })
}
