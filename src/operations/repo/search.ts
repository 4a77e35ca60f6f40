import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import * as Model from "../../repo/model.js"
import { exact, flag, integer, optional, word } from "../arguments.js"
import { listOf, type Operation } from "../Operation.js"
import { budgetOf } from "../settings.js"
import { globs, onRepo, paths } from "./define.js"
import { streamAbout } from "./unknownPaths.js"

// One line of minified code would otherwise fill the page.
const MAX_LINE_LENGTH = 500

export const searchOperations: ReadonlyArray<Operation> = [
  onRepo({
    name: "repo_search",
    description: "Grep: the lines that hold a text, in files that are not ignored or binary.",
    toolset: "repo",
    access: "read",
    core: true,
    command: ["search", "pattern", "paths"],
    example: "parseArgs src --glob '*.ts'",
    aliases: {
      grep: {},
      "grep -n": {},
      "-e <pattern>": {},
      "-i": { ignore_case: true },
      "-E|-P": { regex: true },
      "-F": {},
      "-g <globs>": {},
      "<rev>": {},
    },
    input: Schema.Struct({
      pattern: exact(),
      regex: flag("The pattern is a PCRE"),
      ignore_case: flag(),
      rev: optional(word("Default: the working copy")),
      paths,
      globs,
      context: optional(integer(0, "Lines around each match", 1000)),
    }),
    output: listOf(Model.Match),
    run: (repo, { offset = 0, ignore_case, ...input }, { settings }) => {
      const maxLineLength = Number.isFinite(budgetOf(settings)) ? MAX_LINE_LENGTH : undefined
      const matches = streamAbout(repo, input, repo.search({ ...input, ignoreCase: ignore_case, maxLineLength }))
      return Effect.succeed({ items: Stream.drop(matches, offset), total: null })
    },
  }),
]
