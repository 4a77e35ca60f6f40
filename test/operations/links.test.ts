import { expect, it } from "@effect/vitest"
import { Effect } from "effect"
import { acceptLinks, LinkedRepository } from "../../src/operations/forge/target.js"

/** The number and the repository that an operation gets from a link. */
const follow = (toolset, link) => {
  const decode = ({ number }) => Effect.succeed({ run: () => Effect.map(LinkedRepository, (url) => [number, url]) })
  return Effect.flatMap(acceptLinks({ toolset, decode }).decode({ number: link }), ({ run }) => run())
}

it.effect.each([
  ["pulls", "https://github.example/o/r", "/pull/7/files#diff-1"],
  ["pulls", "https://github.example/o/r", "/pull/7.diff"],
  ["pulls", "https://gitlab.example/group/sub/r", "/-/merge_requests/7/diffs?view=inline"],
  ["pulls", "https://gitea.example:3000/git/o/r", "/pulls/7"],
  ["issues", "https://github.example/o/issues", "/issues/7#issuecomment-1"],
  ["issues", "https://gitlab.example/group/sub/r", "/-/issues/7"],
  ["issues", "https://gitlab.example/group/r", "/-/work_items/7"],
])("an operation on %s takes %s%s", ([toolset, repository, rest]) =>
  Effect.map(follow(toolset, repository + rest), (found) => expect(found).toEqual(["7", repository])),
)
