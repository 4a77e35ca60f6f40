// The other repositories that a command reaches: git starts itself in each, and there it obeys that one's config.

import { join } from "node:path"
import * as Effect from "effect/Effect"
import type { Files } from "../files/Files.js"
import type { ProcessError } from "../process/ProcessError.js"
import { unreadable } from "./findings.js"
import type { Verdict } from "./judge.js"
import { namesIn, type Profile } from "./profile.js"
import { type Place, UNDECODABLE } from "./scan.js"

type Verdicts = Effect.Effect<ReadonlyArray<Verdict>, ProcessError>

const MAX_DEPTH = 16

// git clears these before it enters another repository.
const elsewhere = ({ env }: Place, cwd: string, options: ReadonlyArray<string>): Place => ({
  cwd,
  options,
  env: { ...env, GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_COMMON_DIR: undefined, GIT_INDEX_FILE: undefined },
})

/** The verdict on the repository whose git directory, or `.git` file, is at a path. */
export const atGitDir = (profile: Profile, place: Place, path: string): Effect.Effect<Verdict, ProcessError> =>
  path.includes(UNDECODABLE)
    ? unreadable(`${path} is not UTF-8`)
    : profile.verdict(elsewhere(place, place.cwd, [`--git-dir=${path}`]))

const each = <A>(items: Iterable<A>, verdicts: (item: A) => Verdicts): Verdicts =>
  Effect.map(Effect.forEach(items, verdicts, { concurrency: 4 }), (lists) => lists.flat())

/** Every checked-out submodule, at any depth, whether or not `.gitmodules` lists it. */
export const submodules = (profile: Profile, place: Place, { layout }: Verdict, depth = 0): Verdicts =>
  Effect.gen(function* () {
    const root = layout?.workTree
    if (!layout || !root) return []
    if (depth > MAX_DEPTH) return yield* unreadable("its submodules nest too deeply")
    return yield* each(new Set(yield* profile.scanner.gitlinks(place, layout)), (path) =>
      Effect.gen(function* () {
        if (path.includes(UNDECODABLE)) return yield* unreadable(`the submodule ${path} is not named in UTF-8`)
        if (!profile.fs.existsSync(join(root, path, ".git"))) return []
        const inside = elsewhere(place, join(root, path), ["--git-dir=.git"])
        const verdict = yield* profile.verdict(inside)
        return [verdict, ...(yield* submodules(profile, inside, verdict, depth + 1))]
      }),
    )
  })

// Paths are bytes read as Latin-1 here, so that the walk gets past a name that is not UTF-8.
const dotGitsBelow = (fs: Files, dir: string): Effect.Effect<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const path = Buffer.from(dir, "latin1")
    const entries = yield* fs.entries(path, "latin1")
    const below = entries.filter((entry) => entry.isDirectory() && entry.name !== ".git")
    const found = yield* Effect.forEach(below, ({ name }) => dotGitsBelow(fs, join(dir, name)), { concurrency: 4 })
    return [...(entries.some(({ name }) => name.toLowerCase() === ".git") ? [path.toString()] : []), ...found.flat()]
  })

/** Every repository inside a working tree, tracked or not. */
export const repositoriesIn = (profile: Profile, place: Place, workTree: string): Verdicts =>
  Effect.gen(function* () {
    const dirs = yield* dotGitsBelow(profile.fs, Buffer.from(workTree).toString("latin1"))
    return yield* each(
      dirs.filter((dir) => dir !== workTree),
      (dir) => Effect.all([atGitDir(profile, { ...place, cwd: dir }, join(dir, ".git"))]),
    )
  })

/** Every git directory below `dir`: the submodules in `modules`, checked out or not, or the linked worktrees. */
export const gitDirsBelow = (profile: Profile, place: Place, dir: string, depth = 0): Verdicts =>
  Effect.gen(function* () {
    if (depth > MAX_DEPTH) return yield* unreadable("its submodules nest too deeply")
    return yield* each(yield* namesIn(profile, dir), (name) =>
      Effect.gen(function* () {
        const path = join(dir, name)
        if (!profile.fs.existsSync(join(path, "HEAD")) && !name.includes(UNDECODABLE)) {
          return yield* gitDirsBelow(profile, place, path, depth + 1)
        }
        const below = yield* gitDirsBelow(profile, place, join(path, "modules"), depth + 1)
        return [yield* atGitDir(profile, place, path), ...below]
      }),
    )
  })
