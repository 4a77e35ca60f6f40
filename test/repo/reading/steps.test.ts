// The questions of docs/reading.md, over MCP with its default profile and budget.
import { describe, expect } from "@effect/vitest"
import { overMcp } from "../../support/commands.js"
import { matrix } from "../../support/matrix.js"
import { real } from "../../support/repos.js"
import { base, sh } from "../../support/situations.js"
import { hasTools } from "../../support/tools.js"

const story = `
  at() { export GIT_AUTHOR_DATE="$1 12:00Z" GIT_COMMITTER_DATE="$1 12:00Z"; shift; git commit -qa "$@"; }
  at 2020-01-01 --amend --reset-author -m base
  git tag v1.8; sed -i 's/^5$/retry(3)/' f; at 2021-01-01 -m 'Retry' -m 'The server drops requests.' --author 'Ada <ada@example.com>'
  git tag v1.9; git mv f client; at 2022-01-01 -m Rename
  git tag v1.10; sed -i 's/(3)/(5)/' client; at 2023-01-01 -m 'Retry more' --author 'Ada <ada@example.com>'`

describe.each(hasTools ? ["git", "jj"] : ["git"])("on %s", (backend) => {
  real(matrix("each step from a text to its release takes one call", backend === "jj"), function* () {
    const box = yield* base()
    yield* sh(box, story)
    if (backend === "jj") yield* box.jj("git", "init", "--colocate")
    const { call } = yield* overMcp(box)
    const subjects = ({ items }) => items.map(({ subject }) => subject)

    const [{ path, line }] = (yield* call("repo_search", { pattern: "retry(" })).items
    expect([path, line]).toEqual(["client", 5])
    const { id } = (yield* call("repo_log", { content: "retry(" })).items.at(-1)
    expect(yield* call("repo_show_commit", { rev: id })).toMatchObject({
      commit: { subject: "Retry", body: "The server drops requests." },
      items: [{ path: "f", patch: expect.stringContaining("+retry(3)") }],
    })
    const lines = yield* call("repo_log", { paths: [path], start_line: line, end_line: line })
    expect(subjects(lines)).toEqual(["Retry more", "Retry", "base"])
    const followed = yield* call("repo_log", { paths: [path], follow: true })
    expect(subjects(followed)).toEqual(["Retry more", "Rename", "Retry", "base"])
    expect(subjects(yield* call("repo_log", { author: "ada", since: "2021-06-01" }))).toEqual(["Retry more"])
    const first = yield* call("repo_tags", { contains: id, sort: "version", reverse: true, limit: 1 })
    expect(first).toMatchObject({ items: [{ name: "v1.9" }], total: 2 })
  })
})
