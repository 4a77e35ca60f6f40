// Turns a response that is not a success into a ForgeError.
import * as Option from "effect/Option"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import { ForgeError, type ForgeErrorReason } from "../ForgeError.js"
import type { Platform } from "../model.js"
import { isWrite, type Request, type Response } from "./service.js"

export const platformNames: Readonly<Record<Platform, string>> = { github: "GitHub", gitlab: "GitLab", gitea: "Gitea" }

export const howToLogIn: Readonly<Record<Platform, string>> = {
  github: "run `gh auth login` or set GH_TOKEN (self-hosted: GH_ENTERPRISE_TOKEN and FORGES_GITHUB_BASE_URL)",
  gitlab: "run `glab auth login` or set GITLAB_TOKEN (self-hosted: also FORGES_GITLAB_BASE_URL)",
  gitea: "run `tea login add` or set GITEA_TOKEN (for any server but gitea.com, also FORGES_GITEA_BASE_URL)",
}

// A message is a string, an array of them, or an object from a field to its complaints.
const messagesIn = (value: unknown): ReadonlyArray<string> => {
  if (typeof value === "string") return [value]
  if (Array.isArray(value)) return value.flatMap(messagesIn)
  if (!Predicate.isRecord(value)) return []
  if (typeof value.message === "string") return [value.message]
  return Object.entries(value).flatMap(([field, said]) => messagesIn(said).map((text) => `${field} ${text}`))
}

// An address with or without a port, a name with a port, and a name as Go's resolver reports it.
const HOST =
  /(?<![\w.])\d{1,3}(\.\d{1,3}){3}\b(:\d+)?|\[[\da-f]*:[\da-f.]*:[\da-f:.]*(%\w+)?](:\d+)?|(?<![\w./-])[a-z][\w.-]*:\d{2,5}(?![\w-])|(?<=\blookup )[\w.-]+(?= on |: )/gi

/** Text from a server, made fit for an error: one short line, without URLs or hosts. */
export const sanitize = (text: string): string =>
  text
    .slice(0, 2000)
    .replace(/\b[a-z][a-z\d+]*:\/\/\S+/gi, "<url>")
    .replace(HOST, "<host>")
    .replace(/\s+/g, " ")
    .trim()
    .slice(0, 400)
    .replace(/\.$/, "")

/** The server's error message, or "" for an HTML page or an empty body. */
const serverMessage = ({ body }: Response): string =>
  Option.match(Schema.decodeOption(Schema.parseJson())(body), {
    onNone: () => (body.includes("<") ? "" : sanitize(body)),
    onSome: (json) =>
      Predicate.isRecord(json)
        ? sanitize(messagesIn([json.message, json.error, json.error_description, json.errors]).join("; "))
        : "",
  })

const retryAfter = ({ headers }: Response, now: number): number | undefined => {
  const stated = headers["retry-after"] ?? ""
  // While requests remain, the reset belongs to another limit than the one that was reached.
  const remaining = headers["x-ratelimit-remaining"] ?? headers["ratelimit-remaining"] ?? "0"
  if (stated === "" && remaining !== "0") return 60
  const reset = headers["x-ratelimit-reset"] ?? headers["ratelimit-reset"]
  const until = /^\d+$/.test(stated) ? now + Number(stated) * 1000 : Date.parse(stated) || Number(reset) * 1000
  return Number.isNaN(until) ? undefined : Math.max(0, Math.ceil((until - now) / 1000))
}

/** The error for a rate limit, which GraphQL reports inside a 200. */
export const rateLimited = (platform: Platform, response: Response, now: number): ForgeError => {
  const retryAfterSeconds = retryAfter(response, now)
  const when = retryAfterSeconds === undefined ? "a minute or more" : `${retryAfterSeconds} s`
  const message = `${platformNames[platform]}'s rate limit was reached (${response.status}); try again in ${when}.`
  return new ForgeError({ reason: "RateLimited", message, status: response.status, retryAfterSeconds })
}

/** What to do after a write that got no response, or a server error. */
export const UNCERTAIN_WRITE = "the change may or may not have been made, so look before you repeat it"

interface SentRequest {
  readonly request: Request
  readonly credentialSource: string | null
}

const classify = (
  platform: Platform,
  status: number,
  { request, credentialSource }: SentRequest,
): readonly [ForgeErrorReason, string] => {
  if (status === 401) {
    const rejected = credentialSource === null ? "" : `the token (${credentialSource}) was rejected, so `
    return ["Unauthenticated", rejected + howToLogIn[platform]]
  }
  if (status === 403) return ["Forbidden", "check the account's role and the token's scopes"]
  if (status === 404 || status === 410) {
    const isIssues = "path" in request && request.path.at(-1) === "issues"
    const next = isIssues ? "check the name, that it has issues turned on" : "check the name or number"
    return ["NotFound", `${next}, and that the account can see it`]
  }
  if ([405, 409, 412, 423].includes(status)) return ["Conflict", "look at its present state before you try again"]
  if (status >= 500 || status === 408) return ["Unavailable", isWrite(request) ? UNCERTAIN_WRITE : "try again later"]
  if (status < 400) return ["Invalid", "the repository may have moved, so use its new name"]
  return ["Invalid", "correct the request"]
}

// The repository is usually a default, so a wrong one, such as a fork, is easily missed.
const forSubject = (request: Request): string => {
  const [root, ...rest] = "path" in request ? request.path : []
  const length = root === "repos" ? 2 : root === "projects" && typeof rest[0] === "string" ? 1 : 0
  if (length === 0 || rest.length < length) return ""
  const [list, number] = rest.slice(length)
  const isItem = typeof number === "number" && ["issues", "pulls", "merge_requests"].includes(String(list))
  return ` for ${isItem ? `#${number} in ` : ""}${sanitize(rest.slice(0, length).join("/"))}`
}

export const statusError = (platform: Platform, sent: SentRequest, response: Response, now: number): ForgeError => {
  const { status, headers } = response
  const said = serverMessage(response)
  // "Abuse detection" is GitHub's older name for a secondary rate limit.
  const limited = headers["x-ratelimit-remaining"] === "0" || /rate limit|abuse detection/i.test(said)
  if (status === 429 || (status === 403 && limited)) {
    return rateLimited(platform, response, now)
  }
  const [reason, next] = classify(platform, status, sent)
  const subject = reason === "NotFound" || reason === "Forbidden" ? forSubject(sent.request) : ""
  const message = `${platformNames[platform]} answered ${status}${subject}${said === "" ? "" : ` (${said})`}; ${next}.`
  return new ForgeError({ reason, message, status })
}
