// Gives the agents' hosts the server, the skill and the hooks, or takes them away again.

import { join } from "node:path"
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { currentFiles } from "../../files/Files.js"
import { flag } from "../../operations/arguments.js"
import { type Failure, OperationError } from "../../operations/OperationError.js"
import { makeSession } from "../../operations/session.js"
import { readChoice } from "../../operations/settings.js"
import * as Feedback from "../../process/Feedback.js"
import { byName } from "../../process/platform.js"
import { harmless, indent, inline, joined, type Paint } from "../../render/text.js"
import type { RepoEffect } from "../../repo/common.js"
import { JOURNAL_DIRECTORY } from "../../repo/journal/store.js"
import { LOCK_DIRECTORY } from "../../repo/lock.js"
import type { OpLogEntry } from "../../repo/model.js"
import { repoError } from "../../repo/RepoError.js"
import type { Repo } from "../../repo/service.js"
import { commandSettings, GlobalFlags, listOption } from "../flags.js"
import { subcommand } from "../Subcommand.js"
import { type HostName, hostNames, hosts } from "../setup/hosts.js"
import type { Change } from "../setup/plan.js"
import { currentPaint, Process, print, withNotices } from "../terminal.js"
import { trust } from "./trust.js"

const tones = { add: "green", update: "yellow", remove: "red", keep: "yellow" } as const

/** One host's changes by file, with one line for the entries that fare alike. */
const describe = (changes: ReadonlyArray<Change>, paint: Paint): string =>
  Object.entries(Arr.groupBy(changes, ({ shown }) => inline(harmless(shown))))
    .flatMap(([file, inFile]) => [
      file,
      ...Object.values(Arr.groupBy(inFile, ({ action, detail }) => action + detail)).map((alike) => {
        const [{ action, detail }] = alike
        return `  ${paint(tones[action], action)} ${alike.map(({ entry }) => entry).join(", ")}: ${detail}`
      }),
    ])
    .join("\n")

const PERMISSIONS =
  "The server may read, and make local writes such as commit, restore and undo. It may not push or write to the forge; to allow that, put --allow-write in its entry."

const UNCOMMITTED =
  "Commit these files, or use --user: an agent that discards uncommitted files would discard its hooks."

const NO_HOST = `No agent was found on PATH or in your home directory; name one of ${hostNames.join(", ")}.`

const KEPT = "The checkpoints stay, since they may hold the only copy of lost work; `vcs op-log clear` deletes them."

// The hosts' files matter more than this checkpoint, which the first hook takes as well.
const orNote = <A>(step: RepoEffect<A>) =>
  Effect.catchAll(step, ({ message }) => Effect.succeed(`No checkpoint was taken: ${message}`))

/** Makes the changes apart from what others did before, and ends with a checkpoint that a rewind keeps the hooks in. */
const install = (repo: Repo, apply: Effect.Effect<void, Failure>) =>
  Effect.ignore(repo.checkpoint({ unlessFirst: true })).pipe(
    Effect.zipRight(apply),
    Effect.zipRight(orNote(Effect.as(repo.checkpoint({ label: "vcs setup" }), undefined))),
  )

/** Takes out the directories that a checkpoint made, unless something else is in them. */
const removeEmptyDirectories = ({ git, root }: Repo) =>
  Effect.flatMap(currentFiles, (fs) => {
    const [metadata, store] = git ? [git.gitDir, git.commonDir] : [join(root, ".git"), join(root, ".jj/repo")]
    const made = [join(metadata, JOURNAL_DIRECTORY), join(store, LOCK_DIRECTORY), join(root, ".jj/vcs-toolkit")]
    return Effect.forEach(made, (dir) => Effect.ignore(Effect.try(() => fs.rmdirSync(dir))))
  })

/** With the last host, the first checkpoint goes too, unless something has been recorded since. */
const uninstall = (repo: Repo, apply: Effect.Effect<void, Failure>, isLast: boolean) =>
  Effect.gen(function* () {
    // jj's own operations name no paths, and stay in any case.
    const isOurs = ({ paths, lost }: OpLogEntry) => repo.backend === "git" || paths.length + lost.length > 0
    const clearIfEmpty = repo.checkpoint({ unlessFirst: true }).pipe(
      Effect.zipRight(Stream.runHead(Stream.filter(repo.opLog, isOurs))),
      Effect.flatMap((latest) =>
        isLast && Option.isNone(latest)
          ? Effect.as(Feedback.collectNotices(repo.clearOpLog), true)
          : Effect.succeed(false),
      ),
    )
    const isCleared = yield* Effect.orElseSucceed(repo.exclusive(clearIfEmpty), () => false)
    yield* apply
    if (isCleared) return yield* Effect.as(removeEmptyDirectories(repo), undefined)
    return yield* orNote(Effect.as(repo.checkpoint({ label: "vcs setup --remove", unlessFirst: true }), isLast && KEPT))
  })

/** `vcs setup`. */
export const setup = subcommand({
  words: "setup",
  description:
    "Give an agent the MCP server, the skill and the hooks that take checkpoints. Your other settings stay as they are.",
  example: "claude --dry-run",
  positionals: ["hosts"],
  input: Schema.Struct({
    hosts: listOption("HOST", `${hostNames.join(", ")}. Default: those that are installed`, "host"),
    user: flag("For all of your repositories, in your own settings"),
    dry_run: flag("Show the changes, and make none"),
    remove: flag("Take out what setup added"),
    json: flag("Print the changes as JSON"),
    ...GlobalFlags.pick("directory", "help").fields,
  }),
  run: (flags) =>
    Effect.gen(function* () {
      const { user = false, dry_run: dryRun = false, remove: removes = false } = flags
      const { installedHosts, openSetup, pathProblem } = yield* Effect.promise(() => import("../setup/plan.js"))
      const { stdin, stderr, env: variables } = yield* Process
      const [fs, paint, env] = [yield* currentFiles, yield* currentPaint, byName(variables)]

      const named = yield* Effect.forEach(flags.hosts ?? [], (host) => readChoice("HOST", host, hostNames))
      const asked = hostNames.filter((host) => named.includes(host))
      const names: ReadonlyArray<HostName> = asked.length > 0 ? asked : removes ? hostNames : installedHosts(fs, env)
      if (names.length === 0) return yield* new OperationError({ reason: "NotFound", message: NO_HOST })

      // The repository is not trusted yet.
      const session = yield* makeSession({ ...(yield* commandSettings(flags)), trustRepo: false })
      const repo = user
        ? null
        : yield* Effect.mapError(session.repo, (failure) =>
            failure._tag === "RepoError" && failure.reason === "NotARepository"
              ? repoError(failure.reason, `${failure.message} \`vcs setup --user\` needs none.`)
              : failure,
          )
      const { plan, status } = yield* openSetup(repo, env)
      const { changes, apply } = yield* plan(names, removes)
      const isChanging = changes.some(({ action }) => action !== "keep")

      const statuses = yield* Effect.forEach(hostNames, status)
      const isLast = !statuses.some(({ server, hooks }) => server || hooks)
      const applying =
        repo === null || (removes && !isChanging)
          ? Effect.as(apply, undefined)
          : removes
            ? uninstall(repo, apply, isLast)
            : install(repo, apply)
      // Before any output, since a reader that leaves, such as `head`, ends the command.
      const checkpointNote = dryRun ? undefined : yield* applying

      const added = names.filter((name) => changes.some(({ host, action }) => host === name && action === "add"))
      const notes = removes
        ? [changes.length === 0 && "There is nothing to remove.", checkpointNote]
        : [
            changes.some(({ entry, action }) => entry.endsWith(".vcs") && action !== "keep") && PERMISSIONS,
            !user && added.length > 0 && UNCOMMITTED,
            ...(dryRun ? [] : added).map((host) => `${hosts[host].title}: ${hosts[host].next(!user)}`),
            ...statuses.map(({ host, problem }) => names.includes(host) && problem),
            checkpointNote,
            pathProblem(fs, env),
          ]
      if (flags.json) {
        const listed = changes.map(({ shown: _, ...change }) => change)
        yield* print(JSON.stringify({ hosts: names, dryRun, changes: listed, notes: notes.filter(Boolean) }))
        return 0
      }
      const sections = names.map((name) => {
        const own = changes.filter(({ host }) => host === name)
        const body = describe(own, paint) || (removes ? "" : "Set up already.")
        return body && `${paint("bold", hosts[name].title)}\n${indent(body)}`
      })
      const closing = joined("\n", ...notes, dryRun && isChanging && "This was a dry run: nothing was changed.")
      yield* print(joined("\n\n", joined("\n", ...sections), harmless(closing)))

      if (dryRun || removes || !stdin.isTTY || !stderr.isTTY) return 0
      yield* print(`\n${paint("bold", "vcs trust")}: whether git's own hooks run when the server writes`)
      return yield* trust.run({ directory: flags.directory, global: user })
    }).pipe(withNotices),
})
