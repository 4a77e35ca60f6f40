// Which files differ between commits, with no patch and no renames. Paths are raw.
import * as Effect from "effect/Effect"
import type { ProcessError } from "../process/ProcessError.js"
import type { Plumbing } from "./command.js"
import { rawFields } from "./rawPaths.js"
import type { TreeEntry } from "./trees.js"

type Paths = Effect.Effect<ReadonlyArray<string>, ProcessError>

// Even plumbing passes over a submodule that has `ignore = all`.
const DIFF_TREE = ["diff-tree", "-r", "-z", "--no-renames", "--no-commit-id", "--ignore-submodules=none"]

/** The files that `to` has and `from` lacks. */
export const addedFiles = (git: Plumbing, from: string, to: string): Paths =>
  rawFields(git, [...DIFF_TREE, "--name-only", "--diff-filter=A", from, to, "--"])

/** The files that `to` adds or changes. */
export const writtenFiles = (git: Plumbing, from: string, to: string): Paths =>
  rawFields(git, [...DIFF_TREE, "--name-only", "--diff-filter=d", from, to, "--"])

/** The files that any commit of `from..to` adds, merges aside. */
export const filesAddedOnTheWay = (git: Plumbing, from: string, to: string): Paths =>
  Effect.flatMap(git.run({ args: ["rev-list", "--no-merges", `${from}..${to}`, "--"] }), ({ stdout }) =>
    rawFields(git, [...DIFF_TREE, "--name-only", "--diff-filter=A", "--root", "--stdin"], stdout),
  )

/** The rows of a diff in the format `--raw -z`, each of which is `:MODE MODE ID ID STATUS` and a path. */
export const parseRawDiff = (fields: ReadonlyArray<string>) =>
  fields.flatMap((path, index) => {
    if (index % 2 === 0) return []
    const [oldMode = "", mode = "", oldId = "", id = "", status] = (fields[index - 1] ?? "").slice(1).split(" ")
    return [{ path, before: { mode: oldMode, id: oldId }, after: { mode, id }, unmerged: status === "U" }]
  })

/** The entries of `to` that differ from those of `from`, which is null for a root commit. Mode `000000` is a deletion. */
export const changedEntries = (
  git: Plumbing,
  from: string | null,
  to: string,
): Effect.Effect<ReadonlyArray<TreeEntry>, ProcessError> =>
  Effect.map(rawFields(git, [...DIFF_TREE, from ?? "--root", to, "--"]), (fields) =>
    parseRawDiff(fields).map(({ path, after }) => ({ path, ...after })),
  )

/** The files that any of some commits changes against the given parent. */
export const filesChangedBy = (
  git: Plumbing,
  commits: ReadonlyArray<{ readonly id: string; readonly parent: string | null }>,
): Paths =>
  rawFields(
    git,
    [...DIFF_TREE, "--name-only", "--root", "--stdin"],
    commits.map(({ id, parent }) => (parent === null ? `${id}\n` : `${id} ${parent}\n`)).join(""),
  )
