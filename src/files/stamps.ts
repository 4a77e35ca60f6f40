// Tells by lstat which of very many files have changed.

import { lstatSync, type Stats } from "node:fs"
import * as Effect from "effect/Effect"

/** A number that any change to a file changes. The factors keep two changes from cancelling out. */
export const stampOf = (stat: Stats | undefined): number =>
  stat === undefined
    ? -1
    : stat.ctimeMs + stat.mtimeMs / Math.PI + stat.size * Math.SQRT2 + (stat.ino % 65_521) * Math.LN2 + stat.mode

/** Work that two threads share. */
interface Job {
  readonly root: string
  /** Each batch's paths, joined by NUL, with the position of its first stamp. */
  readonly batches: ReadonlyArray<readonly [paths: string, first: number]>
  readonly stamps: Float64Array
  /** 1 for each batch that is done. */
  readonly done: Int32Array
}

const BATCH = 500

/** Below this, a second thread would start too late to help. */
const PATHS_FOR_THREAD = 15_000

// Its source is also the second thread's program, so it can use nothing from this module.
const work = (lstat: typeof lstatSync, stamp: typeof stampOf, job: Job, fromEnd: boolean): void => {
  const [start, options] = [`${job.root}/`, { throwIfNoEntry: false }]
  const batches = [...job.batches.entries()]
  for (const [number, [paths, first]] of fromEnd ? batches.reverse() : batches) {
    if (Atomics.load(job.done, number) === 1) return
    const isAscii = !/[\x80-\xff]/.test(paths)
    let at = first
    for (const path of paths.split("\0")) {
      try {
        const file = isAscii ? start + path : Buffer.concat([Buffer.from(start), Buffer.from(path, "latin1")])
        job.stamps[at] = stamp(lstat(file, options))
      } catch {
        job.stamps[at] = Number.NaN
      }
      at++
    }
    Atomics.store(job.done, number, 1)
  }
}

/** Has a second thread work from the other end, as git's own threads would. Nothing waits for it, so it may fail. */
const startHelper = (job: Job): Effect.Effect<void> =>
  Effect.ignore(
    Effect.tryPromise(async () => {
      const { Worker } = await import("node:worker_threads")
      const program = `(${work})(require("fs").lstatSync, ${stampOf}, require("worker_threads").workerData, true)`
      new Worker(program, { eval: true, workerData: job, execArgv: [], env: {} }).on("error", () => {}).unref()
    }),
  )

/**
 * Those of some paths under `root`, which are in Latin-1 and joined by NUL, whose stamps are no longer the `recorded`
 * ones. One that may not be looked at counts as it was.
 */
export const changedSince = (
  root: string,
  paths: string,
  recorded: Float64Array,
): Effect.Effect<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const [text, batches]: [string, Array<Job["batches"][number]>] = [`${paths}\0`, []]
    for (let [from, end] = [0, 0]; from < text.length; from = end) {
      for (let count = 0; count < BATCH && end < text.length; count++) end = text.indexOf("\0", end) + 1
      batches.push([text.slice(from, end - 1), batches.length * BATCH])
    }
    const stamps = new Float64Array(new SharedArrayBuffer(recorded.length * 8))
    const job = { root, batches, stamps, done: new Int32Array(new SharedArrayBuffer(batches.length * 4)) }
    if (recorded.length >= PATHS_FOR_THREAD) yield* startHelper(job)
    work(lstatSync, stampOf, job, false)
    const isChanged = (at: number) => stamps[at] !== recorded[at] && !Number.isNaN(stamps[at])
    return batches.flatMap(([names, first]) =>
      stamps.subarray(first, first + BATCH).some((_, at) => isChanged(first + at))
        ? names.split("\0").filter((_, at) => isChanged(first + at))
        : [],
    )
  })
