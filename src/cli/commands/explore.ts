import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { flag, integer, optional } from "../../operations/arguments.js"
import { commandSettings, GlobalFlags, serverSessionFields, sessionSettings } from "../flags.js"
import { subcommand } from "../Subcommand.js"
import { print, printError } from "../terminal.js"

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
