import { expect, it } from "@effect/vitest"
import { Effect } from "effect"
import { catalogue } from "../../src/operations/catalogue.js"
import { decodeArguments } from "../../src/operations/decode.js"

const decode = (tool, args) =>
  Effect.runSync(
    decodeArguments(catalogue.find(({ name }) => name === tool).input, args).pipe(
      Effect.catchAll((error) => Effect.succeed(error.message)),
    ),
  )

it.each([
  ["forge_pr_view", { number: "7" }, { number: 7 }],
  ["forge_pr_view", { number: " #7 " }, { number: 7 }],
  ["forge_pr_view", { number: "!7", repo: "", owner: null, platform: "GitLab" }, { number: 7, platform: "gitlab" }],
  ["forge_ci_jobs", { run_id: 12 }, { run_id: "12" }],
  ["forge_pr_review", { number: 1, kind: "Request-Changes" }, { number: 1, kind: "request_changes" }],
  [
    "forge_pr_review",
    { number: 1, kind: "comment", comments: ['{"path":"a","line":"3","body":" x "}'] },
    { number: 1, kind: "comment", comments: [{ path: "a", line: 3, body: " x " }] },
  ],
  ["forge_issue_edit", { number: 1, title: "", body: "" }, { number: 1, body: "" }],
  ["repo_diff", { merge_base: "True", from: " main\r\n" }, { merge_base: true, from: "main" }],
  ["repo_status", { paths: '["a","b"]' }, { paths: ["a", "b"] }],
  ["repo_status", { paths: "[id].ts" }, { paths: ["[id].ts"] }],
  ["repo_status", { paths: [" a ", "[1]"] }, { paths: [" a ", "[1]"] }],
  ["repo_snapshot", undefined, {}],
])("%s reads %j", (tool, args, decoded) => {
  expect(decode(tool, args)).toEqual(decoded)
})

const review = (fields) => ({ number: 1, kind: "comment", comments: [{ path: "a", line: 1, body: "x", ...fields }] })

it.each([
  ["repo_snapshot", { path: "." }, 'There is no argument "path"; use full, worktree.'],
  ["forge_issue_view", {}, 'The argument "number" is required.'],
  ["forge_pr_view", { number: "seven" }, 'The argument "number" must be a whole number.'],
  ["forge_pr_view", { number: 1.5 }, 'The argument "number" must be a whole number from 1.'],
  ["repo_log", { limit: 0 }, 'The argument "limit" must be a whole number from 1.'],
  ["forge_pr_list", { state: "done" }, 'The argument "state" must be one of open, closed, merged, all.'],
  ["repo_log", { rev: "x".repeat(5000) }, 'The argument "rev" must be text of at most 4096 characters.'],
  ["forge_pr_review", review({ body: undefined }), 'The argument "comments[0].body" is required.'],
  ["forge_pr_review", review({ line: 0 }), 'The argument "comments[0].line" must be a whole number from 1.'],
  [
    "forge_pr_review",
    review({ side: "RIGHT" }),
    'There is no argument "comments[0].side"; use path, line, start_line, body.',
  ],
  ["repo_log", [], "The arguments must be an object."],
])("%s refuses bad arguments in one sentence (%#)", (tool, args, sentence) => {
  expect(decode(tool, args)).toBe(sentence)
})
