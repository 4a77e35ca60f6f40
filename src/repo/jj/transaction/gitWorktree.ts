// Presents a jj workspace to hooks as a git worktree. jj keeps git's HEAD detached, and a workspace may have no `.git`.

import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import type * as Scope from "effect/Scope"
import { type IndexPlumbing, onIndex, type Plumbing } from "../../../git/command.js"
import { configEntries } from "../../../git/plumbing/config.js"
import { prepareHooks } from "../../../git/plumbing/hooks.js"
import { copyIndex, readTree, refreshIndex } from "../../../git/plumbing/indexFile.js"
import { PRIVATE_INDEX } from "../../../git/plumbing/untracked.js"
import { JJ_AS_WORKTREE } from "../../detect.js"
import { mapDiskErrors, tryDisk } from "../../folder.js"
import { mapGitErrors } from "../../git/errors.js"
import type { Failure } from "../../RepoError.js"
import { type JjContext, type JjWriter, resolveInGit } from "../context.js"

/** What git is to see of a workspace. */
export interface HeadState {
  readonly head: string | null
  readonly branch: string | null
  /** The other parents of a merge that is being committed. */
  readonly merging?: ReadonlyArray<string> | undefined
  /** The tree that is staged. Default: the head's. */
  readonly staged?: string | undefined
  /** Of the commit that is being made. */
  readonly author?: { readonly name: string; readonly email: string } | undefined
}

/** git in a workspace. */
export interface GitWorktree {
  readonly git: IndexPlumbing
  /** The directory and environment in which any other git command sees the same. */
  readonly place: { readonly cwd: string; readonly env: Readonly<Record<string, string>> }
}

type Scoped<A> = Effect.Effect<A, Failure, Scope.Scope>

/** Attaches a colocated `HEAD` for the scope. It keeps its mtime, which tells whether git has switched branch. */
const attach = (context: JjContext, before: string, ref: string, head: string | null): Scoped<void> =>
  Effect.gen(function* () {
    const { fs, layout } = context
    const [file, text] = [join(layout.headDir, "HEAD"), `ref: ${ref}\n`]
    if (before === text) return
    const time = Option.getOrElse((yield* mapDiskErrors(fs.stat(file))).mtime, () => new Date())
    const put = (content: string) =>
      tryDisk(() =>
        fs.replaceSync(file, (temporary) => {
          fs.writeFileSync(temporary, content)
          fs.lutimesSync(temporary, time, time)
        }),
      )
    // A hook that has committed or switched branch has left git's own HEAD.
    const isUntouched = Effect.zipWith(
      fs.readFileString(file),
      resolveInGit(context, ref),
      (now, id) => now === text && id === head,
    )
    yield* Effect.acquireRelease(put(text), () => Effect.ignore(Effect.whenEffect(put(before), isUntouched)))
  })

/**
 * Whether the real git directory can be used. A hook then inherits no `GIT_DIR`, and can run git in other repositories.
 */
const useOwnHead = (context: JjContext, { head, merging = [] }: HeadState, ref: string | null): Scoped<boolean> =>
  Effect.gen(function* () {
    const { fs, layout } = context
    if (!layout.colocated || merging.length > 0) return false
    const text = yield* mapDiskErrors(fs.readFileString(join(layout.headDir, "HEAD")))
    if ((yield* resolveInGit(context, text.replace(/^ref: /, "").trim())) !== head) return false
    if (ref !== null) yield* attach(context, text, ref, head)
    return true
  })

/** Fills a directory like the git directory of a linked worktree. */
const makeGitDirectory = (
  { fs, jj, layout }: JjContext,
  dir: string,
  { head, merging = [] }: Omit<HeadState, "branch">,
  ref: string | null,
) =>
  Effect.gen(function* () {
    const write = (name: string, ...lines: ReadonlyArray<string>) =>
      fs.writeFileString(join(dir, name), lines.map((line) => `${line}\n`).join(""))
    yield* write("commondir", "..")
    yield* write("HEAD", ref === null ? (head ?? "ref: refs/jj/root") : `ref: ${ref}`)
    if (merging.length > 0) yield* write("MERGE_HEAD", ...merging)
    // Keeps a hook from adding or cleaning `.jj`, as jj itself does in a colocated workspace.
    yield* Effect.ignore(fs.writeFileString(join(jj.root, ".jj", ".gitignore"), "/*\n", { flag: "wx" }))
    // A global hook often goes on to `$(git rev-parse --git-dir)/hooks`.
    yield* Effect.ignore(fs.symlink(join("..", "hooks"), join(dir, "hooks")))
    yield* Effect.ignore(fs.copyFile(join(layout.headDir, "config.worktree"), join(dir, "config.worktree")))
  }).pipe(mapDiskErrors)

/** Below git's directory, so that the settings of an `includeIf "gitdir:…"` apply. */
const emptyDirectory = ({ fs, layout }: JjContext): Scoped<string> => {
  const dir = join(layout.gitDir, JJ_AS_WORKTREE)
  // Writes take turns, so one that is there is from a write that was killed.
  const remove = fs.remove(dir, { recursive: true, force: true })
  const make = Effect.as(mapDiskErrors(Effect.zipRight(remove, fs.makeDirectory(dir))), dir)
  return Effect.acquireRelease(make, () => Effect.ignore(remove))
}

/**
 * The workspace's hooks, and the directory that git must be told of to find them. git's HEAD is not on the branch, so
 * by itself it misses what an `includeIf "onbranch:…"` sets.
 */
export const findHooks = (context: JjContext & Pick<JjWriter, "store">, { head, branch }: HeadState) =>
  Effect.gen(function* () {
    const { client, git } = yield* context.store
    const where = { root: context.jj.root, commonDir: client.commonDir }
    const settings = yield* configEntries(git)
    if (branch === null || !settings.some(({ key }) => key.startsWith("includeif.onbranch:"))) {
      const { has, borrowed } = yield* prepareHooks(git, context.fs, where, settings)
      return { has, path: borrowed }
    }
    const dir = yield* emptyDirectory(context)
    yield* makeGitDirectory(context, dir, { head }, `refs/heads/${branch}`)
    const onBranch: Plumbing = { run: (command) => git.run({ ...command, env: { ...command.env, GIT_DIR: dir } }) }
    const { has, directory } = yield* prepareHooks(onBranch, context.fs, where)
    return { has, path: directory }
  }).pipe(Effect.scoped, mapGitErrors)

/** Shows git a workspace as a worktree of its own, for the scope. It is on the branch if git has that at the head. */
export const asGitWorktree = (context: JjWriter, standing: HeadState): Scoped<GitWorktree> =>
  Effect.gen(function* () {
    const { fs, layout, jj } = context
    const { head, branch, staged, author } = standing
    const store = yield* context.store
    const isOnBranch = branch !== null && (yield* resolveInGit(context, `refs/heads/${branch}`)) === head
    const ref = isOnBranch ? `refs/heads/${branch}` : null
    const dir = yield* emptyDirectory(context)
    const isOwn = yield* useOwnHead(context, standing, ref)
    if (!isOwn) yield* makeGitDirectory(context, dir, standing, ref)
    const place = {
      cwd: jj.root,
      env: { ...(yield* context.hookEnvironment), ...(isOwn ? {} : { GIT_DIR: dir, GIT_WORK_TREE: jj.root }) },
    }
    const identity = author && { GIT_AUTHOR_NAME: author.name, GIT_AUTHOR_EMAIL: author.email }
    const git: Plumbing = {
      run: (command) =>
        store.git.run({ ...command, cwd: place.cwd, env: { ...command.env, ...identity, ...place.env } }),
    }
    const ownIndex = join(layout.headDir, "index")
    if (isOwn && staged === undefined) return { git: onIndex(git, ownIndex), place }

    const index = join(dir, "index")
    // The copy has the files' times, which spares reading them all.
    if (layout.colocated) yield* copyIndex(fs, ownIndex, index)
    const filling = onIndex(git, index, { config: PRIVATE_INDEX })
    yield* mapGitErrors(readTree(filling, staged ?? head))
    yield* Effect.ignore(refreshIndex(filling))
    return { git: onIndex(git, index), place }
  })
