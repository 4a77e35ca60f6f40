import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { ChangedFile, DiffTotals, FileDiff, StatOrName, statusLetters, totals } from "../../diff/model.js"
import type { Failure } from "../../repo/RepoError.js"
import type { Repo } from "../../repo/service.js"
import type { Aliases } from "../aliases.js"
import { choice, commonDescriptions, flag, integer, optional, when, word } from "../arguments.js"
import { cutText, withTruncationMark } from "../cut.js"
import { fromArray, type Items, listOf, type Operation, type Paging } from "../Operation.js"
import { invalid } from "../OperationError.js"
import type { Session } from "../session.js"
import { budgetOf } from "../settings.js"
import { CommitItem, commitItem } from "./commitItems.js"
import {
  checkPathsIfEmpty,
  checkPathsIfEmptyStream,
  forAgents,
  globs,
  onRepo,
  paths,
  rev,
  watchItems,
} from "./define.js"

const comparison = {
  from: optional(word(commonDescriptions.rev)),
  to: optional(word("Default: the working copy")),
  merge_base: flag("Start from their merge base, as a pull request does"),
  staged: flag("Only what git's index holds"),
  at: optional(when('From the files on disk just before this op log id, or at a time such as "10 minutes ago"')),
  operation: optional(word("What this op log id changed")),
  ignore_whitespace: flag(),
  paths,
  globs,
}

const optionsOf = <Input extends Schema.Struct.Type<typeof comparison>>(input: Input) => ({
  ...input,
  mergeBase: input.merge_base,
  ignoreWhitespace: input.ignore_whitespace,
})

const revisions: Aliases<Schema.Struct.Type<typeof comparison>> = [
  { revisions: ["from", "to"], separator: "...", sets: { from: "HEAD", to: "HEAD", merge_base: true } },
  { revisions: ["from", "to"], separator: "..", sets: { from: "HEAD", to: "HEAD" } },
  { revisions: ["from", "to"] },
  { revisions: ["from"] },
  { flag: ["cached"], sets: { staged: true } },
  { flag: ["w"], sets: { ignore_whitespace: true } },
]

/** What only the subcommands take. */
const forScripts = {
  diff_filter: optional(word("Only these kinds of change, such as ACMR; small letters leave kinds out")),
  exit_code: flag("Exit with 1 if anything differs"),
}

type Input = Schema.Struct.Type<typeof comparison & typeof forScripts> & Paging & Partial<typeof forAgents>

/** Tells the files that git's `--diff-filter` keeps. */
const filterOf = (letters = "") => {
  if (!/^[ABCDMRTUX]*$/i.test(letters)) return invalid("--diff-filter takes the letters A, C, D, M, R and T.")
  // A conflicted file shows as modified, so the answer would be empty.
  if (letters.includes("U") && !letters.includes("M")) {
    return invalid("--diff-filter cannot pick conflicts; `vcs conflict list --paths-only` lists them.")
  }
  return Effect.succeed(({ kind }: ChangedFile) => {
    const letter = statusLetters[kind]
    return (letters.includes(letter) || !/[A-Z]/.test(letters)) && !letters.includes(letter.toLowerCase())
  })
}

const markCutPatch = (file: FileDiff): FileDiff =>
  typeof file.fullPatchBytes === "number"
    ? { ...file, patch: withTruncationMark(file.patch, file.fullPatchBytes) }
    : file

const patchLimit = ({ settings }: Session): number | undefined =>
  Number.isFinite(budgetOf(settings)) ? budgetOf(settings) : undefined

const patchesFrom = (offset: number, files: Stream.Stream<FileDiff, Failure>): Items<FileDiff> => ({
  items: Stream.map(Stream.drop(files, offset), markCutPatch),
  total: null,
})

const patchFields = { ...comparison, context: optional(integer(0, "Lines around each change", 1_000_000)) }

/** What a subcommand needs to print a patch that can be applied. */
const applicable = {
  binary: flag("Give binary files a patch that can be applied"),
  encoding: optional(choice(["utf8", "latin1"])),
}

// Text that is not UTF-8 must reach a pipe as it is.
const whenPiped = { encoding: "latin1" }

const shownFields = { rev, paths }

const commitOf = (
  repo: Repo,
  { offset = 0, ...input }: Schema.Struct.Type<typeof shownFields> & Paging,
  session: Session,
) =>
  Effect.map(repo.showCommit({ ...input, refs: true, maxPatchBytes: patchLimit(session) }), ({ commit, diff }) => ({
    ...patchesFrom(offset, checkPathsIfEmptyStream(repo, input, diff)),
    // The message comes with every page, so a huge one must leave room for the patches.
    extra: { commit: { ...commitItem(commit), body: cutText(commit.body, budgetOf(session.settings) / 4) } },
  }))

const patchesOf = (repo: Repo, input: Input & Schema.Struct.Type<typeof patchFields>, session: Session) =>
  Effect.map(filterOf(input.diff_filter), (isWanted): Items<FileDiff> => {
    const files = repo.diff({ ...optionsOf(input), maxPatchBytes: patchLimit(session) })
    const { items, hasItems } = watchItems(Stream.filter(checkPathsIfEmptyStream(repo, input, files), isWanted))
    const verdict = () => (input.exit_code && hasItems() ? "differences" : undefined)
    return { ...patchesFrom(input.offset ?? 0, items), verdict }
  })

/** A changed file and, if it was renamed or copied, the percentage of it that stayed. */
export const ScoredFile = Schema.Struct({ ...ChangedFile.fields, similarity: Schema.optional(Schema.Int) })

// Enough for the first line of a patch with two long paths, and those after it.
const HEADER_BYTES = 40_000

/** Only a patch's header tells how alike two files are. */
const withSimilarity = (repo: Repo, input: Input, files: ReadonlyArray<ChangedFile>) =>
  Effect.gen(function* () {
    const paths = files.flatMap(({ path, oldPath }) => (oldPath === null ? [] : [oldPath, path]))
    if (paths.length === 0) return files
    const scores = new Map<string, number>()
    yield* Stream.runForEach(repo.diff({ ...optionsOf(input), paths, maxPatchBytes: HEADER_BYTES }), (file) => {
      const [, score] = /\nsimilarity index (\d+)%/.exec(file.patch) ?? []
      return Effect.sync(() => score !== undefined && scores.set(file.path, Number(score)))
    })
    return files.map((file) => (scores.has(file.path) ? { ...file, similarity: scores.get(file.path) } : file))
  })

const statFields = { ...comparison, names_only: flag("Faster: no counts") }

const statForms = {
  name_status: flag("Print git's letter before each path"),
  numstat: flag("Print the added and the deleted lines before each path"),
  quiet: flag("Print nothing, and exit with 1 if anything differs"),
}

const statsOf = (repo: Repo, input: Input & Schema.Struct.Type<typeof statFields & typeof statForms>) =>
  Effect.gen(function* () {
    const namesOnly = input.name_status || input.quiet || (input.names_only && !input.numstat)
    const isWanted = yield* filterOf(input.diff_filter)
    const files = (yield* checkPathsIfEmpty(repo, input, repo.diffStat({ ...optionsOf(input), namesOnly }))).filter(
      isWanted,
    )
    const verdict = () => ((input.exit_code || input.quiet) && files.length > 0 ? ("differences" as const) : undefined)
    if (!namesOnly) return { ...fromArray(files, input), extra: { totals: totals(files) }, verdict }
    const names = files.map(({ path, oldPath, kind }) => ({ path, oldPath, kind }))
    return { ...fromArray(input.name_status ? yield* withSimilarity(repo, input, names) : names, input), verdict }
  })

/** The commit whose patches a list holds. */
export const ShownCommit = Schema.Struct({ commit: CommitItem })

export const diffOperations: ReadonlyArray<Operation> = [
  onRepo({
    name: "repo_diff",
    description: "A patch for each changed file. By default all uncommitted changes, untracked files included.",
    access: "read",
    checkpoint: { unless: ["to", "at", "operation"] },
    core: true,
    command: ["diff", "paths"],
    example: "--from main --to HEAD --merge-base src",
    whenCut: "One file's patch was cut; pass context 0, or read the file in line ranges with repo_show_file.",
    input: Schema.Struct(patchFields),
    output: listOf(FileDiff),
    run: (repo, input, session) => patchesOf(repo, { ...input, ...forAgents }, session),
    asCommand: {
      aliases: [...revisions, { flag: ["unified"], takes: "context" }],
      whenPiped,
      input: Schema.Struct({ ...patchFields, ...forScripts, ...applicable }),
      run: patchesOf,
    },
  }),
  onRepo({
    name: "repo_show_commit",
    description: "A commit and its patches, against its first parent.",
    access: "read",
    core: true,
    command: ["show-commit", "rev", "paths"],
    example: "HEAD~2 src",
    whenCut: "One file's patch was cut; read the file in line ranges with repo_show_file.",
    input: Schema.Struct(shownFields),
    output: { ...listOf(FileDiff), extra: ShownCommit },
    run: commitOf,
    asCommand: {
      listsPaths: true,
      aliases: [{ words: "show" }],
      whenPiped,
      input: Schema.Struct({ ...shownFields, ...applicable }),
      run: commitOf,
    },
  }),
  onRepo({
    name: "repo_diff_stat",
    description: "As repo_diff, with line counts and totals in place of patches.",
    access: "read",
    checkpoint: { unless: ["to", "at", "operation"] },
    core: true,
    command: ["diff-stat", "paths"],
    example: "--from v1.0",
    input: Schema.Struct(statFields),
    output: { ...listOf(StatOrName), extra: Schema.Struct({ totals: Schema.optional(DiffTotals) }) },
    run: (repo, input) => statsOf(repo, { ...input, ...forAgents }),
    asCommand: {
      listsPaths: true,
      aliases: [
        { words: "diff", flag: ["stat"] },
        { words: "diff", flag: ["numstat"], sets: { numstat: true } },
        { words: "diff", flag: ["name-status"], sets: { name_status: true } },
        { words: "diff", flag: ["name-only"], sets: { names_only: true, paths_only: true } },
        { words: "diff", flag: ["quiet"], sets: { quiet: true } },
        ...revisions,
      ],
      input: Schema.Struct({ ...statFields, ...forScripts, ...statForms }),
      run: statsOf,
    },
  }),
]
