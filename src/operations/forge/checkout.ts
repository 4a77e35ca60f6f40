// Checking out a pull request, and keeping the branch that this makes off the wrong remote.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Moved } from "../../repo/model.js"
import type { Repo } from "../../repo/service.js"
import type { Run } from "../Operation.js"
import { type Failure, invalid } from "../OperationError.js"
import { Forges } from "../services/Forges.js"
import { checkedOutNumber, checkoutName, requireClone, withRepoLock } from "./local.js"
import { equalsIgnoreCase, servedForges } from "./remotes.js"
import type { ForgeContext } from "./target.js"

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
      const pull = yield* Effect.catchIf(
        forge.pulls.view(number),
        (error) => error._tag === "ForgeError" && error.reason === "NotFound",
        () => Effect.succeed(null),
      )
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
