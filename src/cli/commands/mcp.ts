import * as Effect from "effect/Effect"
import { serverFlags, serverSettings } from "../flags.js"
import { gitVariables } from "../gitVariables.js"
import type { Subcommand } from "../Subcommand.js"

/** `vcs mcp`, which is also all of `vcs-mcp`. */
export const mcp: Subcommand = {
  words: "mcp",
  description:
    "Serve the repository and its forge to an agent, over MCP on stdio. Read-only unless writes are allowed.",
  example: "--repo ~/project --toolsets core --allow-write",
  positionals: [],
  flags: () => serverFlags,
  run: (given) =>
    Effect.gen(function* () {
      const settings = yield* serverSettings(given)
      const { serveStdio } = yield* Effect.promise(() => import("../../mcp/stdio/serve.js"))
      yield* serveStdio({ ...settings, ...(yield* gitVariables(settings.repo)) })
    }).pipe(Effect.as(0)),
}
