// Gives the agents' hosts the server, the skill and the hooks, or takes them away again.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { currentFiles } from "../../files/Files.js"
import { flag } from "../../operations/arguments.js"
import { OperationError } from "../../operations/OperationError.js"
import { makeSession } from "../../operations/session.js"
import { readChoice } from "../../operations/settings.js"
import { byName } from "../../process/platform.js"
import { harmless, indent, inline, joined, type Paint } from "../../render/text.js"
import { repoError } from "../../repo/RepoError.js"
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

const notOnPath = (commands: ReadonlyArray<string>) =>
  `${commands.join(" and ")} ${commands.length > 1 ? "are" : "is"} not on PATH, so an agent cannot run the hooks or the server. Install the package with \`npm install -g\`.`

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
      const { installedHosts, isOnPath, openSetup } = yield* Effect.promise(() => import("../setup/plan.js"))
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

      if (!flags.json) {
        for (const host of names) {
          const own = changes.filter((change) => change.host === host)
          const body = describe(own, paint) || (removes ? "" : "Set up already.")
          if (body !== "") yield* print(`${paint("bold", hosts[host].title)}\n${indent(body)}`)
        }
      }
      if (!dryRun) yield* apply

      const added = names.filter((name) => changes.some(({ host, action }) => host === name && action === "add"))
      const missing = ["vcs", "vcs-mcp"].filter((command) => !isOnPath(fs, command, env))
      const notes = removes
        ? [changes.length === 0 && "There is nothing to remove."]
        : [
            changes.some(({ entry, action }) => entry.endsWith(".vcs") && action !== "keep") && PERMISSIONS,
            !user && added.length > 0 && UNCOMMITTED,
            ...(dryRun ? [] : added).map((host) => `${hosts[host].title}: ${hosts[host].next(!user)}`),
            ...(yield* Effect.forEach(names, status)).map(({ problem }) => problem),
            missing.length > 0 && notOnPath(missing),
          ]
      if (flags.json) {
        const listed = changes.map(({ shown: _, ...change }) => change)
        yield* print(JSON.stringify({ hosts: names, dryRun, changes: listed, notes: notes.filter(Boolean) }))
        return 0
      }
      const closing = harmless(
        joined("\n", ...notes, dryRun && isChanging && "This was a dry run: nothing was changed."),
      )
      yield* print(closing && changes.length > 0 ? `\n${closing}` : closing)

      if (dryRun || removes || !stdin.isTTY || !stderr.isTTY) return 0
      yield* print(`\n${paint("bold", "vcs trust")}: whether git's own hooks run when the server writes`)
      return yield* trust.run({ directory: flags.directory, global: user })
    }).pipe(withNotices),
})
