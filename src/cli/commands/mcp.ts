import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { choice, flag, optional } from "../../operations/arguments.js"
import { hookChoices } from "../../operations/trust/approvals.js"
import { gitVariables, listOption, serverSessionFields, sessionSettings, versionFlag } from "../flags.js"
import { subcommand } from "../Subcommand.js"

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
