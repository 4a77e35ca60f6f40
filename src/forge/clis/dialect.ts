// How gh, glab and tea differ in sending one call.
import { join, resolve } from "node:path"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import type * as Redacted from "effect/Redacted"
import type * as Scope from "effect/Scope"
import type { Environment, Invocation } from "../../process/Runner.js"
import { isGitHubCloud, type Server, uploadRoot } from "../auth/server.js"
import { ForgeError } from "../ForgeError.js"
import type { Platform } from "../model.js"
import type { Call } from "../transport/call.js"
import { glabEnv } from "./logins.js"

export interface Dialect {
  /** The environment that points the CLI at one server, with one token. */
  readonly env: (server: Server, token: Redacted.Redacted | undefined) => Environment
  /** The arguments of `api` after its method, and its stdin. `help` gives the text of `api --help`. */
  readonly send: <E>(
    call: Call,
    help: Effect.Effect<string, E>,
    fs: FileSystem,
    server: Server,
  ) => Effect.Effect<Pick<Invocation, "args" | "stdin">, E | ForgeError, Scope.Scope>
}

export const needsHttp = (problem: string): ForgeError =>
  new ForgeError({ reason: "Unsupported", message: `${problem}; use the HTTP transport.` })

export const takesJson = (help: string): boolean => /--(input|data)\b/.test(help)

const JSON_TYPE = ["--header", "Content-Type: application/json"]

// The leading slash keeps a path from being read as a flag, a URL or the word "graphql".
const ghStyle = ({ target, accept, json, upload }: Call, flags: ReadonlyArray<string>, root = "") => ({
  args: [
    ...["--header", `Accept: ${accept}`, ...flags],
    ...(json === undefined ? [] : [...JSON_TYPE, "--input", "-"]),
    ...(upload === undefined
      ? []
      : ["--header", "Content-Type: application/octet-stream", "--input", resolve(upload.file)]),
    target === null ? "graphql" : `${root}/${target}`,
  ],
  stdin: json,
})

const gh: Dialect = {
  // gh does not find the stored token of a host that has a port, so the token always goes by environment.
  env: ({ host }, token) => ({ GH_HOST: host, [isGitHubCloud(host) ? "GH_TOKEN" : "GH_ENTERPRISE_TOKEN"]: token }),
  // From 2.97 gh withholds text that holds an escape sequence, as job logs do, unless it is told otherwise.
  send: (call, help, _, server) =>
    Effect.map(call.target === null || call.write ? Effect.succeed("") : help, (text) =>
      ghStyle(
        call,
        text.includes("--allow-escape-sequences") ? ["--allow-escape-sequences"] : [],
        call.upload === undefined ? "" : uploadRoot(server),
      ),
    ),
}

const glab: Dialect = {
  // As OAuth, the token goes in Authorization, which a redirect to another host drops; PRIVATE-TOKEN would follow it.
  // The far expiry date keeps glab from renewing a stored login and sending that in place of this token.
  env: (server, token) => ({
    ...glabEnv(server),
    GITLAB_TOKEN: token,
    GLAB_IS_OAUTH2: "true",
    OAUTH2_EXPIRY_DATE: "31 Dec 68 00:00 UTC",
  }),
  send: (call) => Effect.succeed(ghStyle(call, [])),
}

const isScalar = (value: unknown): boolean =>
  value === null || typeof value === "string" || typeof value === "boolean" || Number.isSafeInteger(value)

/** A body as tea's flat fields. Text goes by file, since tea splits an argument at each comma into more fields. */
const teaFields = (method: Call["method"], json: string, fs: FileSystem) =>
  Effect.gen(function* () {
    const body: unknown = JSON.parse(json)
    // In something new, Gitea reads a missing list as an empty one. In an edit, an empty one clears.
    const isImplied = (value: unknown) => method === "POST" && Array.isArray(value) && value.length === 0
    const fields = Predicate.isRecord(body) ? Object.entries(body).filter(([, value]) => !isImplied(value)) : null
    if (fields === null || !fields.every(([name, value]) => /^\w+$/.test(name) && isScalar(value))) {
      return yield* needsHttp("This tea cannot send a list or a nested value, such as labels or inline comments")
    }
    const dir = yield* fs.makeTempDirectoryScoped({ prefix: "vcs-tea-" })
    if (dir.includes(","))
      return yield* needsHttp("tea cannot read from a temporary directory with a comma in its path")
    const args = yield* Effect.forEach(fields, ([name, value], index) => {
      const file = join(dir, String(index))
      // tea drops one final newline.
      return typeof value === "string"
        ? Effect.as(fs.writeFileString(file, `${value}\n`), ["--Field", `${name}=@${file}`])
        : Effect.succeed(["--Field", `${name}=${value}`])
    })
    return args.flat()
  }).pipe(
    Effect.mapError((error) =>
      error._tag === "ForgeError" ? error : needsHttp("This tea needs a temporary directory that can be written"),
    ),
  )

const tea: Dialect = {
  env: ({ baseUrl }, token) => ({ GITEA_INSTANCE_URL: baseUrl, GITEA_TOKEN: token }),
  send: ({ method, target, accept, json, upload }, help, fs) =>
    Effect.gen(function* () {
      if (target === null) return yield* needsHttp("tea cannot send GraphQL")
      if (upload !== undefined) return yield* needsHttp("tea cannot send a file")
      if (accept.includes(",")) return yield* needsHttp("tea cannot send a header that holds a comma")
      const text = yield* help
      if (!text.includes("--include")) return yield* needsHttp("This tea has no `api` command, which came with 0.12")
      const args = (body: ReadonlyArray<string>) => ["--header", `Accept: ${accept}`, ...body, `/api/v1/${target}`]
      if (json === undefined) return { args: args([]) }
      return takesJson(text)
        ? { args: args([...JSON_TYPE, "--data", "@-"]), stdin: json }
        : { args: args(yield* teaFields(method, json, fs)) }
    }),
}

export const dialects: Readonly<Record<Platform, Dialect>> = { github: gh, gitlab: glab, gitea: tea }
