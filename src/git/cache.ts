// Keeps answers about fixed commits. An id fixes what a commit holds, but not how git reads it, so each answer is
// also tied to the settings and to the files that could change it.
import { basename, dirname, join, resolve } from "node:path"
import * as Effect from "effect/Effect"
import { exists, watchFiles } from "../hardened/files.js"
import { makeScanner, type Scan, UNDECODABLE } from "../hardened/scan.js"
import { gitHome, gitUserFile } from "../process/platform.js"
import type { Runner } from "../process/Runner.js"
import { gitEnvironment } from "./command.js"
import type { Location } from "./location.js"

/** The place of one question's answer. */
export interface Slot<A> {
  readonly known: A | undefined
  /** `paths` are the files that the answer is about, whose attributes it depends on. */
  readonly keep: (answer: A, bytes: number, paths: ReadonlyArray<string>) => void
}

/** Null when it cannot be told what the answer depends on. */
export type Cache<A> = (question: string) => Effect.Effect<Slot<A> | null>

/** A larger answer is not kept. */
export const LARGEST_ANSWER = 4 * 1024 * 1024
const CAPACITY = 4 * LARGEST_ANSWER
const BYTES_PER_FILE = 512

// These take attributes or history from places that are not watched.
const redirections = ["GIT_ATTR_SOURCE", "GIT_GRAFT_FILE", "GIT_REPLACE_REF_BASE", "GIT_SHALLOW_FILE"]

const repositoryFiles = ({ root, gitDir, commonDir }: Location): ReadonlyArray<string> => [
  ...["refs/replace", "packed-refs", "reftable/tables.list", "info/grafts", "shallow", "info/attributes"].map((name) =>
    join(commonDir, name),
  ),
  // git reads from the index what the working tree lacks.
  join(gitDir, "index"),
  join(root, ".gitmodules"),
  join(root, ".mailmap"),
]

const attributeFilesAbove = (root: string, paths: ReadonlyArray<string>): ReadonlyArray<string> => {
  const directories = new Set(["."])
  for (const path of paths) {
    for (let dir = dirname(path); !directories.has(dir); dir = dirname(dir)) directories.add(dir)
  }
  return [...directories].map((dir) => join(root, dir, ".gitattributes"))
}

const sharedFiles = ({ entries }: Scan, root: string, env: Runner["environment"]) => {
  const home = gitHome(env) ?? "/"
  const named = entries
    .filter(({ key }) => key === "core.attributesfile" || key === "mailmap.file")
    .map(({ value }) => value)
  if (
    entries.some(({ key }) => key === "attr.tree" || key === "mailmap.blob") ||
    named.some((path) => /^(~[^/]|%\(|:\()/.test(path))
  )
    return null
  return [
    ...named.map((path) => (path.startsWith("~/") ? home + path.slice(1) : resolve(root, path))),
    gitUserFile(env, "attributes"),
    "/etc/gitattributes",
    // A git that is installed under a prefix has it beside its system-wide config.
    ...entries.filter(({ file }) => basename(file) === "gitconfig").map(({ file }) => join(file, "../gitattributes")),
  ]
}

const nearestPresent = (path: string): string =>
  exists(path) || path === dirname(path) ? path : nearestPresent(dirname(path))

/** Gives caches for one repository. Each drops its least recently used answers to stay within 16 MiB. */
export const makeCaches = (runner: Runner, location: Location): (<A>() => Cache<A>) => {
  const { root, bare, gitDir } = location
  const place = { cwd: root, options: bare ? [`--git-dir=${gitDir}`] : [], env: gitEnvironment }
  const redirected = redirections.some((name) => runner.environment[name] !== undefined)
  // The scanner gives the same value for as long as no config file changes.
  const settings = redirected ? Effect.succeed(null) : Effect.orElseSucceed(makeScanner(runner).scan(place), () => null)

  return <A>(): Cache<A> => {
    const entries = new Map<string, { answer: A; bytes: number; scan: Scan; unchanged: () => boolean }>()
    let held = 0
    const take = (question: string) => {
      const entry = entries.get(question)
      entries.delete(question)
      held -= entry?.bytes ?? 0
      return entry
    }
    const put = (question: string, entry: NonNullable<ReturnType<typeof take>>) => {
      take(question)
      entries.set(question, entry)
      held += entry.bytes
      for (const oldest of entries.keys()) {
        if (held <= CAPACITY) break
        take(oldest)
      }
    }

    return (question) =>
      Effect.map(settings, (scan) => {
        const shared = scan && sharedFiles(scan, root, runner.environment)
        if (scan === null || shared === null) return null
        const entry = take(question)
        const current = entry?.scan === scan && entry.unchanged()
        if (current) put(question, entry)
        const readAt = Date.now()
        const keep: Slot<A>["keep"] = (answer, size, paths) => {
          const files = [...shared, ...repositoryFiles(location), ...attributeFilesAbove(root, paths)]
          const bytes = size + 2 * question.length + BYTES_PER_FILE * files.length
          if (bytes > LARGEST_ANSWER || files.some((file) => file.includes(UNDECODABLE))) return
          const unchanged = watchFiles(files, readAt)
          // A file that was deleted while git ran shows only in the date of its directory.
          if (unchanged !== null && watchFiles(files.map(nearestPresent), readAt) !== null) {
            put(question, { answer, bytes, scan, unchanged })
          }
        }
        return { known: current ? entry.answer : undefined, keep }
      })
  }
}
