import { join } from "shlex"
import type { Call, Tool } from "../protocol.js"

const textOf = (value: unknown): string => (typeof value === "string" ? value : JSON.stringify(value))

const flagsOf = (name: string, value: unknown): ReadonlyArray<string> =>
  [value].flat().flatMap((item) => {
    const flag = `--${name.replaceAll("_", "-")}`
    if (item === true) return [flag]
    if (item === false || item === null || item === undefined) return []
    return textOf(item).startsWith("-") ? [`${flag}=${textOf(item)}`] : [flag, textOf(item)]
  })

/** The `vcs` command, for a POSIX shell at the repository's root, that means the same as a call. */
export const commandLine = ({ command: [words = "", first], parameters }: Tool, call: Call): string => {
  // A number or an id reads better by position. A path there could be taken for a revision.
  const shape = parameters.find(({ name }) => name === first)?.shape
  const isWord = shape?.type === "integer" || (shape?.type === "string" && ["word", "revision"].includes(shape.role))
  const entries = Object.entries(call.arguments)
  const leading = entries.filter(([name, value]) => isWord && name === first && /^\w[\w.]*$/.test(textOf(value ?? "")))
  const flags = entries.filter((entry) => !leading.includes(entry)).flatMap(([name, value]) => flagsOf(name, value))
  return join(["vcs", ...words.split(" "), ...leading.map(([, value]) => textOf(value)), ...flags])
}
