// Reads the catalogue's aliases, whose keys `operations/aliases.ts` describes.
import { withoutText } from "../git/revisionSyntax.js"
import type { Aliases } from "../operations/aliases.js"
import { joined } from "../render/text.js"
import { NUMBER_FLAG } from "./argv.js"
import type { Flag, Subcommand } from "./Subcommand.js"
import { flagName } from "./values.js"

/** One other spelling of a command. */
export interface Alias {
  readonly key: string
  /** Empty if it holds under every name of the command. */
  readonly words: string
  /** The names of its flag, if it has one. */
  readonly flagNames: ReadonlyArray<string>
  /** What the flag's value looks like, or else the leading arguments: `<from>..<to>`. */
  readonly templates: ReadonlyArray<string>
  readonly positionals: ReadonlyArray<string> | undefined
  readonly implies: Aliases[string]
}

const SLOT = /<(\w+)>/g

const parseAlias = ([key, implies]: readonly [string, Aliases[string]]): Alias => {
  const parts = key.replace(/(^| )-</, `$1-${NUMBER_FLAG} <`).split(" ")
  const starting = (pattern: RegExp) => parts.filter((part) => pattern.test(part))
  const positionals = starting(/^\[/).map((part) => flagName(part.slice(1, -1)))
  return {
    key,
    words: starting(/^\w/).join(" "),
    flagNames: starting(/^-/).flatMap((part) => part.split("|").map((name) => name.replace(/^--?/, ""))),
    templates: starting(/^</),
    positionals: positionals.length > 0 ? positionals : undefined,
    implies,
  }
}

/** A command's aliases, in the order of its definition. */
export const aliasesOf = ({ aliases = {} }: Subcommand): ReadonlyArray<Alias> => Object.entries(aliases).map(parseAlias)

const slotsOf = ({ templates }: Alias): ReadonlyArray<string> =>
  [...templates.join(" ").matchAll(SLOT)].map(([, name = ""]) => name)

/** What the values put in an alias's slots, or undefined if they do not look like its templates. */
export const fillSlots = (alias: Alias, values: ReadonlyArray<string>): Record<string, string> | undefined => {
  const pattern = alias.templates.join("\0").replaceAll(".", "\\.").replace(SLOT, "(?<$1>.*?)")
  const match = new RegExp(`^${pattern}$`, "sd").exec(values.map(withoutText).join("\0"))
  const slots = Object.entries(match?.indices?.groups ?? {})
  return match === null
    ? undefined
    : Object.fromEntries(slots.map(([name, at]) => [name, values.join("\0").slice(...at)]))
}

/** Whether an alias only names a flag that can be repeated, and so can be too. */
export const repeats = (alias: Alias, { flags }: Subcommand): boolean =>
  flags().some(({ name, repeats, joins }) => (repeats || joins) && slotsOf(alias).map(flagName).join() === name)

const placeholders = (template: string): string => template.replace(SLOT, (_, name) => flagName(name).toUpperCase())

/** The command's own flags that an alias stands for. */
export const meaningOf = (alias: Alias): string => {
  const slots = slotsOf(alias)
  return joined(
    " ",
    ...slots.map((name) => `--${flagName(name)} ${placeholders(`<${name}>`)}`),
    ...Object.entries(alias.implies)
      .filter(([name]) => !slots.includes(name))
      .map(([name, value]) =>
        joined(
          " ",
          value === false && "turning off",
          `--${flagName(name)}`,
          typeof value === "object" ? `(${value?.description ?? "none"})` : typeof value !== "boolean" && `${value}`,
        ),
      ),
  )
}

/** An alias as it is typed. */
export const spellingOf = ({ key }: Alias): string =>
  placeholders(key).replace(/\[\w+\]/g, (name) => flagName(name).toUpperCase())

/** The flag of an alias, if it has one. */
export const flagOf = (alias: Alias): Flag | undefined => {
  const name = alias.flagNames.at(-1)
  if (name === undefined) return undefined
  const meaning = meaningOf(alias)
  return {
    name,
    aliases: alias.flagNames.slice(0, -1),
    value: alias.templates.map(placeholders)[0],
    description: meaning === "" ? "Changes nothing: this is the default" : `Short for ${meaning}`,
  }
}
