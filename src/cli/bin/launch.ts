// Runs the bundle with V8's compiled code from an earlier run, which halves the time that a command takes to start.
// The code is kept beside the bundle, so whoever can change the one can already change the other.
import {
  closeSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs"
import { dirname, join } from "node:path"
import { setFlagsFromString } from "node:v8"
import { runInNewContext, Script } from "node:vm"

// A server is seldom left to exit by itself.
const WARM_MILLIS = 1000

// Enough for both commands under two versions of Node.
const MAX_FILES = 4

// An install that cannot be written to only starts more slowly.
const attempt = <A>(action: () => A): A | undefined => {
  try {
    return action()
  } catch {
    return undefined
  }
}

interface Compiled {
  /** The first words of the runs whose functions it holds. */
  readonly words: ReadonlyArray<string>
  readonly code: Buffer
}

// V8 checks only the header of its code, and crashes on other damage. So after a line of words, a file holds the code
// twice: comparing the halves takes less time than loading a module with a checksum would.
const load = (path: string): Compiled | undefined => {
  const file = readFileSync(path)
  const start = file.indexOf("\n") + 1
  const code = file.subarray(start, (start + file.length) / 2)
  const isIntact = code.length > 0 && code.equals(file.subarray(start + code.length))
  return isIntact ? { words: file.toString("latin1", 0, start - 1).split(" "), code } : undefined
}

const removeOldest = (dir: string): void => {
  const newestFirst = readdirSync(dir)
    .map((name) => ({ path: join(dir, name), time: attempt(() => statSync(join(dir, name)).mtimeMs) ?? 0 }))
    // Another run may be writing these. One that a kill has left counts after a minute.
    .filter(({ path, time }) => !/\.\d+$/.test(path) || time < Date.now() - 60_000)
    .sort((a, b) => b.time - a.time)
  for (const { path } of newestFirst.slice(MAX_FILES)) rmSync(path, { recursive: true, force: true })
}

const save = (script: Script, path: string, words: ReadonlyArray<string>): void => {
  const partial = `${path}.${process.pid}`
  mkdirSync(dirname(path), { recursive: true })
  // Opened first, so that nothing is serialised where it cannot be kept.
  const file = openSync(partial, "w")
  try {
    const code = script.createCachedData()
    writeFileSync(file, Buffer.concat([Buffer.from(`${words.join(" ")}\n`), code, code]))
    closeSync(file)
    renameSync(partial, path)
  } finally {
    rmSync(partial, { force: true })
    removeOldest(dirname(path))
  }
}

// V8 would let a server's heap reach four times what is live. That also slows each process start, which copies its map.
// This must wait until the start is over and its code is kept: V8 rejects code, Node's too, made under other flags.
const keepHeapSmall = (): void => {
  setFlagsFromString("--heap-growing-percent=50")
  // The last collection has set the next limit by the old rule, and only another replaces it.
  setFlagsFromString("--expose-gc")
  runInNewContext("globalThis.gc?.()")
}

/**
 * `bundle` is a function of `require`, the command's name and its own directory, in ASCII, which is read without
 * decoding. `digest` stands for its text, which V8 does not check.
 */
export const launch = (bundle: string, digest: string, command: string): void => {
  const path = join(dirname(bundle), "cache", `${command}-${digest}-${process.version}-${process.arch}`)
  const cached = attempt(() => load(path))
  const script = new Script(readFileSync(bundle, "latin1"), { filename: bundle, cachedData: cached?.code })
  // Only the functions that ran are compiled, so the first run of each subcommand adds its own to the file.
  const words = cached === undefined || script.cachedDataRejected ? [] : cached.words
  const word = /^[a-z-]*/.exec(process.argv[2] ?? "")?.[0] ?? ""
  const keep = (code: number) =>
    code === 0 && !words.includes(word) && attempt(() => save(script, path, [...words, word]))
  process.once("exit", keep)
  setTimeout(() => {
    process.off("exit", keep)
    keep(0)
    keepHeapSmall()
  }, WARM_MILLIS).unref()
  script.runInThisContext()(require, command, dirname(bundle))
}
