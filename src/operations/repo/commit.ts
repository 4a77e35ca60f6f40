import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { logEntryOf } from "../../repo/log/git.js"
import * as Model from "../../repo/model.js"
import { repoError } from "../../repo/RepoError.js"
import type { Repo } from "../../repo/service.js"
import { Lookup } from "../aliases.js"
import { flag, list, optional, path, prose, word } from "../arguments.js"
import { type Operation, value } from "../Operation.js"
import { invalid } from "../OperationError.js"
import { onRepo } from "./define.js"

/** What git's `commit -a` takes: the changes, but for untracked files. */
export const trackedChanges = new Lookup({
  description: "each tracked file that changed",
  find: (repo) =>
    repo.status().pipe(
      Effect.map((entries) => entries.filter(({ kind }) => kind !== "untracked")),
      Effect.map((entries) => entries.flatMap(({ path, oldPath }) => (oldPath === null ? [path] : [oldPath, path]))),
      Effect.filterOrFail(
        (paths) => paths.length > 0,
        () => repoError("NothingToCommit", "No tracked file has changed; name new files by their paths."),
      ),
      Effect.map((paths) => paths.map((path) => join(repo.root, path))),
    ),
})

/** What git's `commit --amend` takes without paths. Only whole files can be taken by their paths. */
export const stagedChanges = (repo: Repo) =>
  Effect.gen(function* () {
    const entries = yield* repo.status()
    const staged = entries.filter((entry) => entry.staged)
    const edited = new Set(entries.filter((entry) => entry.unstaged).map(({ path }) => path))
    const partly = staged.find(({ path }) => edited.has(path))
    if (partly !== undefined) {
      return yield* invalid(
        `${JSON.stringify(partly.path)} differs from what is staged of it; name the paths or hunks to take.`,
      )
    }
    const paths = staged.flatMap(({ path, oldPath, kind }) =>
      kind === "renamed" && oldPath !== null ? [oldPath, path] : [path],
    )
    return paths.length === 0 ? undefined : paths
  })

/** The arguments that pick uncommitted changes. */
export const changes = {
  paths: optional(list(path(), "Files or directories")),
  hunks: optional(list(word(), "Ids from repo_hunks; ID:2-4 picks among its changed lines")),
  untrack: optional(list(path(), "Paths that leave the repository and stay on disk")),
}

const fields = {
  ...changes,
  message: prose(),
  branch: optional(word("A new branch for it")),
  author: optional(word("Name <email>")),
}

export const commitOperations: ReadonlyArray<Operation> = [
  onRepo({
    name: "repo_commit",
    description: "Commit exactly these paths, new and deleted ones too, or hunks. Other staged work stays staged.",
    access: "localWrite",
    core: true,
    command: ["commit", "paths"],
    neverEmpty: ["branch"],
    example: '-m "Fix the parser" src/parser.ts test',
    output: value(Model.Committed),
    input: Schema.Struct(fields),
    run: (repo, { paths = [], ...input }) => repo.commit({ ...input, paths }),
    // An agent that may commit does not get to skip the hooks, backdate or sign off.
    asCommand: {
      aliases: [
        { flag: ["a", "all"], sets: { paths: trackedChanges } },
        { flag: ["n"], sets: { no_verify: true } },
        { flag: ["s"], sets: { signoff: true } },
      ],
      input: Schema.Struct({
        ...fields,
        message: optional(prose()),
        fixup: optional(word("Mark it as a fix of this commit, for a later squash")),
        date: optional(word("The author's date, in ISO 8601")),
        signoff: flag("Add your Signed-off-by line"),
        no_verify: flag("Skip the pre-commit and commit-msg hooks"),
      }),
      run: (repo, { fixup, paths = [], ...input }) =>
        Effect.gen(function* () {
          const marker =
            fixup === undefined ? [] : [`fixup! ${(yield* logEntryOf(repo, yield* repo.resolve(fixup))).subject}`]
          const paragraphs = marker.concat(input.message ?? [])
          if (paragraphs.length === 0) return yield* invalid("--message is required; see `vcs commit --help`.")
          const message = paragraphs.join("\n\n")
          return yield* repo.commit({ ...input, paths, message, signOff: input.signoff, skipHooks: input.no_verify })
        }),
    },
  }),
]
