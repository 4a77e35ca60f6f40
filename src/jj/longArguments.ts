// jj takes no list on stdin. Filesets and revsets that a command line cannot hold become aliases in a config file.
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { Files } from "../files/Files.js"
import { scratchFile } from "../git/scratch.js"
import { fitsCommandLine } from "../process/arguments.js"
import type { ArgumentRefused } from "../process/ProcessError.js"
import { toToml } from "./quote.js"

const takesRevset = /^(-[ro]|--(from|to|into|branch|source|insert-after|insert-before))$/
// Longer than any name that follows one of these flags.
const LONG_REVSET = 1000

// As `filesets` writes them.
const isFileset = (arg: string): boolean => arg.startsWith('root:"')

/** Arguments with the same meaning that fit a command line, for as long as the scope is open. */
export const fitCommandLine = (
  fs: Files,
  args: ReadonlyArray<string>,
): Effect.Effect<ReadonlyArray<string>, ArgumentRefused, Scope.Scope> =>
  Effect.gen(function* () {
    if (fitsCommandLine(args)) return args
    const settings: Array<string> = []
    const alias = (language: "revset" | "fileset", expression: string): string => {
      const name = `vcs_toolkit_${settings.length}`
      settings.push(`${language}-aliases.${name} = ${toToml(expression)}\n`)
      return name
    }
    const short = args
      .filter((arg) => !isFileset(arg))
      .map((arg, at, all) =>
        arg.length > LONG_REVSET && takesRevset.test(all[at - 1] ?? "") ? alias("revset", arg) : arg,
      )
    if (short.length < args.length) short.push(alias("fileset", args.filter(isFileset).join(" | ")))
    if (settings.length === 0) return args
    return [`--config-file=${yield* scratchFile(fs, "aliases.toml", settings.join(""))}`, ...short]
  })
