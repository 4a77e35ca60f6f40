// The commands that run until they are stopped: the MCP server, the explorer and the watcher.
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { choice, flag, integer, optional } from "../../operations/arguments.js"
import { makeSession } from "../../operations/session.js"
import { hookChoices } from "../../operations/trust/approvals.js"
import * as Feedback from "../../process/Feedback.js"
import { harmless, inline, type Paint } from "../../render/text.js"
import type { Change } from "../../repo/model.js"
import {
  amountOption,
  commandSettings,
  GlobalFlags,
  gitVariables,
  listOption,
  serverSessionFields,
  sessionSettings,
  versionFlag,
} from "../flags.js"
import { subcommand } from "../Subcommand.js"
import { currentPaint, print, printError } from "../terminal.js"

const splitCommas = (values: ReadonlyArray<string> | undefined): ReadonlyArray<string> | undefined =>
  values?.flatMap((value) => value.split(",").flatMap((item) => item.trim() || []))

/** `vcs mcp`, which is also all of `vcs-mcp`. */
export const mcp = subcommand({
  words: "mcp",
  description:
    "Serve the repository and its forge to an agent, over MCP on stdio. Read-only unless writes are allowed.",
  example: "--repo ~/project --toolsets core --allow-write",
  input: Schema.Struct({
    repo: listOption("PATH", "A repository to serve. Default: the current directory", "C"),
    allow_write: flag("Enable every write"),
    allow_tools: listOption("A,B", "Enable the named writes"),
    allow_repos: listOption("GLOB,GLOB", "Forge repositories that writes may reach"),
    toolsets: listOption("A,B", "Offer only these groups of tools, such as core"),
    hooks: optional(choice(hookChoices, "Whether hooks run. Default: as in `vcs trust`")),
    trust_repo: flag("Turn the hardened profile off"),
    ...serverSessionFields(),
    version: flag(versionFlag.description),
  }),
  run: (flags) =>
    Effect.gen(function* () {
      const [repo, ...otherRepos] = flags.repo ?? []
      const { serveStdio } = yield* Effect.promise(() => import("../../mcp/stdio/serve.js"))
      yield* serveStdio({
        ...(yield* sessionSettings(flags)),
        ...(yield* gitVariables(repo)),
        repo,
        otherRepos,
        hooks: flags.hooks,
        trustRepo: flags.trust_repo,
        allowWrite: flags.allow_write,
        allowTools: splitCommas(flags.allow_tools),
        allowRepos: splitCommas(flags.allow_repos),
        toolsets: splitCommas(flags.toolsets),
      })
      return 0
    }),
})

const openBrowser = (url: string) =>
  Effect.tryPromise(async () => (await import("open")).default(url)).pipe(
    Effect.catchAll(() => printError("No browser could be started; open the link yourself.")),
  )

export const explore = subcommand({
  words: "explore",
  description: "See what an agent saw and did, on a read-only page in the browser. Serves until interrupted.",
  example: "--port 4000 --no-open",
  input: Schema.Struct({
    port: optional(integer(0, "Listen on this port of 127.0.0.1. Default: any free one", 65535)),
    no_open: flag("Do not open the browser"),
    json: flag("Print the link as {url}"),
    directory: GlobalFlags.fields.directory,
    ...serverSessionFields(),
  }),
  run: (flags) =>
    Effect.gen(function* () {
      const { port = 0 } = flags
      // The page shows what a model gets, so it has the MCP server's budget and deadline.
      const { outputBudget, timeoutSeconds } = yield* sessionSettings(flags)
      const settings = { ...(yield* commandSettings(flags)), outputBudget, timeoutSeconds }
      const { serve } = yield* Effect.promise(() => import("../../explore/server.js"))
      // This runs from the bundle in dist/bin.
      const { url, singleUseUrl } = yield* serve(settings, { directory: join(import.meta.dirname, "../explore"), port })
      yield* print(flags.json ? JSON.stringify({ url }) : url)
      if (!flags.json) yield* printError("Serving read-only. Press Ctrl-C to stop.")
      if (!flags.no_open) yield* openBrowser(singleUseUrl)
      return yield* Effect.never
    }),
})

const line = ({ _tag, ...fields }: Change, paint: Paint): string => {
  const details = Object.entries(fields).map(([key, value]) => `${paint("dim", key)} ${harmless(String(value ?? "-"))}`)
  return inline([paint("bold", _tag), ...details].join("  "))
}

export const watch = subcommand({
  words: "watch",
  description: "Print each change to the repository as it happens, until interrupted. With --json, as JSON lines.",
  example: "--json",
  input: Schema.Struct({
    poll: amountOption("SECONDS", "Look at this interval, in place of listening to file events"),
    checkpoint: flag("Take a checkpoint at the start, and after each burst of changes"),
    ...GlobalFlags.fields,
  }),
  run: (flags) =>
    Effect.gen(function* () {
      const paint = yield* currentPaint
      const repo = yield* (yield* makeSession(yield* commandSettings(flags))).repo
      yield* repo.watch({ poll: flags.poll ? flags.poll * 1000 : undefined, checkpoint: flags.checkpoint }).pipe(
        Stream.runForEach((change) => print(flags.json ? JSON.stringify(change) : line(change, paint))),
        Feedback.onNotice((notice) => printError(`note: ${notice}`)),
      )
      return 0
    }),
})
