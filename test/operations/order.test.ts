import { expect, it } from "vitest"
import { inListOrder } from "../../src/operations/order.js"

it("lists a new tool after every released one, wherever it is defined", () => {
  const defined = ["repo_z", "forge_commit_view", "repo_a", "repo_commit", "repo_tags"].map((name) => ({ name }))
  const listed = inListOrder(defined).map(({ name }) => name)
  expect(listed).toEqual(["repo_tags", "repo_commit", "forge_commit_view", "repo_z", "repo_a"])
})
