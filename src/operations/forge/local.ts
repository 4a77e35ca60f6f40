// Where a forge operation needs the served repository too.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { orElseOn } from "../../forge/ForgeEffect.js"
import type { PullRequest } from "../../forge/model.js"
import type { Forge, ForgeEffect } from "../../forge/service.js"
import * as Feedback from "../../process/Feedback.js"
import { type Branch, Moved } from "../../repo/model.js"
import type { Repo } from "../../repo/service.js"
import type { Run } from "../Operation.js"
import { type Failure, invalid, OperationError } from "../OperationError.js"
import { Forges } from "../services/Forges.js"
import type { Session } from "../session.js"
import { equalsIgnoreCase, type ForgeRemote, fullName, servedForges } from "./remotes.js"
import { type ForgeContext, requireWritable } from "./target.js"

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
const checkoutName = (number: number): string => `pr-${number}`

const checkedOutNumber = (branch: string): number | undefined =>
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

/** The repositories that can hold a pull request from the current branch. */
const forgesOf = (context: ForgeContext): ReadonlyArray<Forge> => {
  const upstream = upstreamOf(context)
  return upstream === undefined ? [context.forge] : [context.forge, context.host.at(upstream.repository)]
}

const noPull = (kind: string, { name }: Branch, forges: ReadonlyArray<Forge>): OperationError => {
  const where = forges.map(({ repository }) => fullName(repository)).join(" or ")
  const message = `The branch ${name} has no ${kind} in ${where}; give a number, or open one.`
  return new OperationError({ reason: "NotFound", message })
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
    const forges = forgesOf(context)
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
    const checkedOut = forges.length === 1 ? checkedOutNumber(branch.name) : undefined
    // Gitea cannot filter by branch, and a repository has far fewer open pull requests than closed ones.
    const found =
      (yield* fromBranch("open")) ??
      (checkedOut === undefined ? yield* fromBranch("all") : { forge: context.forge, number: checkedOut })
    return found ?? (yield* noPull("pull request", branch, forges))
  })

type Pull = Pick<PullRequest, "number" | "state" | "sourceBranch" | "head" | "fromFork" | "fork">

// A head that was never fetched cannot be compared, and then the upstream has to do.
const lacksCommits = (local: Repo, { id, ahead }: Branch, { head, state }: Pull): Effect.Effect<boolean> =>
  id === head
    ? Effect.succeed(false)
    : Stream.runCount(local.log({ rev: `${head}..${id}`, limit: 1 })).pipe(
        Effect.map((count) => count > 0),
        Effect.orElseSucceed(() => state === "open" && (ahead ?? 0) > 0),
      )

// A pull request shows only what was pushed, which is easily forgotten after a local commit. `read` runs only when
// some branch may have unpushed commits. A failure here must not hide the call's own answer.
export const noticeUnpushed = (
  { local, served }: ForgeContext,
  forge: Forge,
  read: ForgeEffect<Pull>,
): Effect.Effect<void> =>
  Effect.gen(function* () {
    if (local === null || served.length === 0) return
    const candidates = (yield* local.listBranches({ sort: "name" })).filter(({ ahead }) => ahead !== 0)
    if (candidates.length === 0) return
    const pull = yield* read
    const isServed = (name: string | null) => served.some((remote) => equalsIgnoreCase(remote.fullName, name ?? ""))
    const home = fullName(forge.repository)
    const names = [
      isServed(pull.fromFork ? pull.fork : home) && pull.sourceBranch,
      isServed(home) && checkoutName(pull.number),
    ]
    for (const branch of candidates.filter(({ name }) => names.includes(name))) {
      if (!(yield* lacksCommits(local, branch, pull))) continue
      const next = pull.state === "open" ? "; push them first if they belong in it" : ""
      yield* Feedback.notice(`The local branch ${branch.name} has commits that #${pull.number} lacks${next}.`)
    }
  }).pipe(Effect.ignore)

/** The open pull requests that a branch's name leads to, and whether the branch tracks the source of each. */
const openPullsOf = (context: ForgeContext, branch: Branch) =>
  Effect.gen(function* () {
    const forges = forgesOf(context)
    const isTracked = ({ remote, branch: name }: RemoteBranch) => branch.upstream === `${remote?.remote}/${name}`
    const [pushedTo, before] = yield* pushTargetsOf(context, branch)
    const found: Array<FoundPull & { readonly isTracked: boolean }> = []
    for (const forge of forges) {
      for (const place of isTracked(before) ? [before, pushedTo] : [pushedTo]) {
        const pulls = yield* forge.pulls.forBranch(sourceIn(forge, place), { state: "open" })
        found.push(...pulls.map(({ number }) => ({ forge, number, isTracked: isTracked(place) })))
      }
    }
    const number = found.length === 0 && forges.length === 1 ? checkedOutNumber(branch.name) : undefined
    return number === undefined
      ? Arr.dedupeWith(found, (a, b) => a.forge === b.forge && a.number === b.number)
      : [{ forge: context.forge, number, isTracked: false }]
  })

/**
 * The pull request that a write means: the one with the given number, or else the only open one of the current branch.
 * With `whole`, that one must have every commit of the branch.
 */
export const pullToChange = (
  context: ForgeContext,
  session: Session,
  given: number | undefined,
  { whole = false } = {},
): Run<FoundPull> =>
  Effect.gen(function* () {
    if (given !== undefined) return { forge: context.forge, number: given }
    const branch = yield* currentBranch(context, "a number")
    const nameOf = ({ forge, number }: FoundPull) =>
      `${forge === context.forge ? "" : fullName(forge.repository)}#${number}`
    const all = yield* openPullsOf(context, branch)
    if (all.length > 1) {
      const names = all.map(nameOf).join(", ")
      return yield* invalid(`The branch ${branch.name} has several open pull requests (${names}); give a number.`)
    }
    const [found] = all
    const pull = found && (yield* found.forge.pulls.view(found.number))
    const { local } = context
    if (found === undefined || pull?.state !== "open" || local === null) {
      return yield* noPull("open pull request", branch, forgesOf(context))
    }
    // Someone else may have pushed a branch of the same name.
    const head = pull.head ?? ""
    const holdsHead = Effect.orElseSucceed(
      Effect.map(local.mergeBase(head, branch.id ?? ""), (base) => base === head),
      () => false,
    )
    if (!found.isTracked && head !== branch.id && !(yield* holdsHead)) {
      return yield* invalid(
        `The branch ${branch.name} neither tracks nor holds the head of ${nameOf(found)}; give the number if you mean that one.`,
      )
    }
    if (whole && (yield* lacksCommits(local, branch, pull))) {
      return yield* invalid(
        `The branch ${branch.name} has commits that ${nameOf(found)} lacks; push them, or give the number to go on without them.`,
      )
    }
    if (found.forge !== context.forge) {
      yield* requireWritable(session, context, fullName(found.forge.repository))
      yield* Feedback.notice(`#${found.number} is in ${fullName(found.forge.repository)}.`)
    }
    return found
  })

/** Makes a handler that needs a pull request's number into that of a write which may leave it out. */
export const orCurrentPull =
  <Input extends { readonly number?: number | undefined }, A>(
    run: (context: ForgeContext, number: number, input: Input, session: Session) => Run<A>,
    options?: { readonly whole?: boolean },
  ) =>
  (context: ForgeContext, input: Input, session: Session): Run<A> =>
    Effect.flatMap(pullToChange(context, session, input.number, options), ({ forge, number }) =>
      run({ ...context, forge }, number, input, session),
    )

type Action<A> = (forge: Forge, number: number) => Effect.Effect<A, Failure>

/** Acts on the pull request with this number, or the current branch's, and says when it lacks local commits. */
export const onPull = <A>(
  context: ForgeContext,
  given: number | undefined,
  act: Action<A>,
): Effect.Effect<A, Failure> =>
  Effect.flatMap(findPull(context, given), ({ forge, number }) =>
    Effect.zipLeft(act(forge, number), noticeUnpushed(context, forge, forge.pulls.view(number))),
  )

/** The same for an action that answers with the pull request, which spares a request. */
export const showPull = <A extends Pull>(
  context: ForgeContext,
  given: number | undefined,
  act: Action<A>,
): Effect.Effect<A, Failure> =>
  Effect.flatMap(findPull(context, given), ({ forge, number }) =>
    Effect.tap(act(forge, number), (pull) => noticeUnpushed(context, forge, Effect.succeed(pull))),
  )

export const CheckedOut = Schema.Struct({ number: Schema.Int, ...Moved.fields })

export const checkOut = (context: ForgeContext, number: number): Effect.Effect<typeof CheckedOut.Type, Failure> =>
  Effect.gen(function* () {
    const { forge } = context
    const { local, remote } = yield* requireClone(context)
    const pull = yield* forge.pulls.view(number)
    // A fork's branch may share its name with one of ours, and a closed request's branch may be gone.
    const ours = !pull.fromFork && pull.state === "open" ? pull.sourceBranch : null
    const branch = ours ?? checkoutName(number)
    const { head: previousHead } = yield* local.snapshot
    if (ours !== null) yield* local.fetch({ remote, branch })
    yield* local.fetchRef({ remote, branch, ref: ours === null ? forge.pulls.headRef(number) : `refs/heads/${ours}` })
    return { number, ...(yield* local.checkout(branch)), previousHead }
  }).pipe((effect) => withRepoLock(context, effect, `check out #${number}`))

/** Pushing the checkout of a fork's pull request would leave a stray branch, and the pull request as it was. */
export const requireNotForkCheckout = (repo: Repo, given: string | undefined): Run<void> =>
  Effect.gen(function* () {
    const name = given === undefined || given === "HEAD" ? yield* repo.currentBranch : given
    const number = checkedOutNumber(name ?? "")
    if (
      number === undefined ||
      (yield* repo.listBranches({ sort: "name" })).find((branch) => branch.name === name)?.upstream !== null
    )
      return
    const served = yield* servedForges(repo)
    for (const remote of served) {
      const forge = (yield* (yield* Forges).connect(remote)).at(remote.repository)
      const pull = yield* forge.pulls.view(number).pipe(orElseOn(["NotFound"], null))
      if (!pull?.fromFork) continue
      const theirs = served.find((other) => equalsIgnoreCase(other.fullName, pull.fork ?? ""))?.remote
      const next =
        theirs === undefined
          ? "add the fork as a remote, or push a branch of your own and open a pull request"
          : `create the branch ${pull.sourceBranch} from it and push that to ${theirs}`
      return yield* invalid(
        `${name} is the checkout of #${number}, which comes from ${pull.sourceBranch} in ${pull.fork ?? "a fork"} and would not move; ${next}.`,
      )
    }
  })
