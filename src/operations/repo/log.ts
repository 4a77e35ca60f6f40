import { basename, resolve } from "node:path"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { hasLines } from "../../git/client/logFilters.js"
import { parseRange } from "../../git/revisionSyntax.js"
import * as Feedback from "../../process/Feedback.js"
import * as Model from "../../repo/model.js"
import { type Failure, hasReason } from "../../repo/RepoError.js"
import type { Repo } from "../../repo/service.js"
import { NUMBER_FLAG } from "../aliases.js"
import { exact, flag, integer, list, optional, word } from "../arguments.js"
import { type Items, listOf, type Operation, type Paging, value } from "../Operation.js"
import { invalid } from "../OperationError.js"
import type { Session } from "../session.js"
import { briefItem, commitItem, LogItem, linkedBriefItems } from "./commitItems.js"
import { checkPathsIfEmptyStream, currentDirectory, globs, onRepo, paths, syntax, syntaxAliases } from "./define.js"
import { deletedBranchLog } from "./deletedBranch.js"

/** The log of a file that was renamed ends there, as if the file had been new. */
const withRenameNotice = (repo: Repo, options: Model.LogOptions, commits: Stream.Stream<Model.Commit, Failure>) => {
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
    if (oldest === undefined || options.reverse !== true) oldest = commit.id
    return commit
  }
  return Stream.concat(Stream.map(commits, remember), Stream.execute(check))
}

const fields = {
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
  brief: flag("Only short id and subject"),
  reverse: flag("Oldest first; limit still picks the newest"),
}

type Input = Schema.Struct.Type<typeof fields> & Paging & { readonly graph?: boolean | undefined }

const commitsOf = (repo: Repo, input: Input, more: Model.LogOptions = {}): Items<LogItem> => {
  const {
    offset = 0,
    limit,
    start_line,
    end_line,
    first_parent,
    brief = false,
    reverse = false,
    graph,
    ...same
  } = input
  const options = { ...same, startLine: start_line, endLine: end_line, firstParent: first_parent, ...more }
  const read = (window: Model.LogOptions) => {
    const asked = { ...options, ...window, refs: !brief, shortIds: brief }
    return checkPathsIfEmptyStream(repo, options, withRenameNotice(repo, asked, repo.log(asked)))
  }
  // A limit picks from the newest commit, as in git. Without one, a reversed log is paged from its start.
  const fromOldest = reverse && limit === undefined
  const commits = fromOldest
    ? Stream.drop(read({ reverse }), offset)
    : read({ skip: input.offset, limit: limit === undefined ? undefined : limit + 1 })
  const items: Stream.Stream<LogItem, Failure> =
    brief && graph
      ? Stream.fromIterableEffect(Effect.map(Stream.runCollect(commits), (all) => linkedBriefItems([...all])))
      : Stream.map(commits, (commit) => (brief ? briefItem(commit) : commitItem(commit)))
  return { items, total: null, reversed: reverse && !fromOldest }
}

// A colon inside `/expression/` or after a backslash does not end the range.
const RANGE_AND_FILE = /^(\^?:(?:\\.|[^\\:])+|(?:\/(?:\\.|[^\\/])*\/|[^/:])*):(.+)$/s

/** Reads `RANGE:FILE`. The file is the current directory's, or else the root's. */
const rangeInFile = (repo: Repo, session: Session, rev: string | undefined, typed: string) =>
  Effect.gen(function* () {
    const [, range, path] = RANGE_AND_FILE.exec(typed) ?? []
    if (!range || !path) return yield* invalid("-L takes RANGE:FILE, such as 10,20:a.ts, /start/,+5:a.ts or :main:a.c.")
    const here = yield* currentDirectory(repo, session)
    if (here === repo.root) return { range, path }
    const near = resolve(here, path)
    const listed = yield* Effect.orElseSucceed(repo.listFiles({ rev, paths: [near] }), () => [])
    return { range, path: listed.length > 0 || /^\.\.?[\\/]/.test(path) ? near : path }
  })

const expressions = (description: string) => optional(list(exact(), description))

/** Null for unrelated histories. */
export const MergeBase = Schema.Struct({ id: Schema.NullOr(Schema.String) })

export const logOperations: ReadonlyArray<Operation> = [
  onRepo({
    name: "repo_log",
    description: "Commits, newest first. Pass a limit.",
    access: "read",
    core: true,
    command: ["log", "paths"],
    example: "--rev main..HEAD -n 10",
    output: listOf(LogItem),
    input: Schema.Struct(fields),
    run: (repo, input) => Effect.succeed(commitsOf(repo, input)),
    asCommand: {
      aliases: [
        { revisions: ["rev"] },
        { flag: [NUMBER_FLAG], takes: "limit" },
        { flag: ["max-count"], takes: "limit" },
        { flag: ["S"], takes: "content" },
        { flag: ["G"], takes: "changed_line" },
        { flag: ["L"], takes: "lines" },
        { flag: ["i", "regexp-ignore-case"], sets: { ignore_case: true } },
        { flag: ["basic-regexp"], sets: { syntax: "basic" } },
        ...syntaxAliases,
        { flag: ["after"], takes: "since" },
        { flag: ["before"], takes: "until" },
        { flag: ["name-status"], sets: { files: true } },
        { flag: ["oneline"], sets: { brief: true } },
      ],
      input: Schema.Struct({
        ...fields,
        rev: optional(list(word(), "A revision, ^ and one to leave out, or a range a..b. Default: the head commit")),
        author: expressions("An expression for the author's name and email"),
        committer: expressions("The same for the committer"),
        grep: expressions("An expression for a line of the message"),
        all_match: flag("The message must match every --grep"),
        changed_line: optional(exact("An extended expression for a line that the commit adds or removes")),
        syntax,
        ignore_case: flag(),
        name_only: flag("List the changed files; into a pipe, by their paths alone"),
        lines: expressions("The history of RANGE:FILE, such as 10,+5:a.ts or :main:a.c"),
        graph: flag("Draw the lines of history"),
      }),
      run: (repo, { rev: revs = [], author, committer, grep, lines = [], name_only, ...input }, session) =>
        Effect.gen(function* () {
          if (lines.length > 0 && (input.paths ?? input.start_line ?? input.end_line) !== undefined) {
            return yield* invalid("-L names its own file and lines; give no others with it.")
          }
          if (input.graph && input.reverse) return yield* invalid("Give --graph or --reverse, not both.")
          const tip = revs.filter((rev) => !rev.startsWith("^")).map((rev) => parseRange(rev).rev)[0]
          const ranges = yield* Effect.forEach(lines, (typed) => rangeInFile(repo, session, tip, typed))
          const patterns: Model.LogPatterns = {
            authors: author,
            committers: committer,
            messages: grep,
            allMessages: input.all_match,
            changedLine: input.changed_line,
            syntax: input.syntax,
            ignoreCase: input.ignore_case,
          }
          return commitsOf(repo, input, {
            files: name_only ?? input.files,
            rev: revs[0],
            revs: revs.slice(1),
            ...(Object.values(patterns).some((given) => given !== undefined) && { patterns }),
            ...(ranges.length > 0 && {
              lines: ranges.map(({ range }) => range),
              paths: ranges.map(({ path }) => path),
            }),
          })
        }),
    },
  }),
  onRepo({
    name: "repo_reflog",
    description: "Where the head or a branch, even a deleted one, has been. On jj, a change's earlier versions.",
    access: "read",
    command: ["reflog", "ref"],
    example: "main -n 5",
    aliases: [{ words: "reflog show" }, { flag: [NUMBER_FLAG], takes: "limit" }],
    input: Schema.Struct({ ref: optional(word()) }),
    output: listOf(Model.ReflogEntry),
    run: (repo, { ref, offset = 0 }, session) => {
      const entries = Stream.catchAll(repo.reflog({ ref }), (error) =>
        ref !== undefined && hasReason("UnknownRevision")(error)
          ? Stream.fromIterableEffect(
              Effect.filterOrFail(
                deletedBranchLog(repo, session, ref),
                (found) => found.length > 0,
                () => error,
              ),
            )
          : Stream.fail(error),
      )
      return Effect.succeed({ items: Stream.drop(entries, offset), total: null })
    },
  }),
  onRepo({
    name: "repo_merge_base",
    description: "The best common ancestor of two revisions, or null.",
    access: "read",
    command: ["merge-base", "a", "b"],
    example: "main HEAD",
    input: Schema.Struct({ a: word(), b: word() }),
    output: value(MergeBase),
    run: (repo, { a, b }) => Effect.map(repo.mergeBase(a, b), (id) => ({ id })),
  }),
]
