// What gh, glab and tea have stored, and the environment that points each at one server.
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Redacted from "effect/Redacted"
import * as Schema from "effect/Schema"
import type { ProcessError } from "../../process/ProcessError.js"
import type { Environment, Invocation, Runner } from "../../process/Runner.js"
import { isGitHubCloud, readServer, type Server } from "../auth/server.js"
import type { Platform } from "../model.js"

export const cliNames = { github: "gh", gitlab: "glab", gitea: "tea" } as const

/** Each platform's token variables, the strongest first. */
export const tokenVariables: Readonly<Record<Platform, ReadonlyArray<string>>> = {
  github: ["GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"],
  gitlab: ["GITLAB_TOKEN", "GITLAB_ACCESS_TOKEN"],
  gitea: ["GITEA_TOKEN"],
}

const unsetVariables = [
  // Asked about any host at all, gh and glab answer with a token from the environment if there is one.
  ...Object.values(tokenVariables).flat(),
  ...["OAUTH_TOKEN", "GITEA_INSTANCE_URL", "GLAB_ENABLE_CI_AUTOLOGIN"],
  // These beat NO_COLOR, or print requests among the output.
  ...["GH_FORCE_TTY", "CLICOLOR_FORCE", "GH_DEBUG", "GLAB_DEBUG_HTTP"],
]

/** No inherited token, and no prompts, colour, update checks or telemetry. */
export const quietEnv: Environment = {
  ...Object.fromEntries(unsetVariables.map((name) => [name, undefined])),
  NO_COLOR: "1",
  GH_NO_UPDATE_NOTIFIER: "1",
  GH_TELEMETRY: "false",
  GH_PROMPT_DISABLED: "1",
  GLAB_CHECK_UPDATE: "false",
  GLAB_SEND_TELEMETRY: "false",
  GLAB_NO_PROMPT: "1",
}

/** Runs outside any repository, because glab lets a repository's `.git/glab-cli` choose its server and token. */
export const outsideRepository = (invocation: Invocation): Invocation => ({
  ...invocation,
  cwd: "/",
  env: { ...quietEnv, GIT_DIR: undefined, ...invocation.env },
})

/** glab ignores a scheme in GITLAB_HOST, and each part that is left out comes from its configuration. */
export const glabEnv = ({ host, protocol, subPath }: Server): Environment => ({
  GITLAB_HOST: host,
  GITLAB_API_HOST: host,
  API_PROTOCOL: protocol,
  GITLAB_SUBFOLDER: subPath || "/",
})

/** What a program prints, or "" when it is not installed or fails. */
export const outputOf = (runner: Runner, invocation: Invocation): Effect.Effect<string, ProcessError> =>
  runner.run(outsideRepository({ ...invocation, okExitCodes: "any", timeout: "30 seconds" })).pipe(
    Effect.map(({ exitCode, stdout }) => (exitCode === 0 ? stdout.trim() : "")),
    Effect.catchTag("ProgramMissing", () => Effect.succeed("")),
  )

// gh speaks https alone, and answers for any subdomain of github.com with github.com's token.
const ghToken = (runner: Runner, { protocol, host }: Server) =>
  protocol === "https" && (isGitHubCloud(host) || !/\.(github|ghe)\.com$/.test(host))
    ? outputOf(runner, { program: "gh", args: ["auth", "token", "--hostname", host] })
    : Effect.succeed("")

const glabSetting = (runner: Runner, key: string, host: string) =>
  outputOf(runner, { program: "glab", args: ["config", "get", key, "--host", host] })

const glabLogin = (runner: Runner, name: string) =>
  Effect.gen(function* () {
    const token = yield* glabSetting(runner, "token", name)
    if (token === "") return null
    const setting = (key: string) => glabSetting(runner, key, name)
    const [protocol, apiHost, subfolder, everyHostsToken] = yield* Effect.all(
      [setting("api_protocol"), setting("api_host"), setting("subfolder"), glabSetting(runner, "token", "no.invalid")],
      { concurrency: "unbounded" },
    )
    // A token at the top of glab's configuration is its answer for every host, but is meant for the default one.
    if (token === everyHostsToken && readServer("gitlab", yield* setting("host"))?.host !== name) return null
    const server = readServer("gitlab", `${protocol || "https"}://${apiHost || name}/${subfolder.replace(/^\/+/, "")}`)
    return server === null ? null : { name, server, token }
  })

/** A login's token. One that expires comes with the name of its account. */
interface Stored {
  readonly secret: string
  readonly account?: string | undefined
}

const glabToken = (runner: Runner, { protocol, host }: Server): Effect.Effect<Stored, ProcessError> =>
  Effect.gen(function* () {
    const hostname = host.replace(/:\d+$/, "")
    const login = (yield* glabLogin(runner, host)) ?? (hostname === host ? null : yield* glabLogin(runner, hostname))
    if (login?.server.protocol !== protocol || ![login.name, login.server.host].includes(host)) return { secret: "" }
    if ((yield* glabSetting(runner, "is_oauth2", login.name)) !== "true") return { secret: login.token }
    // An OAuth token lasts two hours, and glab renews it only when it makes a request itself.
    yield* outputOf(runner, { program: "glab", args: ["api", "version"], env: { GITLAB_HOST: login.name } })
    const setting = (key: string) => glabSetting(runner, key, login.name)
    return yield* Effect.all({ secret: setting("token"), account: setting("user") }, { concurrency: 2 })
  })

// tea matches the host alone, and says which protocol the login is for.
const teaToken = (runner: Runner, { protocol, host }: Server) =>
  Effect.map(
    outputOf(runner, {
      program: "tea",
      args: ["login", "helper", "get"],
      stdin: `protocol=${protocol}\nhost=${host}\n\n`,
    }),
    (answer) =>
      answer.split("\n").includes(`protocol=${protocol}`) ? (/^password=(.*)$/m.exec(answer)?.[1] ?? "") : "",
  )

/** What the CLI's login for a server holds. Without a login, the secret is empty. */
export const storedLogin = (runner: Runner, server: Server): Effect.Effect<Stored, ProcessError> =>
  server.platform === "gitlab"
    ? glabToken(runner, server)
    : Effect.map((server.platform === "github" ? ghToken : teaToken)(runner, server), (secret) => ({ secret }))

/** The token of the CLI's login for a server. */
export const storedToken = (runner: Runner, server: Server): Effect.Effect<Redacted.Redacted | null, ProcessError> =>
  Effect.map(storedLogin(runner, server), ({ secret }) => (secret === "" ? null : Redacted.make(secret)))

/** A server that a CLI is logged in to, and the other host name that its remotes may have. */
export interface Login {
  readonly server: Server
  readonly alias?: string | undefined
}

const TeaLogins = Schema.parseJson(
  Schema.Array(
    Schema.Struct({
      url: Schema.String,
      ssh_host: Schema.optional(Schema.String),
      default: Schema.optional(Schema.Unknown),
    }),
  ),
)

/** tea's logins, the default one first. */
const teaLogins = (runner: Runner): Effect.Effect<ReadonlyArray<Login>, ProcessError> =>
  Effect.map(outputOf(runner, { program: "tea", args: ["login", "list", "--output", "json"] }), (json) =>
    Option.getOrElse(Schema.decodeOption(TeaLogins)(json), () => [])
      .toSorted((a, b) => Number(String(b.default) === "true") - Number(String(a.default) === "true"))
      .flatMap(({ url, ssh_host }) => {
        const server = readServer("gitea", url)
        return server === null ? [] : [{ server, alias: ssh_host }]
      }),
  )

/** The server that the CLI itself would call outside a repository. gh cannot say without calling each of its own. */
export const defaultLogin = (runner: Runner, platform: Platform): Effect.Effect<Server | undefined, ProcessError> =>
  Effect.gen(function* () {
    if (platform === "github") return undefined
    if (platform === "gitea") return (yield* teaLogins(runner))[0]?.server
    const host = readServer(
      platform,
      yield* outputOf(runner, { program: "glab", args: ["config", "get", "host"] }),
    )?.host
    return host === undefined ? undefined : (yield* glabLogin(runner, host))?.server
  })

/** The logins that may be for a host. Only tea can list its own without calling each server. */
export const loginsFor = (runner: Runner, host: string): Effect.Effect<ReadonlyArray<Login>, ProcessError> => {
  const github = readServer("github", host)
  const gh =
    github === null
      ? Effect.succeed([])
      : Effect.map(ghToken(runner, github), (token) => (token === "" ? [] : [{ server: github }]))
  const glab = Effect.map(glabLogin(runner, host), (login) => (login ? [{ server: login.server, alias: host }] : []))
  return Effect.map(Effect.all([gh, glab, teaLogins(runner)], { concurrency: "unbounded" }), (found) => found.flat())
}
