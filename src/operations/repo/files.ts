import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Model from "../../repo/model.js"
import { integer, optional, path } from "../arguments.js"
import { checkLines, linesOf } from "../lines.js"
import { listOf, type Operation, plainText } from "../Operation.js"
import { globs, onRepo, paths, rev } from "./define.js"
import { listAbout } from "./unknownPaths.js"

const fileLines = Schema.Struct({ path: path(), rev, start_line: optional(integer(1)), end_line: optional(integer(1)) })

export const fileOperations: ReadonlyArray<Operation> = [
  onRepo({
    name: "repo_show_file",
    description: "A file as it is in a commit, as plain text.",
    toolset: "repo",
    access: "read",
    core: true,
    command: ["show", "path"],
    example: "README.md --rev v1.0",
    aliases: { "<rev>:<path>": {} },
    input: fileLines,
    output: plainText,
    run: (repo, input) => Effect.as(checkLines(input), linesOf(repo.streamFile(input.path, input), input)),
  }),
  onRepo({
    name: "repo_annotate",
    description: "Blame: the runs of a committed file's lines, each with the commit that last changed it.",
    toolset: "repo",
    access: "read",
    command: ["annotate", "path"],
    example: "README.md --start-line 10 --end-line 20",
    aliases: { blame: {}, "<rev>": {}, "-L <start_line>,<end_line>": {} },
    whenCut: "One run of lines was cut; ask again with start_line past the last line shown.",
    input: fileLines,
    output: listOf(Model.AnnotatedRun),
    run: (repo, input) =>
      Effect.zipRight(
        checkLines(input),
        repo.annotate(input.path, { rev: input.rev, startLine: input.start_line, endLine: input.end_line }),
      ),
  }),
  onRepo({
    name: "repo_list_files",
    description: "The paths of the files in a commit.",
    toolset: "repo",
    access: "read",
    command: ["files", "paths"],
    example: "src --rev main",
    aliases: { "ls-files": {} },
    input: Schema.Struct({ rev, paths, globs }),
    output: listOf(Schema.String),
    run: (repo, input) => listAbout(repo, input, repo.listFiles(input)),
  }),
]
