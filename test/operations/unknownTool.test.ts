import { expect, it } from "vitest"
import { catalogue, operations } from "../../src/operations/catalogue.js"
import { noSuchTool } from "../../src/operations/unknownTool.js"

const named = (name) =>
  noSuchTool({ allowWrite: true }, name)
    .split(";")
    .slice(1)
    .join()
    .match(/(repo|forge)_\w+/g) ?? []

it.each([
  ["repo_pull", ["repo_fetch", "repo_merge", "repo_rebase"]],
  ["repo_add", ["repo_commit", "repo_resolve_conflict"]],
  ["git_reset", ["repo_drop", "repo_restore", "repo_move_branch"]],
  ["git_status", ["repo_status"]],
  ["mcp__vcs__repoBlame", ["repo_annotate"]],
  ["repo_branch_create", ["repo_create_branch"]],
  ["repo_rebase_continue", ["repo_continue_in_progress"]],
  ["create_pull_request", ["forge_pr_create"]],
  ["forge_pr_status", ["forge_pr_overview"]],
  ["repo_stauts", ["repo_status"]],
  ["weather", []],
])("%s leads to %j", (name, tools) => {
  expect(named(name).slice(0, tools.length || 1)).toEqual(tools)
})

it("names only tools that exist, and says which are disabled or only commands", () => {
  const guessed = [...operations.filter((it) => it.commandOnly).map(({ name }) => name), "clean", "rebase_interactive"]
  expect(catalogue.map(({ name }) => name)).toEqual(expect.arrayContaining(guessed.flatMap(named)))
  expect(noSuchTool({}, "repo_add_remote")).toContain("only the command `vcs remote add`")
  expect(noSuchTool({ allowTools: ["repo_fetch"] }, "repo_pull")).toMatch(/Disabled here: repo_merge, repo_rebase\.$/)
})
