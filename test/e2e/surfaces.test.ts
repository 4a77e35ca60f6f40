// Every operation, through MCP, `vcs --json` and the extension. Each surface gets a world of its own, made alike.
import { dirname } from "node:path"
import { beforeAll, describe, expect } from "@effect/vitest"
import { Effect, Schema } from "effect"
import { catalogue } from "../../src/operations/catalogue.js"
import { overCli, overCliInProcess, overMcp } from "../support/commands.js"
import { overExtension } from "../support/extension.js"
import { cloneAs, postStatus } from "../support/forgeClone.js"
import type { GiteaServer } from "../support/gitea.js"
import { live } from "../support/layouts.js"
import { matrix } from "../support/matrix.js"
import { sharedGitea } from "../support/sharedGitea.js"
import { hasTools } from "../support/tools.js"

const surfaces = {
  mcp: (box) => overMcp(box, "--allow-write"),
  cli: (box) => overCliInProcess(box, "--hardened"),
  ext: overExtension,
}

function* onRepository(ask, box) {
  yield* box.write("a.txt", "one\n")
  yield* box.write(".gitea/pull_request_template.md", "Why?\n")
  yield* ask("repo_commit", { paths: ["a.txt", ".gitea"], message: "Add a\n\nWith a body." })
  yield* ask("repo_push")
  yield* ask("repo_create_branch", { name: "wip", checkout: true })
  yield* ask("repo_rename_branch", { old_name: "wip", new_name: "topic" })
  yield* box.write("a.txt", "topic\n")
  for (const read of ["info", "snapshot", "status", "diff", "diff_stat", "list_files", "remotes"])
    yield* ask(`repo_${read}`)
  yield* ask("repo_commit", { paths: ["a.txt"], message: "Change a on topic" })
  yield* ask("repo_tag_create", { name: "v0", message: "Zero" })
  yield* ask("repo_checkout", { reference: "main" })
  yield* box.write("a.txt", "main\n")
  yield* ask("repo_commit", { paths: ["a.txt"], message: "Change a on main" })
  for (const read of ["branches", "current_branch", "tags", "reflog"]) yield* ask(`repo_${read}`)
  yield* ask("repo_log", { limit: 2, offset: 1 })
  yield* ask("repo_log", { content: "main", files: true, globs: ["*.txt"] })
  yield* ask("repo_search", { pattern: "MAIN", ignore_case: true, context: 1 })
  yield* ask("repo_show_commit", { rev: "topic" })
  yield* ask("repo_show_file", { path: "a.txt", rev: "topic" })
  yield* ask("repo_annotate", { path: "a.txt" })
  yield* ask("repo_merge_base", { a: "main", b: "topic" })
  yield* ask("repo_try_merge", { source: "topic" })
  yield* ask("repo_rebase", { onto: "topic" })
  yield* ask("repo_abort_in_progress")
  yield* ask("repo_merge", { source: "topic" })
  yield* ask("repo_conflicts")
  yield* ask("repo_conflict_regions", { path: "a.txt" })
  yield* ask("repo_resolve_conflict", { path: "a.txt", side: "ours" })
  yield* ask("repo_continue_in_progress")
  yield* ask("repo_create_worktree", { path: "../side", branch: "side" })
  yield* ask("repo_worktrees")
  yield* ask("repo_remove_worktree", { path: "../side" })
  yield* ask("repo_delete_branch", { name: "side" })
  yield* ask("repo_tag_delete", { name: "v0" })
  yield* ask("repo_new_child", { reference: "main" })
  yield* ask("repo_fetch")
}

function* onHistory(ask, box) {
  yield* ask("repo_create_branch", { name: "shaped", rev: "origin/main", checkout: true })
  for (const name of ["b", "c", "d"]) yield* box.write(name, `${name}\n`)
  const [{ id }] = (yield* ask("repo_hunks")).items
  yield* ask("repo_commit", { hunks: [id], message: "Add b" })
  yield* ask("repo_commit", { paths: ["c", "d"], message: "Add c and d" })
  yield* ask("repo_push")
  yield* ask("repo_split", { rev: "HEAD", paths: ["c"], message: "Add c" })
  yield* ask("repo_amend", { message: "Add d" })
  yield* ask("repo_reorder", { rev: "HEAD", before: "HEAD~1" })
  yield* box.write("b", "better\n")
  yield* ask("repo_absorb")
  yield* ask("repo_squash", { rev: "HEAD" })
  yield* ask("repo_batch", { steps: [{ tool: "repo_amend", arguments: { message: "Add both" } }] })
  yield* ask("repo_force_push")
  yield* ask("repo_drop", { rev: "HEAD", keep_changes: true })
  for (const name of ["stash", "stashes", "unstash"]) yield* ask(`repo_${name}`)
  yield* ask("repo_restore", { paths: ["c", "d"] })
  for (const name of ["undo", "redo"]) yield* ask(`repo_${name}`)
  yield* ask("repo_op_log", { limit: 3 })
  yield* ask("repo_cherry_pick", { revs: ["origin/shaped"] })
  yield* ask("repo_revert", { rev: "HEAD" })
  yield* ask("repo_move_branch", { name: "shaped", rev: "HEAD~1" })
  yield* ask("repo_tag_create", { name: "shape" })
  yield* ask("repo_tag_push", { names: ["shape"] })
}

function* onStack(ask, box) {
  yield* ask("repo_fetch")
  for (const [name, rev] of [
    ["lower", "origin/main"],
    ["upper", "lower"],
  ]) {
    yield* ask("repo_create_branch", { name, rev, checkout: true })
    yield* box.write(name, `${name}\n`)
    yield* ask("repo_commit", { paths: [name], message: `Add ${name}` })
  }
  for (const tool of ["repo_stack", "repo_restack", "forge_stack_submit"]) yield* ask(tool)
  yield* ask("forge_stack_merge", { strategy: "merge" })
}

function* onForge(ask, box, gitea, name) {
  const api = (...args) => Effect.promise(() => gitea.api(...args))
  yield* api("POST", `repos/owner/${name}/labels`, { name: "bug", color: "#ff0000" })
  for (const read of ["info", "auth_status", "auth_reload", "repo_view", "template_list"]) yield* ask(`forge_${read}`)
  yield* ask("forge_user_view", { username: "reviewer" })
  yield* ask("forge_repo_list", { owner: "reviewer" })
  yield* ask("forge_template_view", { path: ".gitea/pull_request_template.md" })
  const [commit] = (yield* ask("forge_commit_list", { limit: 1 })).items
  yield* ask("forge_commit_view", { sha: commit.id })
  for (const list of ["label", "file"]) yield* ask(`forge_${list}_list`)
  yield* ask("forge_file_view", { path: "a.txt" })
  yield* ask("forge_ref_list", { kind: "tag" })
  yield* ask("forge_compare", { from: "main", to: "shaped" })

  yield* ask("forge_issue_create", { title: "Slow start", body: "It is slow.", labels: ["bug"] })
  yield* ask("repo_create_branch", { name: "fix", rev: "origin/main", checkout: true })
  yield* box.write("fix.txt", "fix\n")
  const { id: head } = yield* ask("repo_commit", { paths: ["fix.txt"], message: "Fix" })
  yield* ask("repo_push")
  yield* ask("forge_pr_create", { title: "Faster start", draft: true })
  yield* ask("forge_pr_mark_ready", { number: 2 })
  for (const [kind, number] of [
    ["issue", 1],
    ["pr", 2],
  ]) {
    yield* ask(`forge_${kind}_edit`, { number, body: "Edited." })
    const { id } = yield* ask(`forge_${kind}_comment`, { number, body: "line\n".repeat(20) })
    yield* ask("forge_comment_view", { kind: kind === "pr" ? "pull_request" : kind, number, comment_id: id })
    yield* ask(`forge_${kind}_remove_labels`, { number, labels: ["bug"] })
    yield* ask(`forge_${kind}_add_labels`, { number, labels: ["bug"] })
    for (const read of ["view", "comments"]) yield* ask(`forge_${kind}_${read}`, { number })
    yield* ask(`forge_${kind}_list`)
    yield* ask(`forge_${kind}_search`, { query: "absent" })
  }
  for (const write of ["close", "reopen"]) yield* ask(`forge_issue_${write}`, { number: 1 })

  yield* postStatus(gitea, name, head, "failure")
  yield* ask("forge_pr_review", { number: 2, kind: "comment", comments: [{ path: "fix.txt", line: 1, body: "Why?" }] })
  const [{ id: thread_id }] = (yield* ask("forge_thread_list", { number: 2 })).items
  yield* ask("forge_thread_view", { number: 2, thread_id })
  yield* ask("forge_pr_for_branch", { source_branch: "fix" })
  for (const read of ["files", "diff", "checks", "overview", "checkout"]) yield* ask(`forge_pr_${read}`, { number: 2 })
  yield* ask("forge_ci_failures")
  yield* ask("forge_ci_runs")
  yield* ask("forge_pr_merge", { number: 2, strategy: "merge", accept: ["failingCheck"] })
  yield* ask("forge_pr_create", { title: "Unwanted", source: "main", target: "fix" })
  for (const verb of ["close", "reopen", "close"]) yield* ask(`forge_pr_${verb}`, { number: 3 })
  yield* ask("forge_pr_create", { title: "Behind", source: "shaped" })
  yield* ask("forge_pr_update_branch", { number: 4 })
  yield* ask("forge_release_create", { tag: "v1", notes: "First" })
  yield* ask("forge_release_edit", { tag: "v1", notes: "The first" })
  yield* ask("forge_release_upload", { tag: "v1", paths: ["fix.txt"] })
  yield* ask("forge_release_list")
  for (const verb of ["view", "delete"]) yield* ask(`forge_release_${verb}`, { tag: "v1" })
  yield* api("POST", "orgs", { username: `org-${name}` })
  yield* ask("forge_repo_fork", { into: `org-${name}` })
  return thread_id
}

// What this Gitea's version or a Gitea without a runner cannot do. The refusals must agree too.
const refusals = (thread_id) => [
  ["forge_code_search", { query: "fix" }],
  ["forge_thread_reply", { number: 2, thread_id, body: "Because." }],
  ["forge_thread_resolve", { number: 2, thread_id }],
  ["forge_thread_unresolve", { number: 2, thread_id }],
  ["forge_ci_log", { job_id: "99" }],
  ["forge_ci_rerun", { run_id: "99" }],
  ["forge_ci_jobs", { run_id: "99" }],
]

// Ids, times and names differ between the worlds, and Gitea works out mergeability in its own time.
const comparable = (text, box, name) =>
  text
    .replaceAll(dirname(box.dir), "<sandbox>")
    .replaceAll(name, "<name>")
    .replace(/\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-][\d:]+)/g, "<date>")
    .replace(/\b[0-9a-f]{10,40}\b/g, "<hash>")
    .replace(/(?<="id":"|comment-|thread |review-)\d+/g, "<id>")
    .replace(/"merge(ability|Detail)":("[^"]*"|null)/g, "")

describe.skipIf(!hasTools)("the surfaces", () => {
  let gitea: GiteaServer
  beforeAll(async () => {
    gitea = await sharedGitea()
  })

  const transcript = ([surface, open]) =>
    Effect.gen(function* () {
      const name = `world-${surface}`
      const { cloneUrl } = yield* Effect.promise(() => gitea.createRepository(name))
      const box = yield* cloneAs(gitea, "owner", cloneUrl)
      const { answer } = yield* open(box)
      const said = []
      const record = (tool, args, fails) =>
        Effect.map(answer(tool, args), ({ text, isError }) => {
          expect({ surface, tool, text, isError }).toEqual({ surface, tool, text, isError: fails })
          said.push([tool, comparable(text, box, name)])
          return text
        })
      const ask = (tool, args = {}) =>
        Effect.map(record(tool, args, false), (text) => {
          const { form, schema } = catalogue.find(({ name }) => name === tool).output
          const value = form === "Text" ? text : JSON.parse(text)
          for (const item of form === "List" ? value.items : [value]) Schema.validateSync(schema)(item)
          return value
        })
      yield* onRepository(ask, box)
      yield* onHistory(ask, box)
      for (const [tool, args] of refusals(yield* onForge(ask, box, gitea, name))) yield* record(tool, args, true)
      yield* onStack(ask, box)
      return said
    })

  live(
    matrix("answer every operation of the catalogue alike, in the form of its output Schema"),
    function* () {
      const [mcp, cli, extension] = yield* Effect.forEach(Object.entries(surfaces), transcript, { concurrency: 3 })
      expect(new Set(mcp.map(([tool]) => tool))).toEqual(new Set(catalogue.map(({ name }) => name)))
      expect(cli).toEqual(mcp)
      expect(extension).toEqual(mcp)
    },
    400_000,
  )

  if (!process.env.VCS_TEST_LONG) return
  live(
    "answer alike when each call starts the built command",
    function* () {
      const pair = { server: surfaces.mcp, built: (box) => overCli(box, "--hardened") }
      const [mcp, cli] = yield* Effect.forEach(Object.entries(pair), transcript, { concurrency: 2 })
      expect(cli).toEqual(mcp)
    },
    400_000,
  )
})
