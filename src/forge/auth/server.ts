// Where a forge server is, and which servers the environment names.
import * as Effect from "effect/Effect"
import { ForgeError } from "../ForgeError.js"
import type { Platform } from "../model.js"

export type Variables = Readonly<Record<string, string>>

/** The addresses of one server. None ends in a slash. */
export interface Server {
  readonly platform: Platform
  readonly protocol: "https" | "http"
  /** The host that remotes and logins name, in lower case, with the port unless it is the protocol's default. */
  readonly host: string
  /** The path that the server lives under, or "". */
  readonly subPath: string
  readonly rest: string
  readonly graphql: string
  /** The shortest base URL that names this server. */
  readonly baseUrl: string
}

/** The root for requests that carry a file. GitHub has one of its own, unless a proxy stands for its API. */
export const uploadRoot = ({ platform, host, rest }: Server): string => {
  if (platform !== "github") return rest
  return isGitHubCloud(host) ? `https://uploads.${host}` : rest.replace(/\/api\/v3$/, "/api/uploads")
}

export const publicHosts: Readonly<Record<Platform, string>> = {
  github: "github.com",
  gitlab: "gitlab.com",
  gitea: "gitea.com",
}

export const baseUrlVariable = (platform: Platform): string => `FORGES_${platform.toUpperCase()}_BASE_URL`

const cliHostVariables: Readonly<Record<Platform, string>> = {
  github: "GH_HOST",
  gitlab: "GITLAB_HOST",
  gitea: "GITEA_INSTANCE_URL",
}

/** Whether GitHub itself runs this host, and so serves its API from `api.` in front of it. */
export const isGitHubCloud = (host: string): boolean => /^(github\.com|[^.]+\.ghe\.com)$/.test(host)

type Addresses = Omit<Server, "platform" | "protocol">

const githubAddresses = ({ protocol, host, hostname, origin }: URL, path: string): Addresses => {
  const site = host.replace(/^(api|www)\./, "")
  if (isGitHubCloud(site)) {
    const rest = `https://api.${site}`
    return { host: site, subPath: "", rest, graphql: `${rest}/graphql`, baseUrl: `https://${site}` }
  }
  // Enterprise Server never lives under a path or on plain loopback: that is a proxy or an emulator of the API itself.
  const isApi = host.startsWith("api.") || (protocol === "http:" && /^(localhost|127\.[\d.]+|\[::1])$/.test(hostname))
  const rest = origin + (path === "" && !isApi ? "/api/v3" : path)
  const baseUrl = path === "/api/v3" && !isApi ? origin : origin + path
  return { host, subPath: "", rest, graphql: `${rest.replace(/\/api\/v3$/, "/api")}/graphql`, baseUrl }
}

const addresses = ({ host, origin }: URL, path: string, version: string): Addresses => {
  const subPath = path.replace(new RegExp(`/api/${version}$`, "i"), "")
  const baseUrl = origin + subPath
  return { host, subPath, rest: `${baseUrl}/api/${version}`, graphql: `${baseUrl}/api/graphql`, baseUrl }
}

/** Reads a server's root or its API root; a bare host means https. Null when it is neither. */
export const readServer = (platform: Platform, baseUrl: string): Server | null => {
  const text = baseUrl.includes("://") ? baseUrl.trim() : `https://${baseUrl.trim()}`
  if (!/^https?:/i.test(text) || !URL.canParse(text)) return null
  const url = new URL(text)
  if (url.username + url.password + url.search + url.hash !== "") return null
  const path = url.pathname.replace(/(?<!\/)\/+$/, "")
  const found =
    platform === "github" ? githubAddresses(url, path) : addresses(url, path, platform === "gitlab" ? "v4" : "v1")
  return { platform, protocol: found.rest.startsWith("https:") ? "https" : "http", ...found }
}

/** The variable that names a platform's server: this package's, or else that of the platform's CLI. */
export const serverVariable = (platform: Platform, environment: Variables): string | undefined =>
  [baseUrlVariable(platform), cliHostVariables[platform]].find((name) => environment[name]?.trim())

/** The server at a base URL. Default: the one that the environment names, then the public one. */
export const findServer = (
  platform: Platform,
  baseUrl: string | undefined,
  environment: Variables,
): Effect.Effect<Server, ForgeError> => {
  const variable = serverVariable(platform, environment)
  const server = readServer(platform, baseUrl ?? (variable && environment[variable]) ?? publicHosts[platform])
  if (server !== null) return Effect.succeed(server)
  const what = baseUrl === undefined ? variable : "The base URL"
  const message = `${what} must be an http(s) URL without credentials or a query, such as https://git.example.com.`
  return new ForgeError({ reason: "Invalid", message })
}

/** The servers that the user named, through this package's variable or that of the platform's CLI. */
export const configuredServers = (platform: Platform, environment: Variables): ReadonlyArray<Server> =>
  [baseUrlVariable(platform), cliHostVariables[platform]].flatMap(
    (name) => readServer(platform, environment[name] ?? "") ?? [],
  )

/** The GitLab whose CI job this process is part of. */
export const jobServer = ({ CI_SERVER_URL = "", CI_JOB_TOKEN }: Variables): Server | null =>
  CI_JOB_TOKEN ? readServer("gitlab", CI_SERVER_URL) : null
