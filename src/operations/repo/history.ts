import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Model from "../../repo/model.js"
import { flag, optional, prose, word } from "../arguments.js"
import { listOf, type Operation, value } from "../Operation.js"
import { changes, stagedChanges, trackedChanges } from "./commit.js"
import { at, checkPathsIfEmpty, onRepo, paths, rev } from "./define.js"

const rewrite = { access: "localWrite", destructive: true } as const
const range = word("A commit, or a range A..B")
const selection = { paths: changes.paths, hunks: changes.hunks }

const amendment = { rev, ...changes, message: optional(prose()) }

export const historyOperations: ReadonlyArray<Operation> = [
  onRepo({
    name: "repo_hunks",
    description: "The smallest separate changes, with ids to commit, amend, split or restore by.",
    access: "read",
    checkpoint: { unless: ["rev"] },
    core: true,
    command: ["hunks", "paths"],
    example: "src",
    whenCut: "One hunk was cut; read its file with repo_diff or repo_show_file.",
    input: Schema.Struct({ rev: optional(word("Default: the working copy")), paths }),
    output: listOf(Model.Hunk),
    run: (repo, input) => checkPathsIfEmpty(repo, input, repo.hunks(input)),
  }),
  onRepo({
    ...rewrite,
    name: "repo_amend",
    description:
      "Put uncommitted changes or a new message into any commit. Descendants follow; a conflict changes nothing.",
    core: true,
    command: ["amend", "paths"],
    example: "--rev HEAD~2 src/parser.ts",
    output: value(Model.Rewrite),
    input: Schema.Struct(amendment),
    run: (repo, input) => repo.amend(input),
    asCommand: {
      aliases: [
        { words: "commit", flag: ["amend"], sets: { staged: true } },
        { flag: ["a", "all"], sets: { paths: trackedChanges } },
        { flag: ["no-edit"] },
      ],
      input: Schema.Struct({
        ...amendment,
        staged: flag("Without paths or hunks, take the files that git has staged"),
      }),
      run: (repo, { staged, ...input }) =>
        staged && (input.paths ?? input.hunks ?? input.untrack) === undefined
          ? Effect.flatMap(stagedChanges(repo), (paths) => repo.amend({ ...input, paths }))
          : repo.amend(input),
    },
  }),
  onRepo({
    ...rewrite,
    name: "repo_absorb",
    description: "Amend each uncommitted hunk into the commit of this branch that last touched its lines.",
    core: true,
    command: ["absorb", "paths"],
    example: "--dry-run",
    input: Schema.Struct({ paths, dry_run: flag() }),
    output: value(Model.Absorbed),
    run: (repo, { paths, dry_run: dryRun }) => repo.absorb({ paths, dryRun }),
  }),
  onRepo({
    ...rewrite,
    name: "repo_squash",
    description: "Fold commits into another. Default: a commit into its parent, a range into one.",
    command: ["squash", "rev"],
    example: 'main..HEAD -m "Add the parser"',
    input: Schema.Struct({ rev: range, into: optional(word()), message: optional(prose("Default: theirs, joined")) }),
    output: value(Model.Rewrite),
    run: (repo, { rev, ...options }) => repo.squash(rev, options),
  }),
  onRepo({
    ...rewrite,
    name: "repo_split",
    description: "Make some of a commit's changes a new commit below the rest.",
    command: ["split", "rev", "paths"],
    example: 'HEAD docs -m "Document the parser"',
    input: Schema.Struct({ rev: word(), ...selection, message: prose() }),
    output: value(Model.Rewrite),
    run: (repo, { rev, ...options }) => repo.split(rev, options),
  }),
  onRepo({
    ...rewrite,
    name: "repo_reorder",
    description: "Move commits to just before (below) or after (above) another.",
    command: ["reorder", "rev"],
    example: "HEAD --before HEAD~2",
    input: Schema.Struct({ rev: range, before: optional(word()), after: optional(word()) }),
    output: value(Model.Rewrite),
    run: (repo, { rev, ...placement }) => repo.reorder(rev, placement),
  }),
  onRepo({
    ...rewrite,
    name: "repo_drop",
    description: "Remove commits from the history.",
    command: ["drop", "rev"],
    example: "HEAD --keep-changes",
    input: Schema.Struct({ rev: range, keep_changes: flag("Leave the changes uncommitted") }),
    output: value(Model.Rewrite),
    run: (repo, { rev, keep_changes: keepChanges }) => repo.drop(rev, { keepChanges }),
  }),
  onRepo({
    ...rewrite,
    name: "repo_restore",
    description: "Discard uncommitted changes, new files too, or take files from a revision or an earlier moment.",
    core: true,
    command: ["restore", "paths"],
    example: "--from main src/parser.ts",
    aliases: [{ flag: ["s", "source"], takes: "from" }],
    input: Schema.Struct({ ...selection, from: rev, at }),
    output: value(Model.Restored),
    run: (repo, input) => repo.restore(input),
  }),
]
