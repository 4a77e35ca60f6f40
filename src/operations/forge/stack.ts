import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Feedback from "../../process/Feedback.js"
import type { Repo } from "../../repo/service.js"
import * as Stack from "../../stack/Stack.js"
import { choice, flag, integer, optional, shared, word } from "../arguments.js"
import { listOf, type Operation, value } from "../Operation.js"
import type { Failure } from "../OperationError.js"
import { onRepo } from "../repo/define.js"
import { Forges } from "../services/Forges.js"
import type { Session } from "../session.js"
import { requireHookChoice } from "../trust/question.js"
import { forgeToolset } from "./define.js"
import { requireClone } from "./local.js"
import { accept, strategies } from "./merge.js"
import { servedForges } from "./remotes.js"
import { type ForgeContext, resolveForge } from "./target.js"
import { withForgeToken } from "./token.js"

const onForge = forgeToolset("pulls")

const branch = optional(word("Default: the current one"))

/** The hooks that can veto a restack or a push, which come only after a fetch, or after a merge on the forge. */
const STACK_HOOKS = ["pre-rebase", "prepare-commit-msg", "pre-push", "reference-transaction"]

/** The clone, whose exchanges with the forge may each borrow its token. */
const repoWithToken = (context: ForgeContext, session: Session, { dryRun = false } = {}) =>
  Effect.gen(function* () {
    const [{ local, remote }, forges] = [yield* requireClone(context), yield* Forges]
    if (!dryRun) yield* requireHookChoice(session, local, "The write", STACK_HOOKS)
    const lend = <A, E extends Failure>(exchange: Effect.Effect<A, E>) =>
      Effect.provideService(withForgeToken(session.settings, exchange), Forges, forges)
    const repo: Repo = {
      ...local,
      fetch: (options) => lend(local.fetch(options)),
      fetchRef: (options) => lend(local.fetchRef(options)),
      forcePushBranches: (names, options) => lend(local.forcePushBranches(names, options)),
    }
    return { repo, remote }
  })

export const stackOperations: ReadonlyArray<Operation> = [
  onRepo({
    name: "forge_stack_view",
    description: "Draw a stack of branches, with each one's pull request, checks and reviews.",
    access: "read",
    commandOnly: true,
    network: true,
    command: ["stack view", "branch"],
    aliases: [{ words: "stack" }],
    input: Schema.Struct({ branch }),
    output: value(Stack.StackView),
    run: (repo, { branch }, session) =>
      Effect.gen(function* () {
        const alone = Stack.view(repo, null, { branch })
        if ((yield* servedForges(repo)).length === 0) return yield* alone
        const { forge, remote } = yield* resolveForge(session, {}, false)
        return yield* Effect.catchTag(Stack.view(repo, forge, { branch, remote }), "ForgeError", ({ message }) =>
          Effect.zipRight(Feedback.notice(`The pull requests could not be read: ${message}`), alone),
        )
      }),
  }),
  onForge({
    access: "remoteWrite",
    destructive: true,
    idempotent: true,
    name: "forge_stack_submit",
    description:
      "Restack and force-push a stack's branches, and open or retarget a pull request for each. Holds the repository lock.",
    command: ["stack submit", "branch"],
    example: "--draft",
    input: Schema.Struct({ branch, draft: flag(), dry_run: flag(), ...shared.repo }),
    output: listOf(Stack.Submitted),
    run: (context, { branch, draft, dry_run: dryRun }, session) =>
      Effect.flatMap(repoWithToken(context, session, { dryRun }), ({ repo, remote }) =>
        Stack.submit(repo, context.forge, { branch, remote, draft, dryRun }),
      ),
  }),
  onForge({
    access: "remoteWrite",
    destructive: true,
    idempotent: true,
    name: "forge_stack_merge",
    description:
      "Merge a stack from the bottom, restacking and force-pushing the rest, until a blocker. Holds the repository lock.",
    command: ["stack merge", "strategy"],
    example: "squash --up-to 8",
    aliases: strategies,
    input: Schema.Struct({
      strategy: choice(["merge", "squash", "rebase"]),
      up_to: optional(integer(1, "The last pull request to merge")),
      accept,
      branch,
      ...shared.repo,
    }),
    output: value(Stack.StackMerged, {
      verdict: ({ stopped }) => {
        if (stopped === null) return undefined
        return stopped.blockers.every(({ kind }) => kind === "pendingCheck") ? "pending" : "failing"
      },
    }),
    run: (context, { strategy, up_to: upTo, accept, branch }, session) =>
      Effect.flatMap(repoWithToken(context, session), ({ repo, remote }) =>
        Stack.merge(repo, context.forge, { strategy, upTo, accept, branch, remote }),
      ),
  }),
]
