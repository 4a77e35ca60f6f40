// One attempt at a call through `gh api`, `glab api` or `tea api`.

import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { cachedSuccess } from "../../process/cache.js"
import * as Feedback from "../../process/Feedback.js"
import type { Output, Runner } from "../../process/Runner.js"
import { readServer, type Server } from "../auth/server.js"
import { dialects, needsHttp } from "../clis/dialect.js"
import { cliNames, outsideRepository } from "../clis/logins.js"
import type { ForgeEffect } from "../ForgeEffect.js"
import { ForgeError } from "../ForgeError.js"
import { type Attempt, type Call, noResponseError, tooLargeError } from "./call.js"
import type { Response } from "./service.js"
import { howToLogIn, sanitize } from "./status.js"

/** The text of `api --help`, which tells what a CLI can do when its version does not. */
export const apiHelp = (runner: Runner, { platform }: Server): ForgeEffect<string> =>
  cachedSuccess(
    Effect.map(
      runner.run(outsideRepository({ program: cliNames[platform], args: ["api", "--help"], okExitCodes: "any" })),
      ({ stdout }) => stdout,
    ),
  )

const parseHead = (text: string): Omit<Response, "body"> | null => {
  const lines = text.split(/\r?\n/)
  const start = lines.findIndex((line) => /^HTTP\/[\d.]+ \d{3}\b/.test(line))
  if (start === -1) return null
  const headers = new Map<string, string>()
  for (const line of lines.slice(start + 1)) {
    const [, field, value = ""] = /^([\w.-]+): ?(.*)$/.exec(line) ?? []
    if (field === undefined) break
    const name = field.toLowerCase()
    headers.set(name, headers.has(name) ? `${headers.get(name)}, ${value}` : value)
  }
  return { status: Number(lines[start]?.split(" ")[1]), headers: Object.fromEntries(headers) }
}

/** tea prints the head on stderr; gh and glab print it before the body. */
const parseResponse = ({ platform }: Server, { stdout, stderr }: Output): Response | null => {
  const gap = platform === "gitea" ? null : /\r?\n\r?\n/.exec(stdout)
  const head = parseHead(gap === null ? stderr : stdout.slice(0, gap.index))
  return head && { ...head, body: gap === null ? stdout : stdout.slice(gap.index + gap[0].length) }
}

const isJson = (text: string): boolean => Option.isSome(Schema.decodeOption(Schema.parseJson())(text))

// Go's errors start with the request's URL and end with the cause, so only the last part is kept.
const causeOf = ({ host }: Server, stderr: string): string =>
  sanitize(stderr.trim().split(/:\s/).at(-1) ?? "")
    .replaceAll(host, "<host>")
    .replaceAll(host.replace(/:\d+$/, ""), "<host>")

const Named = Schema.parseJson(Schema.Struct({ full_name: Schema.String }))

export const cliAttempt = (
  server: Server,
  { runner, fs, help, limit }: { runner: Runner; fs: FileSystem; help: ForgeEffect<string>; limit: number },
): Attempt => {
  const { platform } = server
  const program = cliNames[platform]
  const dialect = dialects[platform]
  const reachable = platform !== "github" || readServer(platform, server.host)?.rest === server.rest

  const prepare = (call: Call, token: Parameters<Attempt>[1]) =>
    Effect.map(dialect.send(call, help, fs, server), ({ args, stdin }) =>
      Effect.gen(function* () {
        const output = yield* runner.run(
          outsideRepository({
            program,
            args: ["api", "--include", "--method", call.method, ...args],
            stdin,
            env: dialect.env(server, token?.secret),
            okExitCodes: "any",
            maxOutputBytes: limit,
          }),
        )
        const response = parseResponse(server, output)
        // A success with a failing exit code was cut off, unless it is GraphQL's whole response with errors in it.
        const isWhole = (answer: Response) =>
          output.exitCode === 0 || answer.status >= 300 || (call.target === null && isJson(answer.body))
        if (response !== null && isWhole(response)) return response
        if (platform === "github" && output.exitCode === 4) {
          return yield* new ForgeError({
            reason: "Unauthenticated",
            message: `gh needs a login; ${howToLogIn.github}.`,
          })
        }
        const cause = causeOf(server, output.stderr) || `exit code ${output.exitCode}`
        return yield* noResponseError(platform, call, `gave ${program} no whole answer (${cause})`)
      }).pipe(Effect.catchTag("OutputTooLarge", () => tooLargeError(platform, limit))),
    )

  // The CLIs follow a 301 by turning a write into a read, which then looks like a success. GitLab refuses by itself.
  const refuseMoved = (call: Call, token: Parameters<Attempt>[1]) =>
    Effect.gen(function* () {
      const [target, asked] = /^repos\/([^/?]+\/[^/?]+)/.exec(call.target ?? "") ?? []
      if (platform === "gitlab" || target === undefined || asked === undefined) return
      const look: Call = { method: "GET", target, accept: "application/json", json: undefined, write: false }
      const found = Schema.decodeOption(Named)((yield* Effect.flatten(prepare(look, token))).body)
      if (Option.isNone(found) || found.value.full_name.toLowerCase() === decodeURIComponent(asked).toLowerCase())
        return
      const message = `The repository has moved to ${sanitize(found.value.full_name)}; use its new name.`
      return yield* new ForgeError({ reason: "Invalid", message, status: 301 })
    })

  return (call, token) =>
    Effect.gen(function* () {
      if (!reachable) return yield* needsHttp("gh reaches only https servers whose API is at the usual path")
      // Without a token glab stops, and tea sends the request to the server of its default login.
      if (token === null && platform !== "github") return yield* needsHttp(`${program} cannot call without a token`)
      const send = yield* prepare(call, token)
      if (call.write) yield* refuseMoved(call, token)
      const response = yield* send
      if (
        platform === "github" &&
        /json/.test(response.headers["content-type"] ?? "") &&
        /\^[@-_]/.test(response.body)
      ) {
        yield* Feedback.notice(
          "gh rewrites control characters and their escapes as ^[ and the like; the HTTP transport gives the exact text.",
        )
      }
      return response
    }).pipe(Effect.scoped)
}
