// Reading a repository on its forge, with no clone.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { FileDiff } from "../../diff/model.js"
import { touches } from "../../forge/common/files.js"
import * as Model from "../../forge/model.js"
import { choice, integer, list, optional, word } from "../arguments.js"
import { checkLines, linesOf } from "../lines.js"
import { fromArray, listOf, type Operation, plainText } from "../Operation.js"
import { DEFAULT_PAGE_SIZE, onForge, pageOf } from "./define.js"

const rev = optional(word())
const paths = optional(list(word()))

/** What a comparison gives beside its patches. */
export const ComparedCommits = Schema.Struct({
  commits: Schema.Array(Model.CommitSummary.pick("id", "subject")),
  totalCommits: Schema.Int,
})

export const contentOperations: ReadonlyArray<Operation> = [
  onForge({
    name: "forge_file_view",
    description: "A file on the forge, as plain text.",
    access: "read",
    command: ["forge file", "path"],
    example: "README.md --rev v1.0 -R my-org/my-project",
    input: Schema.Struct({ path: word(), rev, start_line: optional(integer(1)), end_line: optional(integer(1)) }),
    output: plainText,
    run: ({ forge }, input) =>
      checkLines(input).pipe(
        Effect.zipRight(forge.files.view(input.path, input)),
        Effect.map((bytes) => linesOf(Stream.succeed(bytes), input)),
      ),
  }),
  onForge({
    name: "forge_file_list",
    description: "The paths of the files on the forge.",
    access: "read",
    command: ["forge files", "paths"],
    example: "src --rev v1.0",
    input: Schema.Struct({ rev, paths }),
    output: listOf(Schema.String),
    run: ({ forge }, input) => pageOf(forge.files.list(input), input),
  }),
  onForge({
    name: "forge_ref_list",
    description: "Branches or tags on the forge.",
    access: "read",
    command: ["forge refs", "kind"],
    example: "tag",
    input: Schema.Struct({ kind: choice(["branch", "tag"]) }),
    output: listOf(Model.Ref),
    run: ({ forge }, input) => pageOf(forge.refs.list(input.kind), input, DEFAULT_PAGE_SIZE),
  }),
  onForge({
    name: "forge_compare",
    description: "The patches and latest commits that to has since its merge base with from.",
    access: "read",
    command: ["forge compare", "from", "to", "paths"],
    example: "v1.0 main src",
    whenCut: "One file's patch was cut; read the file in line ranges with forge_file_view.",
    input: Schema.Struct({ from: word(), to: word(), paths }),
    output: { ...listOf(FileDiff), extra: ComparedCommits },
    run: ({ forge }, input) =>
      Effect.map(forge.commits.compare(input.from, input.to), ({ files, commits, totalCommits }) => {
        // These stand outside the list, where the budget cannot cut them.
        const latest = commits
          .slice(0, DEFAULT_PAGE_SIZE)
          .map(({ id, subject }) => ({ id, subject: subject.slice(0, 120) }))
        return { ...fromArray(files.filter(touches(input.paths)), input), extra: { commits: latest, totalCommits } }
      }),
  }),
]
