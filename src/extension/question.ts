// What the user is shown before a write: what it does, where, and every argument in full.

import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import { shared } from "../operations/arguments.js"
import { decodeArguments } from "../operations/decode.js"
import { LinkedRepository, parseLink } from "../operations/forge/links.js"
import { fullName } from "../operations/forge/remotes.js"
import { resolveForge, resolveHost, type Target } from "../operations/forge/target.js"
import type { Operation, Run } from "../operations/Operation.js"
import type { Failure } from "../operations/OperationError.js"
import { openRepo } from "../operations/services/Repositories.js"
import type { Session } from "../operations/session.js"
import { harmless, inline, joined } from "../render/text.js"
import type { Repo } from "../repo/service.js"

const where = Schema.decodeUnknownSync(Schema.Struct({ ...shared.repo, ...shared.forge }))

// Every line of a long text is marked, so that none can pass for another argument.
const argumentLines = (name: string, value: unknown): ReadonlyArray<string> => {
  if (typeof value === "string" && value.includes("\n")) {
    return [`${name}:`, ...value.split(/\r?\n/).map((line) => `  | ${line}`)]
  }
  if (Array.isArray(value) && value.some(Predicate.isRecord)) {
    return [`${name}:`, ...value.map((item) => `  - ${JSON.stringify(item)}`)]
  }
  return [`${name}: ${JSON.stringify(value)}`]
}

/** Every argument in full, each starting a line. */
export const argumentsText = (args: unknown): string =>
  harmless(
    Object.entries(Predicate.isRecord(args) ? args : {})
      .flatMap(([name, value]) => argumentLines(inline(name), value))
      .join("\n"),
  )

// The branch is the default of several arguments. A repository that will not name it says why when the write runs.
const repositoryLine = (repo: Repo): Effect.Effect<string> =>
  Effect.map(
    Effect.orElseSucceed(repo.currentBranch, () => null),
    (branch) => inline(joined(", on the branch ", `Repository: ${repo.root}`, branch)),
  )

const forgeLines = (session: Session, target: Target): Run<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const { host, baseUrl, local } = yield* resolveHost(target)
    // Some operations need a server alone.
    const context = Either.getOrNull(yield* Effect.either(resolveForge(session, target, false)))
    const forge = joined(" on ", context && fullName(context.forge.repository), `${host.platform} (${baseUrl})`)
    return [`Forge: ${forge}`, ...(local === null ? [] : [yield* repositoryLine(local)])]
  })

/** Shows the arguments as they were decoded, and fails for a call that has nowhere to run. */
export const question = (session: Session, operation: Operation, typed: unknown): Effect.Effect<string, Failure> =>
  Effect.gen(function* () {
    const { args, repository } = yield* parseLink(operation, typed)
    const decoded: object = yield* decodeArguments(operation.input, args)
    const target = where(decoded)
    const place =
      operation.subject === "forge"
        ? yield* Effect.provideService(forgeLines(session, target), LinkedRepository, repository)
        : [yield* repositoryLine(yield* openRepo(target.worktree))]
    return joined("\n\n", harmless([operation.description, ...place].join("\n")), argumentsText(decoded))
  }).pipe(Effect.scoped, Effect.provide(session.services))
