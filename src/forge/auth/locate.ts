// Which forge and repository a remote's URL names. Nothing here reaches the network.
import type { CommandExecutor } from "@effect/platform/CommandExecutor"
import * as Effect from "effect/Effect"
import type { ProcessError } from "../../process/ProcessError.js"
import * as Runner from "../../process/Runner.js"
import { defaultLogin, type Login, loginsFor, outputOf } from "../clis/logins.js"
import type { ForgeError } from "../ForgeError.js"
import { Platform, type RepositoryName } from "../model.js"
import { configuredServers, findServer, jobServer, readServer, type Server, serverVariable } from "./server.js"

/** A repository on a forge server. */
export interface Location {
  readonly platform: Platform
  readonly baseUrl: string
  readonly repository: RepositoryName
}

/** How to read a remote. */
export interface LocateOptions {
  /** The kind of a host that is not otherwise known. Such a host gets no token from the environment. */
  readonly platform?: Platform | undefined
}

interface Remote {
  /** Null over ssh and git://, where the port and the path say nothing about the web server's. */
  readonly protocol: "http:" | "https:" | null
  /** Over HTTP, with any port that is not the default. */
  readonly host: string
  readonly segments: ReadonlyArray<string>
}

const wellKnown: ReadonlyArray<readonly [Platform, string, ReadonlyArray<string>]> = [
  ["github", "github.com", ["www.github.com", "ssh.github.com"]],
  ["gitlab", "gitlab.com", ["www.gitlab.com", "altssh.gitlab.com"]],
  ["gitea", "gitea.com", []],
  ["gitea", "codeberg.org", []],
]

const decoded = (path: string): string | null => {
  try {
    return decodeURIComponent(path)
  } catch {
    return null
  }
}

const parseRemote = (remoteUrl: string): Remote | null => {
  const text = remoteUrl.trim()
  // One letter before the colon is a Windows drive.
  const scp = /^((?:[^/:@]+@)?(?:\[[^\]/]+]|[^/:@]{2,})):(?![:]|\/\/)\/?(.*)$/.exec(text)
  const address = scp === null ? text.replace(/^git\+|(?<=^ssh)\+git/i, "") : `ssh://${scp[1]}/${scp[2]}`
  // git and the URL standard disagree on where a host ends when there is a backslash or white space.
  if (/[\\\s]/.test(address) || !/^(https?|ssh|git):\/\//i.test(address) || !URL.canParse(address)) return null
  const url = new URL(address)
  const protocol = url.protocol === "http:" || url.protocol === "https:" ? url.protocol : null
  const hostname = url.hostname.toLowerCase().replace(/\.$/, "")
  const path = decoded(url.pathname)?.replace(/\.git\/*$/i, "")
  if (path === undefined || !/^(\w[\w.-]*|\[[\da-f:]+])$/.test(hostname)) return null
  const host = protocol === null || url.port === "" ? hostname : `${hostname}:${url.port}`
  return { protocol, host, segments: path.split("/").filter((segment) => segment !== "") }
}

const withoutPort = (host: string): string => host.replace(/:\d+$/, "")

const locationOn = ({ platform, baseUrl, subPath }: Server, remote: Remote): Location | null => {
  const prefix = remote.protocol === null ? [] : (decoded(subPath) ?? subPath).toLowerCase().split("/").slice(1)
  if (prefix.some((segment, index) => segment !== remote.segments[index]?.toLowerCase())) return null
  const owners = remote.segments.slice(prefix.length)
  const name = owners.pop()
  // GitLab puts "/-/" between a project and its pages.
  const fits = platform === "gitlab" ? owners.length > 0 && !owners.includes("-") : owners.length === 1
  return name === undefined || !fits ? null : { platform, baseUrl, repository: { owner: owners.join("/"), name } }
}

const serves = ({ server, alias }: Login, { protocol, host }: Remote): boolean =>
  [server.host, alias?.toLowerCase() ?? ""].some((name) => (protocol === null ? withoutPort(name) : name) === host)

const publicServers = wellKnown.flatMap(([platform, host, aliases]) => {
  const server = readServer(platform, host)
  return server === null ? [] : [{ server }, ...aliases.map((alias) => ({ server, alias }))]
})

/** The server that a remote would be on, if it is of this kind. Only on Gitea does the path show a sub-path. */
const assumedLocation = (platform: Platform, remote: Remote): Location | null => {
  const subPath = platform === "gitea" && remote.protocol !== null ? remote.segments.slice(0, -2) : []
  const root = [`${remote.protocol ?? "https:"}//${remote.host}`, ...subPath.map(encodeURIComponent)].join("/")
  const server = readServer(platform, root)
  return server === null ? null : locationOn(server, remote)
}

/** The host that an alias in the user's ssh configuration stands for. `ssh -G` does not connect. */
const resolveAlias = (runner: Runner.Runner, remote: Remote): Effect.Effect<Remote, ProcessError> =>
  Effect.map(outputOf(runner, { program: "ssh", args: ["-G", remote.host] }), (settings) => ({
    ...remote,
    host: /^hostname (\w[\w.-]*)\r?$/m.exec(settings)?.[1]?.toLowerCase() ?? remote.host,
  }))

/**
 * The forge and repository that a remote's URL names, or null. A host counts when it is a public forge, is named by
 * the environment, or has a login in gh, glab or tea; only the last needs a process.
 */
export const locate = (
  remoteUrl: string,
  { platform }: LocateOptions = {},
): Effect.Effect<Location | null, ForgeError | ProcessError, CommandExecutor> =>
  Effect.gen(function* () {
    const typed = parseRemote(remoteUrl)
    if (typed === null || typed.segments.length < 2) return null
    const runner = yield* Runner.current
    const configured = Platform.literals.flatMap((kind) => configuredServers(kind, runner.environment))
    const named = configured.concat(jobServer(runner.environment) ?? [])
    const known = [...named.map((server) => ({ server })), ...publicServers]

    /** Undefined when no candidate has the remote's host, and null when one has but the path is no repository's. */
    const among = (candidates: ReadonlyArray<Login>, remote: Remote): Location | null | undefined => {
      const here = candidates.filter((candidate) => serves(candidate, remote))
      const locations = here.flatMap(({ server }) => locationOn(server, remote) ?? [])
      return here.length === 0 ? undefined : (locations.find((at) => at.platform === platform) ?? locations[0] ?? null)
    }

    const direct = among(known, typed)
    if (direct !== undefined) return direct
    // A mistyped variable may be the reason that the host is unknown.
    yield* Effect.forEach(Platform.literals, (kind) => findServer(kind, undefined, runner.environment))
    const remote = typed.protocol === null ? yield* resolveAlias(runner, typed) : typed
    const aliased = among(known, remote)
    if (aliased !== undefined) return aliased
    for (const candidate of remote.host === typed.host ? [typed] : [typed, remote]) {
      const loggedIn = among(yield* loginsFor(runner, candidate.host), candidate)
      if (loggedIn !== undefined) return loggedIn
    }
    return platform === undefined ? null : assumedLocation(platform, remote)
  })

/** The base URL to use where no remote gives one: the environment's, the CLI's default login's, or the public host's. */
export const defaultBaseUrl = (platform: Platform): Effect.Effect<string, ForgeError | ProcessError, CommandExecutor> =>
  Effect.gen(function* () {
    const runner = yield* Runner.current
    const login = serverVariable(platform, runner.environment) ? undefined : yield* defaultLogin(runner, platform)
    return (login ?? (yield* findServer(platform, undefined, runner.environment))).baseUrl
  })
