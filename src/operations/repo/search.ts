import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import type { PathQuery } from "../../repo/knownPaths.js"
import * as Model from "../../repo/model.js"
import type { Repo } from "../../repo/service.js"
import { exact, flag, integer, optional, word } from "../arguments.js"
import { listOf, type Operation } from "../Operation.js"
import type { Session } from "../session.js"
import { budgetOf } from "../settings.js"
import {
  checkPathsIfEmptyStream,
  globs,
  onRepo,
  paths,
  pathsOrHere,
  syntax,
  syntaxAliases,
  watchItems,
} from "./define.js"

// One line of minified code would otherwise fill the page.
const MAX_LINE_LENGTH = 500

const fields = {
  pattern: exact(),
  regex: flag("The pattern is a PCRE"),
  ignore_case: flag(),
  rev: optional(word("Default: the working copy")),
  paths,
  globs,
  context: optional(integer(0, "Lines around each match", 1000)),
}

const matches = (repo: Repo, input: PathQuery, options: Model.SearchOptions, { settings }: Session) => {
  const maxLineLength = Number.isFinite(budgetOf(settings)) ? MAX_LINE_LENGTH : undefined
  return checkPathsIfEmptyStream(repo, input, repo.search({ ...options, maxLineLength }))
}

export const searchOperations: ReadonlyArray<Operation> = [
  onRepo({
    name: "repo_search",
    description: "Grep: the lines that hold a text, in files that are not ignored or binary.",
    access: "read",
    core: true,
    command: ["search", "pattern", "paths"],
    example: "parseArgs src --glob '*.ts'",
    output: listOf(Model.Match),
    input: Schema.Struct(fields),
    run: (repo, { offset = 0, ...input }, session) => {
      const found = matches(repo, input, { ...input, ignoreCase: input.ignore_case }, session)
      return Effect.succeed({ items: Stream.drop(found, offset), total: null })
    },
    asCommand: {
      listsPaths: true,
      aliases: [
        { words: "grep", sets: { like_git: true } },
        { words: "grep", flag: ["n", "line-number"], sets: { like_git: true } },
        { flag: ["e"], takes: "pattern" },
        { flag: ["i"], sets: { ignore_case: true } },
        { flag: ["l", "name-only", "files-with-matches"], sets: { paths_only: true } },
        { flag: ["w"], sets: { word_regexp: true } },
        { flag: ["v"], sets: { invert_match: true } },
        { flag: ["G", "basic-regexp"], sets: { syntax: "basic" } },
        ...syntaxAliases,
        { flag: ["g"], takes: "globs" },
        { revisions: ["rev"] },
      ],
      input: Schema.Struct({
        ...fields,
        syntax,
        word_regexp: flag("Only whole words"),
        invert_match: flag("The lines that do not match"),
        like_git: flag("As git grep: an expression, from this directory down, and exit code 1 for no match"),
      }),
      run: (repo, { offset = 0, like_git, ...input }, session) =>
        Effect.gen(function* () {
          const options: Model.SearchOptions = {
            ...input,
            pattern: input.pattern.split("\n"),
            syntax: input.syntax ?? (like_git && !input.regex ? "configured" : undefined),
            paths: like_git ? yield* pathsOrHere(repo, session, input.paths) : input.paths,
            ignoreCase: input.ignore_case,
            wholeWords: input.word_regexp,
            invert: input.invert_match,
          }
          const { items, hasItems } = watchItems(matches(repo, input, options, session))
          const verdict = () => (like_git && !hasItems() ? ("noMatch" as const) : undefined)
          return { items: Stream.drop(items, offset), total: null, verdict }
        }),
    },
  }),
]
