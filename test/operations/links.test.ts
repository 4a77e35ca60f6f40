import { expect, it } from "@effect/vitest"
import { Effect } from "effect"
import { LinkedRepository, takingLinks } from "../../src/operations/forge/links.js"

/** The number and the repository that an operation gets from a link. */
const follow = (name, link) => {
  const decode = ({ number }) => Effect.succeed({ run: () => Effect.map(LinkedRepository, (url) => [number, url]) })
  return Effect.flatMap(takingLinks({ name, decode }).decode({ number: link }), ({ run }) => run())
}

it.effect.each([
  ["forge_pr_view", "https://github.example/o/r", "/pull/7/files#diff-1"],
  ["forge_pr_view", "https://github.example/o/r", "/pull/7.diff"],
  ["forge_pr_view", "https://gitlab.example/group/sub/r", "/-/merge_requests/7/diffs?view=inline"],
  ["forge_pr_view", "https://gitea.example:3000/git/o/r", "/pulls/7"],
  ["forge_issue_view", "https://github.example/o/issues", "/issues/7#issuecomment-1"],
  ["forge_issue_view", "https://gitlab.example/group/sub/r", "/-/issues/7"],
  ["forge_issue_view", "https://gitlab.example/group/r", "/-/work_items/7"],
])("%s takes %s%s", ([name, repository, rest]) =>
  Effect.map(follow(name, repository + rest), (found) => expect(found).toEqual(["7", repository])),
)
