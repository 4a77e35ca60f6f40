// Runs the bundle with V8's compiled code from an earlier run, which halves the time that a command takes to start.
// The code is kept beside the bundle, so whoever can change the one can already change the other.
import { closeSync, mkdirSync, openSync, readFileSync, renameSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { setFlagsFromString } from "node:v8"
import { runInNewContext, Script } from "node:vm"

// A server is seldom left to exit by itself.
const WARM_MILLIS = 1000

// An install that cannot be written to only starts more slowly.
const attempt = <A>(action: () => A): A | undefined => {
  try {
    return action()
  } catch {
    return undefined
  }
}

// V8 checks only the header of its code, and crashes on other damage. So a file holds the code twice: comparing the
// halves takes less time than loading a module with a checksum would.
const load = (path: string): Buffer | undefined => {
  const both = readFileSync(path)
  const code = both.subarray(0, both.length / 2)
  return code.length > 0 && code.equals(both.subarray(code.length)) ? code : undefined
}

const save = (script: Script, path: string): void => {
  const partial = `${path}.${process.pid}`
  mkdirSync(dirname(path), { recursive: true })
  // Opened first, so that nothing is serialised where it cannot be kept.
  const file = openSync(partial, "w")
  const code = script.createCachedData()
  writeFileSync(file, Buffer.concat([code, code]))
  closeSync(file)
  renameSync(partial, path)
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
  // Only the functions that ran are compiled, so each subcommand has its own file.
  const word = /^[a-z-]*/.exec(process.argv[2] ?? "")?.[0]
  const path = join(dirname(bundle), "cache", `${digest}-${process.version}-${process.arch}`, `${command}_${word}`)
  const script = new Script(readFileSync(bundle, "latin1"), {
    filename: bundle,
    cachedData: attempt(() => load(path)),
  })
  const keep = (code: number) => code === 0 && script.cachedDataRejected !== false && attempt(() => save(script, path))
  process.once("exit", keep)
  setTimeout(() => {
    process.off("exit", keep)
    keep(0)
    keepHeapSmall()
  }, WARM_MILLIS).unref()
  script.runInThisContext()(require, command, dirname(bundle))
}
