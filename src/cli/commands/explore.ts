import { join } from "node:path"
import * as Effect from "effect/Effect"
import { invalid } from "../../operations/OperationError.js"
import { commandSettings, firstValue, globalFlags, serverFlags, serverSettings } from "../flags.js"
import type { Flag, FlagValues, Subcommand } from "../Subcommand.js"
import { print, printError } from "../terminal.js"

const only = (flags: ReadonlyArray<Flag>, ...names: Array<string>) => flags.filter(({ name }) => names.includes(name))

const portOf = (given: FlagValues) => {
  const text = firstValue(given, "port")?.trim() ?? "0"
  return /^\d+$/.test(text) && Number(text) <= 65535
    ? Effect.succeed(Number(text))
    : invalid("--port must be a whole number from 0 to 65535.")
}

const openBrowser = (url: string) =>
  Effect.tryPromise(async () => (await import("open")).default(url)).pipe(
    Effect.catchAll(() => printError("No browser could be started; open the link yourself.")),
  )

export const explore: Subcommand = {
  words: "explore",
  description: "See what an agent saw and did, on a read-only page in the browser. Serves until interrupted.",
  example: "--port 4000 --no-open",
  positionals: [],
  flags: () => [
    { name: "port", value: "PORT", description: "Listen on this port of 127.0.0.1. Default: any free one" },
    { name: "no-open", description: "Do not open the browser" },
    { name: "json", description: "Print the link as {url}" },
    ...only(globalFlags, "directory"),
    ...only(serverFlags, "forge", "transport", "timeout", "output-budget", "trust-config", "log-commands", "help"),
  ],
  run: (given) =>
    Effect.gen(function* () {
      const port = yield* portOf(given)
      // The page shows what a model gets, so it has the MCP server's budget and deadline.
      const { outputBudget, timeoutSeconds } = yield* serverSettings(given)
      const settings = { ...(yield* commandSettings(given)), outputBudget, timeoutSeconds }
      const { serve } = yield* Effect.promise(() => import("../../explore/server.js"))
      // This runs from the bundle in dist/bin.
      const { url, singleUseUrl } = yield* serve(settings, { directory: join(import.meta.dirname, "../explore"), port })
      yield* print(given.has("json") ? JSON.stringify({ url }) : url)
      if (!given.has("json")) yield* printError("Serving read-only. Press Ctrl-C to stop.")
      if (!given.has("no-open")) yield* openBrowser(singleUseUrl)
      return yield* Effect.never
    }),
}
