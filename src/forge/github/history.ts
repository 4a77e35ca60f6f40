// Where GitHub shows that a repository checks its pull requests.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { type Answer, failedAs } from "../answer.js"
import * as Listing from "../listing.js"
import { anyOf, type History, PRECEDENTS } from "../review/checks.js"
import { hasPullWorkflow } from "../review/workflows.js"
import { many } from "../transport/wire.js"
import { files } from "./files.js"
import { Pull, toSummary } from "./pull.js"
import type { Target } from "./server.js"

const Total = Schema.Struct({ total_count: Schema.Int })
const Commits = Schema.Array(Schema.Struct({ sha: Schema.String }))
const Runs = Schema.Struct({ workflow_runs: many(Schema.Struct({ created_at: Schema.String })) })

// A fine-grained token reads only some kinds of checks.
const orNoIfHidden = (read: Answer<boolean>): Answer<boolean> =>
  Effect.catchIf(read, failedAs("Forbidden"), () => Effect.succeed(false))

export const history = (target: Target, { number, head, created_at }: Pull): History => {
  const { api, path } = target
  const any = (route: ReadonlyArray<string>, query = {}) =>
    orNoIfHidden(
      Effect.map(api.get(Total, path(...route), { ...query, per_page: 1 }), ({ total_count }) => total_count > 0),
    )
  const hasChecks = (sha: string) =>
    anyOf([
      any(["commits", sha, "check-runs"]),
      any(["commits", sha, "status"]),
      any(["actions", "runs"], { head_sha: sha }),
    ])
  return {
    earlier: anyOf([
      // A forced push leaves no earlier head among the commits.
      api.get(Runs, path("actions", "runs"), { branch: head.ref, event: "pull_request", per_page: 1 }).pipe(
        Effect.map(({ workflow_runs }) =>
          workflow_runs.some((run) => Date.parse(run.created_at) >= Date.parse(created_at)),
        ),
        orNoIfHidden,
      ),
      Effect.flatMap(Listing.all(api.list(Commits, path("pulls", number, "commits"))), (commits) =>
        anyOf(
          commits
            .filter(({ sha }) => sha !== head.sha)
            .slice(-PRECEDENTS)
            .map(({ sha }) => hasChecks(sha)),
        ),
      ),
    ]),
    others: (state) =>
      Listing.map(
        api.list(Schema.Array(Pull), path("pulls"), {
          state: state === "open" ? state : "closed",
          sort: "updated",
          direction: "desc",
        }),
        (other) => ({ ...toSummary(other), hasChecks: hasChecks(other.head.sha) }),
      ),
    configured: orNoIfHidden(hasPullWorkflow(target, files(target), head.sha, [".github"])),
  }
}
