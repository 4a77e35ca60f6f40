import { basename } from "node:path"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { hasLines } from "../../git/logFilters.js"
import * as Feedback from "../../process/Feedback.js"
import * as Model from "../../repo/model.js"
import type { Failure } from "../../repo/RepoError.js"
import type { Repo } from "../../repo/service.js"
import { exact, flag, integer, optional, word } from "../arguments.js"
import { listOf, type Operation, value } from "../Operation.js"
import { globs, onRepo, paths } from "./define.js"
import { streamAbout } from "./unknownPaths.js"

/** The log of a file that was renamed ends there, as if the file had been new. */
const tellingOfRename = (repo: Repo, options: Model.LogOptions, commits: Stream.Stream<Model.Commit, Failure>) => {
  const { paths = [], follow } = options
  if (paths.length !== 1 || follow === true || hasLines(options)) return commits
  let oldest: string | undefined
  const check = Effect.gen(function* () {
    if (oldest === undefined) return
    const [commit] = yield* Stream.runCollect(repo.log({ rev: oldest, paths, follow: true, files: true, limit: 1 }))
    const [file, other] = commit?.id === oldest ? (commit.files ?? []) : []
    if (file?.kind !== "renamed" || other !== undefined || !paths[0]?.endsWith(basename(file.path))) return
    yield* Feedback.notice(
      `This log ends where ${oldest.slice(0, 10)} renamed the file from ${JSON.stringify(file.oldPath)}; ask with follow for the rest.`,
    )
  })
  const remember = (commit: Model.Commit) => {
    oldest = commit.id
    return commit
  }
  return Stream.concat(Stream.map(commits, remember), Stream.execute(check))
}

export const logOperations: ReadonlyArray<Operation> = [
  onRepo({
    name: "repo_log",
    description: "Commits, newest first. Pass a limit.",
    toolset: "repo",
    access: "read",
    core: true,
    command: ["log", "paths"],
    example: "--rev main..HEAD -n 10",
    aliases: {
      "<rev>": {},
      "-<limit>": {},
      "-S <content>": {},
      "--grep <message>": {},
      "--after <since>": {},
      "--before <until>": {},
      "-L <start_line>,<end_line>:<paths>": {},
      "--name-status": { files: true },
      "--oneline": {},
    },
    input: Schema.Struct({
      rev: optional(word("A revision or a range a..b. Default: the head commit")),
      paths,
      globs,
      author: optional(word()),
      since: optional(word("ISO 8601, or like 2 weeks ago")),
      until: optional(word()),
      message: optional(exact("Text in the message")),
      content: optional(exact("Text that the commit adds or removes")),
      follow: flag("Follow one path across renames"),
      start_line: optional(integer(1, "The history of these lines of one path")),
      end_line: optional(integer(1)),
      first_parent: flag(),
      files: flag("List the changed files"),
    }),
    output: listOf(Model.Commit),
    run: (repo, { offset, limit, start_line, end_line, first_parent, ...input }) => {
      const options = { ...input, startLine: start_line, endLine: end_line, firstParent: first_parent }
      const commits = repo.log({ ...options, skip: offset, limit: limit === undefined ? undefined : limit + 1 })
      return Effect.succeed({ items: streamAbout(repo, input, tellingOfRename(repo, options, commits)), total: null })
    },
  }),
  onRepo({
    name: "repo_reflog",
    description: "Where a branch or the head has been, to find lost commits. On jj, a change's earlier versions.",
    toolset: "repo",
    access: "read",
    command: ["reflog", "ref"],
    example: "main -n 5",
    aliases: { "-<limit>": {} },
    input: Schema.Struct({ ref: optional(word()) }),
    output: listOf(Model.ReflogEntry),
    run: (repo, { ref, offset = 0 }) =>
      Effect.succeed({ items: Stream.drop(repo.reflog({ ref }), offset), total: null }),
  }),
  onRepo({
    name: "repo_merge_base",
    description: "The best common ancestor of two revisions, or null.",
    toolset: "repo",
    access: "read",
    command: ["merge-base", "a", "b"],
    example: "main HEAD",
    input: Schema.Struct({ a: word(), b: word() }),
    output: value(Schema.Struct({ id: Schema.NullOr(Schema.String) })),
    run: (repo, { a, b }) => Effect.map(repo.mergeBase(a, b), (id) => ({ id })),
  }),
]
