// Each write, in a repository that holds uncommitted work.
import { cpSync, existsSync, readdirSync, readFileSync, rmSync } from "node:fs"
import { dirname, join } from "node:path"
import { FileSystem } from "@effect/platform"
import { expect } from "@effect/vitest"
import { Effect } from "effect"
import * as Repo from "../../src/repo/Repo.js"
import { all, open } from "../support/repos.js"
import { filesIn } from "./support.js"

const sh = (box, script) => box.run("sh", "-ec", script)

// `clean` merges into main and `clash` conflicts with it. The remote's main is one commit ahead, and has a pull request.
const HISTORY = `git init -q --bare -b main ../origin.git; git init -q -b main ../seed; cd ../seed
  save() { echo "$2" >"$1"; git add .; git commit -qm "$2"; }
  save kept kept; save f base
  git switch -qc clean; save c clean
  git switch -qc clash main; save f clash
  git switch -q main; save f main; save g second
  git push -q ../origin.git main clean clash`
const LATER = `cd ../seed; echo later >later; git add .; git commit -qm later
  git push -q ../origin.git main main:refs/pull/7/head main:refs/heads/new`
const CHECK_OUT = {
  git: "git remote add origin ../origin.git; git fetch -q; git branch -q clean origin/clean; git branch -q clash origin/clash; git checkout -q main",
  jj: `jj git remote add origin ../origin.git; jj git fetch; jj bookmark track main clean clash --remote origin; jj new main`,
}

const conflicted = (repo) => repo.merge("clash")
const resolved = (start) => (repo) => Effect.zipRight(start(repo), repo.resolveConflict("f", "theirs"))
const commitG = (repo, box) => Effect.zipRight(box.write("g", "new\n"), repo.commit({ paths: ["g"], message: "new" }))
export const commitTwice = (repo, box) =>
  Effect.all([commitG(repo, box), box.write("f", "last\n"), repo.commit({ paths: ["f"], message: "last" })])

/**
 * `write` is the library call, and `tool` the same through the server. `edits` are the uncommitted files; during a
 * rebase on git, those to tracked files wait in the stash, which a scene that has some says with `stashes`.
 */
export const scenes = [
  {
    name: "commit",
    edits: { g: "edited\n", added: "added\n" },
    write: (repo) => repo.commit({ paths: ["g", "added"], message: "commit" }),
    tool: ["repo_commit", { paths: ["g", "added"], message: "commit" }],
  },
  {
    name: "commit hunks",
    edits: { g: "edited\n" },
    write: (repo) =>
      Effect.flatMap(repo.hunks({ paths: ["g"] }), ([{ id }]) => repo.commit({ hunks: [`${id}:2`], message: "part" })),
  },
  ...[
    ["amend", { rev: "HEAD~1", paths: ["g"] }, (repo, args) => repo.amend(args), { g: "edited\n" }],
    ["absorb", { paths: ["g"] }, (repo, args) => repo.absorb(args), { g: "edited\n" }],
    ["squash", { rev: "HEAD" }, (repo) => repo.squash("HEAD")],
    ["reorder", { rev: "HEAD", before: "HEAD~1" }, (repo, args) => repo.reorder("HEAD", args)],
    ["drop", { rev: "HEAD~1" }, (repo) => repo.drop("HEAD~1")],
    ["restore", { paths: ["g"], from: "HEAD~2" }, (repo, args) => repo.restore(args)],
  ].map(([name, args, write, edits]) => ({
    name,
    edits,
    given: commitTwice,
    write: (repo) => write(repo, args),
    tool: [`repo_${name}`, args],
  })),
  {
    name: "split",
    given: (repo, box) => Effect.zipRight(commitTwice(repo, box), repo.squash("HEAD")),
    write: (repo) => repo.split("HEAD", { paths: ["g"], message: "lower" }),
    tool: ["repo_split", { rev: "HEAD", paths: ["g"], message: "lower" }],
  },
  {
    name: "batch",
    edits: { g: "edited\n" },
    given: commitTwice,
    write: (repo) => repo.batch(Effect.zipRight(repo.drop("HEAD"), repo.commit({ paths: ["g"], message: "after" }))),
    tool: [
      "repo_batch",
      {
        steps: [
          { tool: "repo_drop", arguments: { rev: "HEAD" } },
          { tool: "repo_commit", arguments: { paths: ["g"], message: "after" } },
        ],
      },
    ],
  },
  { name: "checkout", write: (repo) => repo.checkout("clash"), tool: ["repo_checkout", { reference: "clash" }] },
  {
    name: "create a branch and check it out",
    write: (repo) => repo.createBranch("topic", { rev: "clash", checkout: true }),
    tool: ["repo_create_branch", { name: "topic", rev: "clash", checkout: true }],
  },
  { name: "merge", write: (repo) => repo.merge("clean"), tool: ["repo_merge", { source: "clean" }] },
  { name: "merge into conflicts", write: conflicted, tool: ["repo_merge", { source: "clash" }] },
  {
    name: "rebase",
    edits: { kept: undefined },
    given: (repo) => repo.checkout("clean"),
    write: (repo) => repo.rebase("main"),
    tool: ["repo_rebase", { onto: "main" }],
  },
  {
    name: "restack",
    stashes: true,
    given: (repo, box) =>
      Effect.zipRight(
        repo.createBranch("top", { rev: "clean", checkout: true }),
        Effect.zipRight(box.write("h", "top\n"), repo.commit({ paths: ["h"], message: "top" })),
      ),
    write: (repo) => repo.restack(),
    tool: ["repo_restack", {}],
  },
  {
    name: "resolve",
    given: conflicted,
    write: (repo) => repo.resolveConflict("f", "theirs"),
    tool: ["repo_resolve_conflict", { path: "f", side: "theirs" }],
  },
  {
    name: "continue a merge",
    given: resolved(conflicted),
    write: (repo) => repo.continueInProgress,
    tool: ["repo_continue_in_progress", {}],
  },
  {
    name: "continue a rebase",
    edits: { kept: undefined },
    given: resolved((repo) => Effect.zipRight(repo.checkout("clash"), repo.rebase("main"))),
    write: (repo) => repo.continueInProgress,
    tool: ["repo_continue_in_progress", {}],
  },
  { name: "abort", given: conflicted, write: (repo) => repo.abortInProgress, tool: ["repo_abort_in_progress", {}] },
  { name: "fetch", write: (repo) => repo.fetch(), tool: ["repo_fetch", {}] },
  {
    name: "fetch a ref into the current branch",
    write: (repo) => repo.fetchRef({ remote: "origin", ref: "refs/pull/7/head", branch: "main" }),
  },
  {
    name: "fetch a ref into a new branch",
    write: (repo) => repo.fetchRef({ remote: "origin", ref: "refs/heads/new", branch: "new" }),
  },
  {
    name: "push",
    given: (repo, box) => Effect.zipRight(repo.createBranch("topic", { checkout: true }), commitG(repo, box)),
    write: (repo) => repo.push(),
    tool: ["repo_push", {}],
  },
  {
    name: "force a push",
    given: (repo, box) =>
      Effect.all([
        repo.checkout("clean"),
        repo.rebase("main"),
        box.write("c", "fixed\n"),
        repo.amend({ paths: ["c"] }),
      ]),
    write: (repo) => repo.forcePush(),
    tool: ["repo_force_push", {}],
  },
  {
    name: "push a tag",
    given: (repo) => repo.createTag("v1"),
    write: (repo) => repo.pushTags(["v1"], { branch: "clean" }),
    tool: ["repo_tag_push", { names: ["v1"], branch: "clean" }],
  },
  { name: "cherry-pick", write: (repo) => repo.cherryPick(["clean"]), tool: ["repo_cherry_pick", { revs: ["clean"] }] },
  {
    name: "pull",
    given: commitG,
    write: (repo) => repo.pull({ rebase: true }),
  },
  { name: "revert", write: (repo) => repo.revert("origin/main"), tool: ["repo_revert", { rev: "origin/main" }] },
  {
    name: "move the branch",
    write: (repo) => repo.moveBranch("main", "clash"),
    tool: ["repo_move_branch", { name: "main", rev: "clash" }],
  },
  {
    name: "stash",
    given: (_, box) => box.write("g", "aside\n"),
    write: (repo) => repo.stash({ paths: ["g"] }),
    tool: ["repo_stash", { paths: ["g"] }],
  },
  {
    name: "unstash",
    given: (repo, box) => Effect.zipRight(box.write("g", "aside\n"), repo.stash()),
    write: (repo) => repo.unstash(),
    tool: ["repo_unstash", {}],
  },
  {
    name: "create a worktree",
    write: (repo) => repo.createWorktree("../other", { branch: "topic" }),
    tool: ["repo_create_worktree", { path: "../other", branch: "topic" }],
  },
  {
    name: "remove a worktree",
    given: (repo) => repo.createWorktree("../other", { branch: "topic" }),
    write: (repo) => repo.removeWorktree("../other"),
    tool: ["repo_remove_worktree", { path: "../other" }],
  },
  {
    name: "clone",
    write: ({ backend, root }) => Repo.clone(join(root, "../origin.git"), join(root, "../other"), { backend }),
  },
  {
    name: "discard a stash",
    given: (repo, box) => Effect.zipRight(box.write("g", "aside\n"), repo.stash()),
    write: (repo) => repo.unstash({ discard: true }),
    tool: ["repo_unstash", { discard: true }],
  },
  {
    name: "delete a branch",
    given: (repo, box) => Effect.all([repo.checkout("clean"), commitG(repo, box), repo.checkout("main")]),
    write: (repo) => repo.deleteBranch("clean", { force: true }),
    tool: ["repo_delete_branch", { name: "clean", force: true }],
  },
  { name: "undo", given: commitG, write: (repo) => repo.undo(), tool: ["repo_undo", {}] },
  { name: "undo a merge", given: (repo) => repo.merge("clean"), write: (repo) => repo.undo(), tool: ["repo_undo", {}] },
  {
    name: "redo",
    given: (repo) => Effect.zipRight(repo.merge("clean"), repo.undo()),
    write: (repo) => repo.redo,
    tool: ["repo_redo", {}],
  },
]

/** Whether a scene's write goes back through the operation log. */
export const goesBack = ({ name }) => /^(undo|redo)/.test(name)

/** Saves a sandbox, and gives the effect that puts it back as it was. */
const saved = (box) =>
  Effect.gen(function* () {
    const [base, copy] = [dirname(box.home), yield* (yield* FileSystem.FileSystem).makeTempDirectoryScoped()]
    const options = { recursive: true, preserveTimestamps: true }
    cpSync(base, copy, options)
    return Effect.sync(() => {
      for (const name of readdirSync(base)) rmSync(join(base, name), { recursive: true })
      cpSync(copy, base, options)
    })
  })

/** Builds a scene. `reset` returns to its start, and `intact` checks the edits and the object store. */
export const stage = (layout, { given, edits: own }) =>
  Effect.gen(function* () {
    const box = yield* layout.make
    // A copied file has a new inode and change time, which would otherwise count as an edit.
    yield* sh(box, "git config --global core.checkStat minimal; git config --global core.trustCtime false")
    yield* sh(box, `(${HISTORY}); ${CHECK_OUT[layout.backend]}; (${LATER}); rm -rf ../seed`)
    if (given) yield* Effect.scoped(Effect.flatMap(open(box), (repo) => given(repo, box)))
    const edits = Object.entries({ kept: "edited\n", untracked: "new\n", ...own }).filter(([, text]) => text)
    for (const [path, text] of edits) yield* box.write(path, text)
    // `jj git export` parks the HEAD of jj's private store on refs/jj/root, which fsck takes for a fault.
    const store = existsSync(join(box.dir, ".git"))
      ? "--git-dir=.git"
      : "--git-dir=.jj/repo/store/git -c fsck.badHeadTarget=ignore"
    const intact = Effect.gen(function* () {
      for (const [path, text] of edits) expect(yield* box.read(path), path).toBe(text)
      yield* sh(box, `git ${store} fsck --no-dangling; git --git-dir=../origin.git fsck --no-dangling`)
    })
    return { box, intact, reset: yield* saved(box) }
  })

const contents = (dir) =>
  existsSync(dir) &&
  filesIn(dir)
    .filter((path) => !/^\.(git|jj)(\/|$)/.test(path))
    // A marker's label holds an id, which differs from run to run.
    .map((path) => [path, readFileSync(join(dir, path), "utf8").replace(/^([<|>%+\\-]{7}).*/gm, "$1")])

const REFS = {
  git: "git for-each-ref --format='%(refname) %(subject) %(upstream)'; git worktree list | wc -l",
  jj: `jj bookmark list --all -T 'name ++ "@" ++ remote ++ " " ++ normal_target.description()'; jj workspace list | wc -l`,
}

/** All that a user can see of a repository and its remote, without the ids that depend on the time. */
export const observe = (repo, box) =>
  Effect.gen(function* () {
    const { branch, operation } = yield* repo.snapshot
    return {
      branch,
      operation,
      status: yield* repo.status(),
      log: (yield* all(repo.log())).map(({ subject }) => subject).sort(),
      refs: yield* sh(box, `${REFS[repo.backend]}; git -C ../origin.git for-each-ref --format='%(refname) %(subject)'`),
      files: [contents(box.dir), contents(join(box.dir, "../other"))],
    }
  })
