import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Model from "../../repo/model.js"
import type { Repo } from "../../repo/service.js"
import { exact, flag, integer, list, optional, path } from "../arguments.js"
import { checkLines, linesOf } from "../lines.js"
import { listOf, type Operation, plainText } from "../Operation.js"
import { at, checkPathsIfEmpty, forAgents, globs, onRepo, paths, pathsOrHere, rev } from "./define.js"

const fileLines = Schema.Struct({ path: path(), rev, start_line: optional(integer(1)), end_line: optional(integer(1)) })

const runsOf = (
  repo: Repo,
  input: typeof fileLines.Type & Pick<Model.AnnotateOptions, "lines"> & { readonly working_copy?: boolean | undefined },
) => {
  const { path, rev, lines, start_line: startLine, end_line: endLine, working_copy: workingCopy } = input
  return Effect.zipRight(checkLines(input), repo.annotate(path, { rev, lines, startLine, endLine, workingCopy }))
}

const shownLines = Schema.Struct({ ...fileLines.fields, at })

const bytesOf = (repo: Repo, input: typeof shownLines.Type & Model.ReadFileOptions) =>
  Effect.as(checkLines(input), linesOf(repo.streamFile(input.path, input), input))

export const fileOperations: ReadonlyArray<Operation> = [
  onRepo({
    name: "repo_show_file",
    description: "A file as it is in a commit, or as it was on disk, as plain text.",
    access: "read",
    core: true,
    command: ["show", "path"],
    example: "README.md --rev v1.0",
    input: shownLines,
    output: plainText,
    run: (repo, input) => bytesOf(repo, { ...input, ...forAgents }),
    asCommand: { aliases: [{ revisions: ["rev", "path"], separator: ":" }], input: shownLines, run: bytesOf },
  }),
  onRepo({
    name: "repo_annotate",
    description: "Blame: the runs of a committed file's lines, each with the commit that last changed it.",
    access: "read",
    command: ["annotate", "path"],
    example: "README.md --start-line 10 --end-line 20",
    whenCut: "One run of lines was cut; ask again with start_line past the last line shown.",
    output: listOf(Model.AnnotatedRun),
    input: fileLines,
    run: runsOf,
    asCommand: {
      aliases: [
        { words: "blame", sets: { working_copy: true } },
        { revisions: ["rev"] },
        { flag: ["L"], takes: "lines" },
      ],
      input: Schema.Struct({
        ...fileLines.fields,
        lines: optional(list(exact(), "A range such as 10,20 or 10,+5 or /start/,/end/ or :function")),
        working_copy: flag("Without --rev, the file as it is on disk"),
      }),
      run: runsOf,
    },
  }),
  onRepo({
    name: "repo_list_files",
    description: "The paths of the files in a commit.",
    access: "read",
    command: ["files", "paths"],
    example: "src --rev main",
    listsPaths: true,
    output: listOf(Schema.String),
    input: Schema.Struct({ rev, paths, globs }),
    run: (repo, input) => checkPathsIfEmpty(repo, input, repo.listFiles(input)),
    asCommand: {
      aliases: [{ words: "ls-files", sets: { like_git: true } }],
      input: Schema.Struct({
        rev,
        paths,
        globs,
        like_git: flag("As git ls-files: what is tracked now, from this directory down"),
      }),
      run: (repo, { like_git, ...input }, session) =>
        Effect.gen(function* () {
          const paths = like_git ? yield* pathsOrHere(repo, session, input.paths) : input.paths
          return yield* checkPathsIfEmpty(repo, input, repo.listFiles({ ...input, paths, workingCopy: like_git }))
        }),
    },
  }),
]
