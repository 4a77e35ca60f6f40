import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { DiffTotals, FileDiff, StatOrName, totals } from "../../diff/model.js"
import type { Failure } from "../../repo/RepoError.js"
import type { Aliases } from "../aliases.js"
import { commonDescriptions, flag, integer, optional, word } from "../arguments.js"
import { cutText, withTruncationMark } from "../cut.js"
import { fromArray, type Items, listOf, type Operation } from "../Operation.js"
import type { Session } from "../session.js"
import { budgetOf } from "../settings.js"
import { CommitItem, commitItem } from "./commitItems.js"
import { checkPathsIfEmpty, checkPathsIfEmptyStream, globs, onRepo, paths, rev } from "./define.js"

const comparison = {
  from: optional(word(commonDescriptions.rev)),
  to: optional(word("Default: the working copy")),
  merge_base: flag("Start from their merge base, as a pull request does"),
  staged: flag("Only what git's index holds"),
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

/** The commit whose patches a list holds. */
export const ShownCommit = Schema.Struct({ commit: CommitItem })

export const diffOperations: ReadonlyArray<Operation> = [
  onRepo({
    name: "repo_diff",
    description: "A patch for each changed file. By default all uncommitted changes, untracked files included.",
    access: "read",
    core: true,
    command: ["diff", "paths"],
    example: "--from main --to HEAD --merge-base src",
    aliases: revisions,
    whenCut: "One file's patch was cut; pass context 0, or read the file in line ranges with repo_show_file.",
    input: Schema.Struct({ ...comparison, context: optional(integer(0, "Lines around each change", 1_000_000)) }),
    output: listOf(FileDiff),
    run: (repo, { offset = 0, ...input }, session) => {
      const files = repo.diff({ ...optionsOf(input), maxPatchBytes: patchLimit(session) })
      return Effect.succeed(patchesFrom(offset, checkPathsIfEmptyStream(repo, input, files)))
    },
  }),
  onRepo({
    name: "repo_show_commit",
    description: "A commit and its patches, against its first parent.",
    access: "read",
    core: true,
    command: ["show-commit", "rev", "paths"],
    example: "HEAD~2 src",
    aliases: [{ words: "show" }],
    whenCut: "One file's patch was cut; read the file in line ranges with repo_show_file.",
    input: Schema.Struct({ rev, paths }),
    output: { ...listOf(FileDiff), extra: ShownCommit },
    run: (repo, { offset = 0, ...input }, session) =>
      Effect.map(repo.showCommit({ ...input, refs: true, maxPatchBytes: patchLimit(session) }), ({ commit, diff }) => ({
        ...patchesFrom(offset, checkPathsIfEmptyStream(repo, input, diff)),
        // The message comes with every page, so a huge one must leave room for the patches.
        extra: { commit: { ...commitItem(commit), body: cutText(commit.body, budgetOf(session.settings) / 4) } },
      })),
  }),
  onRepo({
    name: "repo_diff_stat",
    description: "As repo_diff, with line counts and totals in place of patches.",
    access: "read",
    core: true,
    command: ["diff-stat", "paths"],
    example: "--from v1.0",
    listsPaths: true,
    aliases: [
      { words: "diff", flag: ["stat"] },
      { words: "diff", flag: ["name-status"], sets: { names_only: true } },
      { words: "diff", flag: ["name-only"], sets: { names_only: true, paths_only: true } },
      ...revisions,
    ],
    input: Schema.Struct({ ...comparison, names_only: flag("Faster: no counts") }),
    output: { ...listOf(StatOrName), extra: Schema.Struct({ totals: Schema.optional(DiffTotals) }) },
    run: (repo, input) =>
      Effect.map(
        checkPathsIfEmpty(repo, input, repo.diffStat({ ...optionsOf(input), namesOnly: input.names_only })),
        (files) =>
          input.names_only
            ? fromArray(
                files.map(({ path, oldPath, kind }) => ({ path, oldPath, kind })),
                input,
              )
            : { ...fromArray(files, input), extra: { totals: totals(files) } },
      ),
  }),
]
