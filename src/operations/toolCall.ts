// What an agent's tool call says about itself. Each host names its tools and their arguments differently.
import { resolve } from "node:path"
import * as Predicate from "effect/Predicate"
import { field } from "../process/values.js"
import { expandHome } from "./settings.js"

export interface ToolCall {
  /** The command, or the tool's name and paths. Never a file's content. */
  readonly label: string
  /** The absolute paths of the files that it edits, and of the directories that it runs in. */
  readonly places: ReadonlyArray<string>
}

const DIRECTORY_KEYS = ["cwd", "dir_path", "directory", "workdir", "working_directory"]
const FILE_KEYS = ["file_path", "filePath", "notebook_path", "path", "target_file"]
const PATCH_KEYS = ["command", "input", "patch"]

const EDITS = /create|delete|edit|insert|move|patch|rename|replace|write/i
const PATCH = /^\s*\*\*\* Begin Patch/
const PATCHED_FILE = /^\*\*\* (?:(?:Add|Delete|Update) File|Move to): (.+)$/gm
const CHANGE_OF_DIRECTORY = /(?<![\w./-])(?:(cd|pushd)|git -C|jj -R) +(?:"([^"\n]+)"|'([^'\n]+)'|([^\s;&|()]+))/g

// Far more than a label keeps, so that no secret within that part is cut in two.
const LONGEST_LABEL = 20_000
const MOST_PLACES = 20

/** The texts that an object has under these keys. */
export const textsAt = (value: unknown, keys: ReadonlyArray<string>): ReadonlyArray<string> =>
  keys.flatMap((key) => field(value, key)).filter((text): text is string => Predicate.isString(text) && text !== "")

/** Where a command goes with `cd DIR` or `git -C DIR`, as far as its text tells. */
const directoriesIn = (command: string, start: string): ReadonlyArray<string> => {
  let current = start
  return [...command.matchAll(CHANGE_OF_DIRECTORY)].map(([, stays, ...spellings]) => {
    const dir = resolve(current, expandHome(spellings.join("")))
    if (stays !== undefined) current = dir
    return dir
  })
}

export const toolCallOf = (name: string, input: unknown, cwd: string): ToolCall => {
  const dir = resolve(cwd, expandHome(textsAt(input, DIRECTORY_KEYS)[0] ?? "."))
  const patch = [...(Predicate.isString(input) ? [input] : []), ...textsAt(input, PATCH_KEYS)].find((text) =>
    PATCH.test(text),
  )
  const files = [
    ...textsAt(input, FILE_KEYS),
    ...Array.from(patch?.matchAll(PATCHED_FILE) ?? [], ([, path = ""]) => path),
  ].slice(0, MOST_PLACES)
  const command = textsAt(input, ["command"]).join(" ").trim().slice(0, LONGEST_LABEL)
  if (command !== "" && patch === undefined && files.length === 0) {
    return { label: command, places: [dir, ...directoriesIn(command, dir).slice(0, MOST_PLACES)] }
  }
  // A repository that the agent only reads from is left alone.
  const edited = EDITS.test(name) ? files.map((path) => resolve(dir, expandHome(path))) : []
  return { label: [name, ...files].join(" ").slice(0, LONGEST_LABEL), places: edited }
}
