// What `.gitattributes` says about paths, and the conversions of content that follow from it. See gitattributes(5).
import * as Effect from "effect/Effect"
import { isWindows } from "../../process/platform.js"
import type { Plumbing, ProcessEffect } from "../command.js"
import { exitsWithZero } from "../output.js"
import { configEntries, isOn, setting } from "./config.js"

/** Some attributes of some paths. A value is "set", "unset", "unspecified" or a text. */
export const attributesOf = <Name extends string>(
  git: Plumbing,
  names: ReadonlyArray<Name>,
  paths: ReadonlyArray<string>,
): ProcessEffect<ReadonlyArray<{ readonly path: string; readonly value: (name: Name) => string }>> =>
  Effect.map(git.run({ args: ["check-attr", "-z", "--stdin", ...names], stdin: paths.join("\0") }), ({ stdout }) => {
    const values = stdout.split("\0").filter((_, index) => index % 3 === 2)
    return paths.map((path, index) => ({
      path,
      value: (name) => values[index * names.length + names.indexOf(name)] ?? "unspecified",
    }))
  })

/** Whether this value of the `merge` attribute leaves a file to git's own merge by lines. */
export const mergesByLines = (value: string): boolean => ["unspecified", "set", "text"].includes(value)

/** The conversions of one path. */
export interface Conversion {
  readonly path: string
  /** Whether an installed filter, `ident` or `working-tree-encoding` applies, whose result only git knows. */
  readonly filtered: boolean
  /** Whether CRLF becomes LF: always, never, or if the content looks like text. */
  readonly text: "always" | "never" | "auto"
  /** Whether a checkout turns LF into CRLF, in what `text` takes for text. */
  readonly crlf: boolean
  /** Whether `core.safecrlf` refuses a file that a checkout would give back with other line endings. */
  readonly mustRoundTrip: boolean
}

const NAMES = ["filter", "working-tree-encoding", "ident", "text", "crlf", "eol"] as const

const textValues: Readonly<Record<string, Conversion["text"]>> = {
  set: "always",
  input: "always",
  unset: "never",
  auto: "auto",
}

/** The conversions of files in a working tree. */
export const conversionsOf = (git: Plumbing, paths: ReadonlyArray<string>): ProcessEffect<ReadonlyArray<Conversion>> =>
  Effect.gen(function* () {
    if (paths.length === 0) return []
    const [all, settings] = yield* Effect.all([attributesOf(git, NAMES, paths), configEntries(git)], { concurrency: 2 })
    const keys = new Set(settings.map(({ key }) => key))
    const byDefault = isOn(settings, "core.autocrlf") ? "auto" : "never"
    const eol = setting(settings, "core.eol")?.toLowerCase()
    const crlfByDefault =
      byDefault === "auto"
        ? setting(settings, "core.autocrlf")?.toLowerCase() !== "input"
        : eol === "crlf" || (isWindows && eol !== "lf")
    return all.map(({ path, value }) => {
      const declared = [value("text"), value("crlf")].find((it) => textValues[it] !== undefined) ?? ""
      const hasEol = /^(cr)?lf$/.test(value("eol"))
      const text = textValues[declared] ?? (hasEol ? "always" : byDefault)
      return {
        path,
        filtered:
          // Without its driver git ignores a filter, and the file on disk is the stored one.
          ["clean", "process"].some((step) => keys.has(`filter.${value("filter")}.${step}`)) ||
          value("ident") === "set" ||
          !/^(unspecified|unset|utf-?8)$/i.test(value("working-tree-encoding")),
        text,
        crlf: text !== "never" && (hasEol ? value("eol") === "crlf" : declared !== "input" && crlfByDefault),
        mustRoundTrip: text !== "never" && isOn(settings, "core.safecrlf"),
      }
    })
  })

const [BACKSPACE, TAB, LF, FORM_FEED, CR, END_OF_FILE, ESCAPE, SPACE, DELETE] = [8, 9, 10, 12, 13, 26, 27, 32, 127]
const printableControls = [BACKSPACE, TAB, FORM_FEED, ESCAPE]

/** Whether `text=auto` takes a content for text with CRLF. A NUL, a lone CR or many control characters make it binary. */
export const isCrlfText = (bytes: Buffer): boolean => {
  if (!bytes.includes("\r\n") || bytes.includes(0)) return false
  let [printable, controls] = [0, bytes.at(-1) === END_OF_FILE ? -1 : 0]
  for (const [at, byte] of bytes.entries()) {
    if (byte === CR && bytes[at + 1] !== LF) return false
    if (byte === CR || byte === LF) continue
    if (byte === DELETE || (byte < SPACE && !printableControls.includes(byte))) controls++
    else printable++
  }
  return controls <= Math.floor(printable / 128)
}

export const withLf = (bytes: Buffer): Buffer =>
  Buffer.from(bytes.toString("latin1").replaceAll("\r\n", "\n"), "latin1")

/** A stored content with the line endings that a checkout gives it. One that was stored with CRLF stays as it is. */
export const asCheckedOut = ({ text, crlf }: Conversion, stored: Buffer): Buffer => {
  if (!crlf || stored.includes("\r\n")) return stored
  const bytes = Buffer.from(stored.toString("latin1").replaceAll("\n", "\r\n"), "latin1")
  return text === "always" || isCrlfText(bytes) ? bytes : stored
}

/** Whether the attributes of any of these commits give files to Git LFS, which commits only pointers to them. */
export const usesLfs = (git: Plumbing, ids: ReadonlyArray<string>): ProcessEffect<boolean> => {
  const flags = ["--quiet", "--fixed-strings", "--no-recurse-submodules", "-e", "filter=lfs"]
  const args = ["grep", ...flags, ...ids, "--", ":(top,glob)**/.gitattributes"]
  return exitsWithZero(git, { args })
}

/** Whether the history of some commits adds a pointer beyond what a remote is known to have. */
export const addsPointers = (
  git: Plumbing,
  ids: ReadonlyArray<string>,
  remote: string | null,
): ProcessEffect<boolean> => {
  const search = ["-G^oid sha256:[0-9a-f]{64}$", "--diff-filter=d", "--diff-merges=first-parent", "--root", "--text"]
  const plain = ["--no-patch", "--no-renames", "--no-textconv", "--no-ext-diff", "--no-show-signature", "--format=%H"]
  const known = remote === null ? [] : ["--not", `--remotes=${remote}`]
  const args = ["log", "-1", ...search, ...plain, ...ids, ...known, "--"]
  return Effect.map(git.run({ args }), ({ stdout }) => stdout !== "")
}
