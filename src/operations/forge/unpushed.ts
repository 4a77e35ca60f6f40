// A pull request shows only what was pushed, which is easily forgotten after a local commit.
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { PullRequest } from "../../forge/model.js"
import type { Forge, ForgeEffect } from "../../forge/service.js"
import * as Feedback from "../../process/Feedback.js"
import type { Branch } from "../../repo/model.js"
import type { Repo } from "../../repo/service.js"
import type { Failure } from "../OperationError.js"
import { checkoutName, findPull } from "./local.js"
import { equalsIgnoreCase, fullName } from "./remotes.js"
import type { ForgeContext } from "./target.js"

type Pull = Pick<PullRequest, "number" | "state" | "sourceBranch" | "head" | "fromFork" | "fork">

// A head that was never fetched cannot be compared, and then the upstream has to do.
const lacksCommits = (local: Repo, { id, ahead }: Branch, { head, state }: Pull): Effect.Effect<boolean> =>
  id === head
    ? Effect.succeed(false)
    : Stream.runCount(local.log({ rev: `${head}..${id}`, limit: 1 })).pipe(
        Effect.map((count) => count > 0),
        Effect.orElseSucceed(() => state === "open" && (ahead ?? 0) > 0),
      )

/** `read` runs only when some branch may have unpushed commits. A failure here must not hide the call's own answer. */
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
