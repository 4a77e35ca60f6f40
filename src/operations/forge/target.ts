// From a call's `platform`, `owner` and `repo` to a server and a repository that it may reach.

import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Predicate from "effect/Predicate"
import { matchesGlob } from "../../diff/glob.js"
import type { Location } from "../../forge/auth/locate.js"
import type { Platform, RepositoryName } from "../../forge/model.js"
import type { Forge, ForgeHost } from "../../forge/service.js"
import type { Repo } from "../../repo/service.js"
import type { Operation, Run } from "../Operation.js"
import { invalid, OperationError } from "../OperationError.js"
import { type Endpoint, Forges } from "../services/Forges.js"
import { openRepoIfAny, Repositories } from "../services/Repositories.js"
import type { Session } from "../session.js"
import type { Settings } from "../settings.js"
import { equalsIgnoreCase, type ForgeRemote, fullName, servedForges } from "./remotes.js"

/** The URL of the repository that the call's link is in. */
export class LinkedRepository extends Context.Reference<LinkedRepository>()("vcs-toolkit/LinkedRepository", {
  defaultValue: (): string | null => null,
}) {}

const LINK =
  /^(https?:\/\/[^/\s]+(?:\/[^/\s?#]+){2,}?)(?:\/-)?\/(issues|work_items|pulls?|merge_requests)\/(\d+)(?:[/?#.]\S*)?$/i

interface ParsedLink {
  readonly args: unknown
  readonly repository: string | null
}

/** A call's arguments with a number in place of a link, and the repository of that link. */
export const parseLink = ({ toolset }: Operation, args: unknown): Effect.Effect<ParsedLink, OperationError> => {
  const typed = Predicate.isRecord(args) && typeof args.number === "string" ? args.number.trim() : ""
  const [, repository, list = "", number] = LINK.exec(typed.slice(0, 4096)) ?? []
  if (!Predicate.isRecord(args) || repository === undefined) return Effect.succeed({ args, repository: null })
  // GitLab numbers the two kinds separately, so the number alone would name something else.
  const isIssue = /^(issues|work_items)$/i.test(list)
  if (isIssue !== (toolset === "issues" && (args.kind ?? "issue") === "issue")) {
    return invalid(`That is the address of ${isIssue ? "an issue" : "a pull request"}; use the operations for those.`)
  }
  return Effect.succeed({ args: { ...args, number }, repository })
}

/** Lets an operation take a link as its `number`. */
export const acceptLinks = (operation: Operation): Operation => {
  const { decode } = operation
  const decodeLink: Operation["decode"] = (typed) =>
    Effect.flatMap(parseLink(operation, typed), ({ args, repository }) =>
      Effect.map(decode(args), (call) => ({
        ...call,
        run: (session) => Effect.provideService(call.run(session), LinkedRepository, repository),
      })),
    )
  // Spreading would build its Schema, which is put off until it is used.
  return Object.assign(operation, { decode: decodeLink })
}

export interface Target {
  readonly platform?: Platform | undefined
  readonly owner?: string | undefined
  readonly repo?: string | undefined
  /** Only an operation that looks at the local checkout takes it. */
  readonly worktree?: string | undefined
}

/** The server of a call. */
export interface HostContext {
  readonly host: ForgeHost
  readonly baseUrl: string
  /** The served repository, if there is one. */
  readonly local: Repo | null
  /** Its remotes on this server. */
  readonly served: ReadonlyArray<ForgeRemote>
  readonly target: Target
}

/** The forge repository of a call. */
export interface ForgeContext extends HostContext {
  readonly forge: Forge
  /** The served repository's remote for it, if it has one. */
  readonly remote: string | undefined
}

const noForge = (local: Repo | null): OperationError =>
  invalid(
    local === null
      ? "There is no repository here to take a forge from; give platform and repo (owner/name)."
      : "No remote is on a known forge; for a self-hosted one log in with gh, glab or tea, pass --forge, or set FORGES_GITHUB_BASE_URL, FORGES_GITLAB_BASE_URL or FORGES_GITEA_BASE_URL; for another give platform and repo (owner/name).",
  )

const typedRepo = ({ repo }: Target): string | undefined => repo?.replace(/(\.git)?\/?$/i, "")

/** The first served repository with a remote for the forge repository `name`. */
const cloneOf = (name: string): Run<Repo | undefined> =>
  Effect.gen(function* () {
    const hasRemote = (repo: Repo) =>
      Effect.map(servedForges(repo), (remotes) => remotes.some((remote) => equalsIgnoreCase(remote.fullName, name)))
    return Option.getOrUndefined(yield* Effect.findFirst(yield* (yield* Repositories).all, hasRemote))
  })

/** The checkout that goes with a call. Of several that are served, the forge repository's name can pick one. */
const localOf = ({ worktree }: Target, named: string | undefined): Run<Repo | null> =>
  Effect.gen(function* () {
    const picks = worktree === undefined && named !== undefined && (yield* (yield* Repositories).all).length > 1
    return (picks ? yield* cloneOf(named) : undefined) ?? (yield* openRepoIfAny(worktree))
  })

/** Where the call's link points. An argument never leads to a host that only `--forge` would vouch for. */
const linkedLocation = (target: Target): Run<Location | null> =>
  Effect.gen(function* () {
    const url = yield* LinkedRepository
    if (url === null) return null
    const forges = yield* Forges
    const location = yield* forges.locate(url)
    const isServed = Effect.gen(function* () {
      const remotes = yield* Effect.forEach(yield* (yield* Repositories).all, servedForges)
      return remotes.flat().some(({ baseUrl }) => baseUrl === location?.baseUrl)
    })
    if (location === null || !((yield* forges.knows(url)) || (yield* isServed))) {
      return yield* invalid(
        "That address is not on a known forge; log in to its host with gh, glab or tea, or give a number.",
      )
    }
    const { repository, platform } = location
    const repo = typedRepo(target)
    const agrees =
      (target.platform ?? platform) === platform &&
      equalsIgnoreCase(target.owner ?? repository.owner, repository.owner) &&
      (repo === undefined || equalsIgnoreCase(repo, repository.name) || equalsIgnoreCase(repo, fullName(repository)))
    return agrees
      ? location
      : yield* invalid("The address names another repository than the other arguments; give it alone.")
  })

/** With `server`, only the remotes on that one count. */
const hostOf = (target: Target, server: Endpoint | null): Run<HostContext> =>
  Effect.gen(function* () {
    const forges = yield* Forges
    const named = target.owner === undefined ? typedRepo(target) : `${target.owner}/${typedRepo(target)}`
    const local = yield* localOf(target, named)
    const remotes = (local === null ? [] : yield* servedForges(local)).filter(
      ({ platform, baseUrl }) => platform === (target.platform ?? platform) && baseUrl === (server?.baseUrl ?? baseUrl),
    )
    const chosen = remotes.find((remote) => equalsIgnoreCase(remote.fullName, named ?? "")) ?? remotes[0]
    const endpoint = chosen ?? server ?? (yield* forges.defaultEndpoint(target.platform))
    if (endpoint === null) return yield* noForge(local)
    const { platform, baseUrl } = endpoint
    const served = remotes.filter((remote) => remote.platform === platform && remote.baseUrl === baseUrl)
    return { host: yield* forges.connect(endpoint), baseUrl, local, served, target }
  })

/** The server that a call's arguments, or else the served repository's remotes, choose. */
export const resolveHost = (given: Target): Run<HostContext> =>
  Effect.flatMap(linkedLocation(given), (linked) =>
    hostOf(
      linked === null ? given : { ...given, platform: linked.platform, repo: fullName(linked.repository) },
      linked,
    ),
  )

const repositoryOf = (
  { host, target, local }: HostContext,
  fallback: RepositoryName | undefined,
): Effect.Effect<RepositoryName, OperationError> => {
  const segments = typedRepo(target)?.split("/") ?? []
  const name = segments.pop() ?? fallback?.name
  const inRepo = segments.length === 0 ? undefined : segments.join("/")
  if (inRepo !== undefined && target.owner !== undefined && !equalsIgnoreCase(inRepo, target.owner)) {
    return invalid("Both owner and repo name an owner, and they differ; give repo alone, as owner/name.")
  }
  const owner = inRepo ?? target.owner ?? fallback?.owner
  if (owner === undefined || name === undefined) return noForge(local)
  // Only GitLab has subgroups. Elsewhere a third part is a host, as gh would take it.
  return [...(host.platform === "gitlab" ? owner.split("/") : [owner]), name].every((segment) =>
    /^(?!\.\.?$)[\w.+-]+$/.test(segment),
  )
    ? Effect.succeed({ owner, name })
    : invalid("The repo must be a name or owner/name; a host or URL is never an argument.")
}

// `*` stops at a slash, but alone it is everything.
const matches = (glob: string, name: string): boolean =>
  glob === "*" || matchesGlob(glob.toLowerCase(), name.toLowerCase())

export const notAllowed = (name: string): OperationError =>
  new OperationError({ reason: "Forbidden", message: `Writes to ${name} are not allowed; name it in --allow-repos.` })

/** Whether `--allow-repos` admits a repository. Undefined without that setting. */
export const isAllowed = ({ allowRepos }: Settings, name: string): boolean | undefined =>
  allowRepos?.some((glob) => matches(glob, name))

const forgeOn = ({ settings }: Session, context: HostContext, writes: boolean): Run<ForgeContext> =>
  Effect.gen(function* () {
    const provided = (yield* Forges).repository
    const repository = yield* repositoryOf(context, provided ?? context.served[0]?.repository)
    const name = fullName(repository)
    const remote = context.served.find((served) => equalsIgnoreCase(served.fullName, name))?.remote
    const isServed = Effect.gen(function* () {
      if (provided !== undefined) return equalsIgnoreCase(fullName(provided), name)
      if (context.local === null) return (yield* (yield* Repositories).all).length === 0
      // A submodule's remote is whatever the repository's authors wrote down.
      return remote !== undefined && (context.target.worktree === undefined || (yield* cloneOf(name)) !== undefined)
    })
    if (writes && !(isAllowed(settings, name) ?? (yield* isServed))) return yield* notAllowed(name)
    return { ...context, forge: context.host.at(repository), remote }
  })

/** The forge repository of a call. A write is refused unless the settings let it reach that repository. */
export const resolveForge = (session: Session, target: Target, writes: boolean): Run<ForgeContext> =>
  Effect.flatMap(resolveHost(target), (context) => forgeOn(session, context, writes))

/** Refuses a write to a further repository on the call's server, unless the settings let it reach that one too. */
export const requireWritable = (
  session: Session,
  { host: { platform }, baseUrl }: HostContext,
  repo: string,
): Run<void> =>
  Effect.flatMap(hostOf({ platform, repo }, { platform, baseUrl }), (context) => forgeOn(session, context, true))
