// A raw path is a name's bytes read as Latin-1, so that one that is not UTF-8 survives the way back to git.
import * as Effect from "effect/Effect"
import { toBuffer } from "../../diff/text.js"
import { foldCase } from "../../files/paths.js"
import { ignoresCase } from "../../process/platform.js"
import { isShortList } from "../arguments.js"
import { literal, type Plumbing, type ProcessEffect } from "../command.js"
import { records } from "../output.js"

/** A path as a raw one. */
export const toRaw = (path: string): string => Buffer.from(path).toString("latin1")

/** Output as raw text. */
export const rawText = (bytes: Uint8Array): string => toBuffer(bytes).toString("latin1")

/** A raw path as text. */
export const fromRaw = (path: string): string => Buffer.from(path, "latin1").toString()

/** A raw path under a directory, as bytes for the file system. */
export const rawPathIn =
  (root: string) =>
  (path: string): Buffer =>
    Buffer.concat([Buffer.from(`${root}/`), Buffer.from(path, "latin1")])

/** A raw path with its case folded where the file system ignores case, for comparing. */
export const foldedRaw = (path: string): string => (ignoresCase ? foldCase(fromRaw(path)) : path)

/** Whether a name was not UTF-8, and so cannot be handed back to git or to the file system. */
export const isUndecodable = (path: string): boolean => path.includes("\uFFFD")

/** The NUL-ended fields of a command's output, raw. */
export const rawFields = (git: Plumbing, args: ReadonlyArray<string>): ProcessEffect<Array<string>> =>
  Effect.map(git.run({ args }), ({ bytes }) => records(rawText(bytes)))

/** Pathspecs that select at least these paths. git compares each with every file, so a long list is left out. */
export const narrowTo = (paths: ReadonlyArray<string>): ReadonlyArray<string> =>
  isShortList(paths) ? ["--", ...paths.map(literal)] : []

/** The same for raw paths. */
export const narrowToRaw = (paths: Iterable<string>): ReadonlyArray<string> => {
  const names = Array.from(paths, fromRaw)
  return names.some(isUndecodable) ? [] : narrowTo(names)
}
