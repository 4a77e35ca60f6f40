// Where a forge operation needs the served repository too.
import * as Effect from "effect/Effect"
import type { Forge } from "../../forge/service.js"
import * as Feedback from "../../process/Feedback.js"
import type { Branch } from "../../repo/model.js"
import type { Repo } from "../../repo/service.js"
import { type Failure, invalid, OperationError } from "../OperationError.js"
import { equalsIgnoreCase, type ForgeRemote, fullName } from "./remotes.js"
import type { ForgeContext } from "./target.js"

/** Holds the repository lock, if a repository is served. With a `description`, one undo takes all its writes back. */
export const withRepoLock = <A>(
  { local }: ForgeContext,
  effect: Effect.Effect<A, Failure>,
  description?: string,
): Effect.Effect<A, Failure> => (local === null ? effect : local.exclusive(effect, { description }))

/** The served repository, and its remote for the forge repository. */
export const requireClone = ({
  forge,
  local,
  remote,
}: ForgeContext): Effect.Effect<{ readonly local: Repo; readonly remote: string }, Failure> =>
  local === null || remote === undefined
    ? invalid(`No remote here points at ${fullName(forge.repository)}; add one, or work in a clone of it.`)
    : Effect.succeed({ local, remote })

const currentBranch = ({ local, served }: ForgeContext, argument: string): Effect.Effect<Branch, Failure> =>
  Effect.gen(function* () {
    const current =
      local === null || served.length === 0
        ? undefined
        : (yield* local.listBranches({ sort: "name" })).find((b) => b.current)
    return current ?? (yield* invalid(`There is no current branch on this forge to go by; give ${argument}.`))
  })

/** The local branch for a pull request that has none of its own here. */
export const checkoutName = (number: number): string => `pr-${number}`

export const checkedOutNumber = (branch: string): number | undefined =>
  /^pr-[1-9]\d*$/.test(branch) ? Number(branch.slice(3)) : undefined

interface RemoteBranch {
  readonly remote: ForgeRemote | undefined
  readonly branch: string
}

/** Where a push of the branch goes, and then where it has gone before. */
const pushTargetsOf = (
  { local, served }: ForgeContext,
  { name, upstream }: Branch,
): Effect.Effect<readonly [RemoteBranch, RemoteBranch]> =>
  Effect.gen(function* () {
    const tracked = { remote: served.find(({ remote }) => upstream === `${remote}/${name}`) ?? served[0], branch: name }
    const target = local === null ? null : yield* Effect.orElseSucceed(local.pushTarget({ branch: name }), () => null)
    const remote = served.find(({ remote }) => remote === target?.remote)
    return [
      target === null || remote === undefined ? tracked : { remote, branch: target.ref.replace(/^refs\/heads\//, "") },
      tracked,
    ]
  })

/** A branch as a forge repository knows it. One in a fork takes its owner, or its full name if the owner is the same. */
const sourceIn = ({ repository }: Forge, { remote, branch }: RemoteBranch): string => {
  if (remote === undefined || equalsIgnoreCase(remote.fullName, fullName(repository))) return branch
  return `${equalsIgnoreCase(remote.repository.owner, repository.owner) ? remote.fullName : remote.repository.owner}:${branch}`
}

export const currentSource = (context: ForgeContext): Effect.Effect<string, Failure> =>
  currentBranch(context, "source").pipe(
    Effect.flatMap((branch) => pushTargetsOf(context, branch)),
    Effect.map(([pushedTo]) => sourceIn(context.forge, pushedTo)),
  )

/** The `upstream` remote of a fork's clone, unless the call chose its repository itself. */
export const upstreamOf = ({ served, target, forge }: ForgeContext): ForgeRemote | undefined =>
  (target.owner ?? target.repo) === undefined
    ? served.find(
        (other) => other.remote === "upstream" && !equalsIgnoreCase(other.fullName, fullName(forge.repository)),
      )
    : undefined

interface FoundPull {
  readonly forge: Forge
  readonly number: number
}

/** A branch's name can be used again, so a pull request that has ended is its own only if it holds the branch's commit. */
const containsBranch = (
  { forge, number }: FoundPull,
  { name, id, upstream, ahead }: Branch,
): Effect.Effect<boolean, Failure> =>
  Effect.gen(function* () {
    const { head } = yield* forge.pulls.view(number)
    if (head === id) return true
    // The forge may have added commits. A new branch without work of its own may just start where the old one did.
    if (head === null || !(upstream?.endsWith(`/${name}`) || ahead)) return false
    return (yield* forge.commits.list({ rev: head }).page({ limit: 30 })).items.some((commit) => commit.id === id)
  })

/** The pull request with the given number, or the current branch's, which from a fork's clone may be upstream. */
export const findPull = (context: ForgeContext, number: number | undefined): Effect.Effect<FoundPull, Failure> =>
  Effect.gen(function* () {
    if (number !== undefined) return { forge: context.forge, number }
    const branch = yield* currentBranch(context, "a number")
    const places = yield* pushTargetsOf(context, branch)
    const upstream = upstreamOf(context)
    const forges = upstream === undefined ? [context.forge] : [context.forge, context.host.at(upstream.repository)]
    const fromBranch = (state: "open" | "all") =>
      Effect.gen(function* () {
        for (const forge of forges) {
          for (const source of new Set(places.map((place) => sourceIn(forge, place)))) {
            const [pull] = yield* forge.pulls.forBranch(source, { state })
            if (pull === undefined) continue
            const found = { forge, number: pull.number }
            if (pull.state !== "open" && !(yield* containsBranch(found, branch))) continue
            if (forge !== context.forge) yield* Feedback.notice(`#${pull.number} is in ${fullName(forge.repository)}.`)
            return found
          }
        }
        return undefined
      })
    // The name that a checkout gives does not say which of two repositories the number is from.
    const checkedOut = upstream === undefined ? checkedOutNumber(branch.name) : undefined
    // Gitea cannot filter by branch, and a repository has far fewer open pull requests than closed ones.
    const found =
      (yield* fromBranch("open")) ??
      (checkedOut === undefined ? yield* fromBranch("all") : { forge: context.forge, number: checkedOut })
    if (found !== undefined) return found
    const where = forges.map(({ repository }) => fullName(repository)).join(" or ")
    const message = `The branch ${branch.name} has no pull request in ${where}; give a number, or open one.`
    return yield* new OperationError({ reason: "NotFound", message })
  })
