// What a run of setup would change, and what is set up now. Loaded on demand, since it brings two parsers.
import { dirname, join } from "node:path"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { currentFiles, type Files } from "../../files/Files.js"
import { resolveLinks } from "../../files/paths.js"
import type { Failure } from "../../operations/OperationError.js"
import { commandFiles, userDirectories, type Variables } from "../../process/platform.js"
import { tryDisk } from "../../repo/folder.js"
import { ignoredHomes } from "../../repo/journal/copies.js"
import { repoError } from "../../repo/RepoError.js"
import type { Repo } from "../../repo/service.js"
import { add, documentOf, forgetIfStale, leaveToUser, type Outcome, remove } from "./changes.js"
import { type Draft, openDrafts } from "./drafts.js"
import { type Entry, entriesOf } from "./entries.js"
import { valueAt } from "./format.js"
import { type HostName, hostNames, hosts, userPlaces } from "./hosts.js"

/** What happens to one entry. */
export interface Change {
  readonly host: HostName
  /** Absolute, and as the user is shown it, with the place that a link leads to. */
  readonly file: string
  readonly shown: string
  readonly action: "add" | "update" | "remove" | "keep"
  readonly entry: string
  /** What the entry is, or why it is kept. */
  readonly detail: string
}

/** Which of its parts a host has. Hooks that a setting turns off count as none. */
export interface Status {
  readonly host: HostName
  readonly scope: "project" | "user"
  readonly server: boolean
  readonly hooks: boolean
  readonly skill: boolean
  readonly problem?: string
}

/** The setup of a repository, or of the user. */
export interface Setup {
  /** Works out every change, and fails if one cannot be made. Only `apply` writes. */
  readonly plan: (
    names: ReadonlyArray<HostName>,
    removes: boolean,
  ) => Effect.Effect<{ readonly changes: ReadonlyArray<Change>; readonly apply: Effect.Effect<void, Failure> }, Failure>
  /** As things are once the planned changes are made. */
  readonly status: (host: HostName) => Effect.Effect<Status>
}

/** Whether a host would find a command. The folder that `npx` and `npm run` add is gone by then. */
const isOnPath = (fs: Files, command: string, env: Variables): boolean =>
  commandFiles(command, env).some(
    (file) => !/node_modules[\\/]\.bin$/.test(dirname(file)) && fs.probe(file)?.isFile() && fs.may("execute", file),
  )

/** What to do if a host would not find our commands. */
export const pathProblem = (fs: Files, env: Variables): string | undefined => {
  const missing = ["vcs", "vcs-mcp"].filter((command) => !isOnPath(fs, command, env))
  return missing.length === 0
    ? undefined
    : `An agent cannot start ${missing.join(" or ")}, which is not on PATH; install the package with \`npm install -g\`.`
}

/** The hosts whose command or settings are there. None is started. */
export const installedHosts = (fs: Files, env: Variables): ReadonlyArray<HostName> =>
  hostNames.filter(
    (host) =>
      hosts[host].programs.some((program) => isOnPath(fs, program, env)) ||
      userPlaces(host, env).signs.some((path) => fs.existsSync(path)),
  )

// This runs from the bundle and from the source, which lie at different depths of the package.
const readSkill = (fs: Files, dir = import.meta.dirname): string => {
  const file = join(dir, "skills/vcs/SKILL.md")
  return fs.existsSync(file) || dirname(dir) === dir ? fs.readFileSync(file, "utf8") : readSkill(fs, dirname(dir))
}

const scopeOf = (fs: Files, repo: Repo | null, env: Variables) =>
  Effect.gen(function* () {
    if (repo === null) {
      const { home, config } = userDirectories(env, "vcs-toolkit")
      if (home === "/") return yield* repoError("NotFound", "There is no home directory; set HOME.")
      return {
        isProject: false,
        base: yield* resolveLinks(fs, home),
        recordFile: join(config, "setup.json"),
        later: [],
      }
    }
    const { root, git } = repo
    if (git?.bare) return yield* repoError("NoWorkingTree", "A bare repository has no files; run this in a worktree.")
    // In `.git` if there is one, where it is found before and after jj joins the repository.
    const metadata = git?.gitDir ?? join(root, fs.probe(join(root, ".git"))?.isDirectory() ? ".git" : ".jj")
    return { isProject: true, base: root, recordFile: join(metadata, "vcs-setup.json"), later: ignoredHomes(env) }
  })

/** Opens the setup of a repository, or with null that of the user. */
export const openSetup = (repo: Repo | null, env: Variables): Effect.Effect<Setup, Failure, FileSystem> =>
  Effect.gen(function* () {
    const fs = yield* currentFiles
    const scope = yield* scopeOf(fs, repo, env)
    const { isProject, base } = scope
    const drafts = yield* openDrafts(fs, scope)
    const skill = yield* tryDisk(() => readSkill(fs))

    const entriesFor = (host: HostName): ReadonlyArray<Entry> => {
      const { server, hooks, skills } = hosts[host].project
      const places = isProject
        ? { server: join(base, server), hooks: join(base, hooks), skills: join(base, skills) }
        : userPlaces(host, env)
      return entriesOf(host, places, isProject, skill)
    }
    const read = (entry: Entry) =>
      Effect.gen(function* () {
        const draft = yield* drafts.open(entry.file)
        return { entry, draft, document: yield* documentOf(draft, entry, drafts.shown(draft.real)) }
      })

    const status = (host: HostName) =>
      Effect.gen(function* () {
        const entries = entriesFor(host)
        const [failures, readable] = yield* Effect.partition(entries, read)
        const found = readable.filter(({ entry, document }) => entry.find(document) !== undefined)
        const has = (part: Entry["part"]) =>
          entries.every((each) => each.part !== part || found.some(({ entry }) => entry === each))
        const [path = [], value] = hosts[host].off ?? []
        const off = found.find(({ entry, document }) => entry.part === "hooks" && valueAt(document, path) === value)
        const problem =
          failures[0]?.message ?? (off && `${path.join(".")} in ${drafts.shown(off.entry.file)} turns the hooks off.`)
        const parts = { server: has("server"), hooks: has("hooks") && off === undefined, skill: has("skill") }
        return { host, scope: isProject ? "project" : "user", ...parts, ...(problem && { problem }) } satisfies Status
      })

    const isSetUp = (host: HostName) => Effect.map(status(host), ({ server, hooks }) => server || hooks)

    /** The hosts that are set up and read a skill's file. */
    const readersOf = ({ real }: Draft) =>
      Effect.filter(hostNames, (host) =>
        Effect.gen(function* () {
          const skills = entriesFor(host).filter(({ part }) => part === "skill")
          const files = yield* Effect.forEach(skills, ({ file }) => resolveLinks(fs, file))
          return files.includes(real) && (yield* isSetUp(host))
        }),
      )

    const removeEntry = (draft: Draft, entry: Entry, document: unknown, leaving: ReadonlyArray<HostName>) =>
      Effect.gen(function* () {
        const reader = entry.part === "skill" && (yield* readersOf(draft)).find((host) => !leaving.includes(host))
        return reader
          ? ({ action: "keep", reason: `${hosts[reader].title} reads it too` } satisfies Outcome)
          : remove(draft, entry, document)
      })

    // A removal has no business with a file that has nothing of ours, whatever state it is in.
    const isConcerned = ({ file }: Entry) =>
      Effect.matchEffect(drafts.open(file), {
        onSuccess: ({ text, record }) => Effect.succeed(record !== undefined || text?.includes("vcs") === true),
        onFailure: () => tryDisk(() => fs.probe(file)?.isFile() === true && fs.readFileSync(file).includes("vcs")),
      })

    const planHost = (host: HostName, names: ReadonlyArray<HostName>, removes: boolean) =>
      Effect.gen(function* () {
        const entries = removes ? (yield* Effect.filter(entriesFor(host), isConcerned)).toReversed() : entriesFor(host)
        const opened = yield* Effect.forEach(entries, read)
        for (const { draft, document } of opened) {
          const own = opened.filter((each) => each.draft === draft).map(({ entry }) => entry)
          if (!removes) forgetIfStale(draft, own, document)
        }

        const changes: Array<Change> = []
        for (const entry of entries) {
          const { draft, document } = yield* read(entry)
          const outcome = removes ? yield* removeEntry(draft, entry, document, names) : add(draft, entry, document)
          if (outcome === undefined) continue
          const [file, real] = [drafts.shown(draft.file), drafts.shown(draft.real)]
          changes.push({
            host,
            file: draft.real,
            shown: file === real ? file : `${file} -> ${real}`,
            action: outcome.action,
            entry: entry.name,
            detail: outcome.action === "keep" ? outcome.reason : entry.summary,
          })
        }
        if (changes.some(({ action }) => action === "add"))
          for (const { draft, entry } of opened) leaveToUser(draft, entry)
        return removes ? changes.toReversed() : changes
      })

    return {
      status,
      plan: (names, removes) =>
        Effect.gen(function* () {
          // Those that are set up go first, so that a shared skill is listed under one of them.
          const ordered = new Set([...(yield* Effect.filter(names, isSetUp)), ...names])
          const changes = (yield* Effect.forEach(ordered, (host) => planHost(host, names, removes))).flat()
          const isSame = (a: Change, b: Change) => a.file === b.file && a.entry === b.entry && a.detail === b.detail
          yield* drafts.check
          return { changes: Arr.dedupeWith(changes, isSame), apply: drafts.save }
        }),
    }
  })
