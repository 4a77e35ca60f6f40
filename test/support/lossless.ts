// Judges whether a write lost anything, by what is on disk and what plain git says.
import { createHash } from "node:crypto"
import { existsSync, lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs"
import { dirname, join } from "node:path"
import { expect } from "@effect/vitest"
import { Effect, Either } from "effect"
import { sh } from "./situations.js"

const METADATA = /^\.\.\/[^/]+\/\.(git|jj)$/
// Asking a nested repository for its status refreshes its index.
const CACHE = /\/\.git\/index$/

const contentOf = (file) => {
  const bytes = readFileSync(file)
  return bytes.length > 1000 || file.includes("/.git/")
    ? createHash("sha1").update(bytes).digest("hex")
    : JSON.stringify(bytes.toString("latin1"))
}

const onDisk = (dir, path) => {
  const file = join(dir, path)
  const stat = lstatSync(file, { throwIfNoEntry: false })
  if (stat === undefined || METADATA.test(path) || CACHE.test(path)) return []
  const [name, mode] = [`file ${path.replace(/^\.\.\/work\//, "")}`, (stat.mode & 0o777).toString(8)]
  if (stat.isSymbolicLink()) return [[name, `link to ${readlinkSync(file)}`]]
  if (!stat.isDirectory()) return [[name, `${mode} ${contentOf(file)}`]]
  // git makes and removes ordinary directories as it needs them. One that is more private than that is the user's.
  const isPrivate = (0o777 & ~process.umask() & ~stat.mode) !== 0
  const inside = readdirSync(file).flatMap((child) => onDisk(dir, `${path}/${child}`))
  return isPrivate ? [[name, `${mode} directory`], ...inside] : inside
}

// Each line is a name, a tab and a value. Remote-tracking refs only mirror the remote, and are never taken back.
const REFS = `git for-each-ref --format='ref %(refname)%09%(objectname) %(tree) %(subject)' refs/heads refs/tags refs/notes
  git log -1 --format='head commit%x09%H %T %s'`
const GIT = `${REFS}; git stash list --format='stash %H%x09%gs'; git config --local --list | sed 's/^/config /; s/=/\t/'
  cd .git; for file in HEAD MERGE_HEAD CHERRY_PICK_HEAD REVERT_HEAD rebase-merge/done sequencer/todo *.lock worktrees/*/HEAD; do
    if [ -f "$file" ]; then read -r line <"$file" || :; printf 'state %s\t%s\n' "$file" "$line"; fi
  done`
const INDEX = "git ls-files --stage --debug -z"

const indexOf = (box, prefix) =>
  Effect.map(sh(box, INDEX), (text) =>
    Array.from(text.matchAll(/(\d+ \w+) (\d)\t([^\0]+)\0[^\0]*?flags: (\w+)/g)).flatMap(
      ([, entry, stage, path, flags]) => [
        [`index ${prefix}${path} ${stage}`, entry],
        // Those for skip-worktree, intent-to-add and assume-unchanged.
        [`flags ${prefix}${path} ${stage}`, (Number.parseInt(flags, 16) & 0x60008000).toString(16)],
      ],
    ),
  )

/** Each thing in a sandbox that a write could lose, by a name that starts with its kind. */
export const holdings = (box) =>
  Effect.gen(function* () {
    const files = ["work", "other", "outside"].flatMap((name) => onDisk(box.dir, `../${name}`))
    // jj keeps git's index and settings for itself.
    const isJj = existsSync(join(box.dir, ".jj"))
    const said = (yield* sh(box, isJj ? REFS : GIT)).replaceAll(dirname(box.home), "")
    const other = box.at("../other")
    const index = isJj ? [] : yield* indexOf(box, "")
    const hasOther = !isJj && existsSync(join(other.dir, ".git"))
    const otherIndex = hasOther ? yield* Effect.orElseSucceed(indexOf(other, "../other/"), () => []) : []
    return Object.fromEntries([...files, ...said.split("\n").map((line) => line.split("\t")), ...index, ...otherIndex])
  })

const differing = (names, before, after) =>
  names
    .filter((name) => before[name] !== after[name])
    .map((name) => `${name}: ${before[name] ?? "nothing"} became ${after[name] ?? "nothing"}`)

/** Every difference between two holdings. */
export const changes = (before, after) => differing(Object.keys({ ...before, ...after }), before, after)

/** The earlier files, modes, staged contents, refs and stash entries that are no longer as they were. */
export const losses = (before, after) =>
  differing(
    Object.keys(before).filter((name) => /^(file|index|ref|stash) /.test(name)),
    before,
    after,
  )

/** What is neither in place after a write nor back after one `undo`. */
export const beyondUndo = (box, before, after, undo) =>
  Effect.gen(function* () {
    if (losses(before, after).length === 0) return []
    const undone = yield* Effect.either(undo)
    const lost = losses(before, yield* holdings(box))
    return Either.isLeft(undone) ? [`the undo failed: ${undone.left.message}`, ...lost] : lost
  })

/** Checks that a write is clearly refused and changes nothing, or else passes `check` and can be undone without loss. */
export const losesNothing = (repo, box, write, check = function* () {}) =>
  Effect.gen(function* () {
    const before = yield* holdings(box)
    const outcome = yield* Effect.either(write)
    const after = yield* holdings(box)
    if (Either.isLeft(outcome)) {
      expect(changes(before, after), outcome.left.message).toEqual([])
      return expect(outcome.left._tag, outcome.left.message).toBe("RepoError")
    }
    yield* Effect.gen(() => check(outcome.right))
    expect(yield* beyondUndo(box, before, after, repo.undo())).toEqual([])
  })

/** Checks that a write fails and changes nothing, and gives its error. */
export const changesNothing = (box, write) =>
  Effect.gen(function* () {
    const before = yield* holdings(box)
    const error = yield* Effect.flip(write)
    expect(changes(before, yield* holdings(box)), error.message).toEqual([])
    return error
  })
