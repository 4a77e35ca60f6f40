// Merge, close and reopen a pull request, and update its branch.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Model from "../../forge/model.js"
import type { Aliases } from "../aliases.js"
import { choice, flag, list, optional, prose, word } from "../arguments.js"
import { type Operation, value } from "../Operation.js"
import { invalid } from "../OperationError.js"
import { currentPull, forgeToolset, number, numbered } from "./define.js"
import { onPull, orCurrentPull, showPull, withRepoLock } from "./local.js"
import { requireWritable } from "./target.js"

const onForge = forgeToolset("pulls")

const deleteBranch = flag("Delete its branch on the forge")

export const accept = optional(list(Model.Acceptable, "Merge in spite of these"))

const Merge = Schema.Struct({
  ...currentPull,
  strategy: choice(["merge", "squash", "rebase"]),
  auto: flag("Once the checks pass"),
  accept,
  delete_branch: deleteBranch,
  expected_head: optional(word("Only if its head is this commit")),
  title: optional(word("The commit's subject")),
  message: optional(prose("Its body")),
})

export const strategies: Aliases<Pick<typeof Merge.Type, "strategy">> = [
  { flag: ["merge"], sets: { strategy: "merge" } },
  { flag: ["squash"], sets: { strategy: "squash" } },
  { flag: ["rebase"], sets: { strategy: "rebase" } },
]

const merge = (bypass: boolean) =>
  orCurrentPull(
    (context, number, input: typeof Merge.Type) => {
      const { strategy, auto, accept, delete_branch, expected_head, title, message } = input
      const options = {
        strategy,
        auto,
        accept,
        deleteBranch: delete_branch,
        expectedHead: expected_head,
        title,
        message,
      }
      return onPull(context, number, (forge) =>
        withRepoLock(context, forge.pulls.merge(number, bypass ? { ...options, bypass } : options)),
      )
    },
    { whole: true },
  )

export const mergeOperations: ReadonlyArray<Operation> = [
  onForge({
    access: "remoteWrite",
    name: "forge_pr_merge",
    description: "Merge a pull request, unless checks or reviews are against it.",
    core: true,
    destructive: true,
    command: ["pr merge", "number", "strategy"],
    example: "7 squash --delete-branch --expected-head 3f2a9c1",
    aliases: strategies,
    input: Merge,
    output: value(Model.Merged),
    run: merge(false),
  }),
  onForge({
    access: "remoteWrite",
    name: "forge_pr_force_merge",
    description:
      "Merge a pull request now, past its checks and reviews, and every rule and queue that the account may bypass.",
    commandOnly: true,
    destructive: true,
    command: ["pr force-merge", "number", "strategy"],
    example: "7 squash",
    aliases: [...strategies, { words: "pr merge", flag: ["bypass", "admin"] }],
    input: Merge.omit("auto", "accept"),
    output: value(Model.Merged),
    run: merge(true),
  }),
  onForge({
    access: "remoteWrite",
    name: "forge_pr_close",
    description: "Close a pull request without merging it.",
    destructive: true,
    idempotent: true,
    command: ["pr close", "number"],
    example: "7",
    input: Schema.Struct({ number, delete_branch: deleteBranch }),
    output: value(Model.PullRequest),
    run: (context, { number, delete_branch: deleteBranch }) =>
      showPull(context, number, (forge) => withRepoLock(context, forge.pulls.close(number, { deleteBranch }))),
  }),
  onForge({
    access: "remoteWrite",
    name: "forge_pr_reopen",
    description: "Reopen a closed pull request.",
    idempotent: true,
    command: ["pr reopen", "number"],
    example: "7",
    input: numbered,
    output: value(Model.PullRequest),
    run: (context, { number }) => showPull(context, number, (forge) => forge.pulls.reopen(number)),
  }),
  onForge({
    access: "remoteWrite",
    name: "forge_pr_update_branch",
    description: "Merge a pull request's target into its branch, on the forge.",
    destructive: true,
    command: ["pr update-branch", "number"],
    example: "7 --rebase",
    input: Schema.Struct({ ...currentPull, rebase: flag("Rebase instead; GitLab needs this") }),
    output: value(Model.PullRequest),
    run: orCurrentPull((context, number, { rebase }, session) =>
      Effect.gen(function* () {
        // This writes to the repository that holds the branch, which must be allowed too.
        const { fromFork, fork } = yield* context.forge.pulls.view(number)
        if (fromFork) {
          if (fork === null) return yield* invalid(`The fork that #${number} comes from is gone or hidden.`)
          yield* requireWritable(session, context, fork)
        }
        return yield* showPull(context, number, (forge) => forge.pulls.updateBranch(number, { rebase }))
      }),
    ),
  }),
]
