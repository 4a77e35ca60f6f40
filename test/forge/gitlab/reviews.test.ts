import { describe, expect, it } from "vitest"
import {
  assigned,
  change,
  diffRefs,
  diffs,
  failing,
  get,
  MR,
  note,
  page,
  play,
  post,
  readMr,
  refuses,
  version,
  viewer,
} from "./script.js"

describe("reviews", () => {
  const inline =
    (...comments) =>
    (forge) =>
      forge.pulls.review(7, { kind: "approve", comments })
  const reads = (changes) => [viewer, readMr(), version(), diffs(changes)]
  const at = (lines) =>
    post(`${MR}/discussions`, {
      body: "x",
      position: { position_type: "text", ...diffRefs, old_path: "old.txt", new_path: "a.txt", ...lines },
    })
  const renamed = change({ old_path: "old.txt", renamed_file: true })
  const approve = post(`${MR}/approve`)
  const on = (line, path = "a.txt") => ({ path, line, body: "x" })

  it("names an unchanged line on both sides, inside a hunk or not", async () => {
    const script = [
      ...reads([renamed]),
      approve,
      at({ old_line: 1, new_line: 1 }),
      at({ old_line: 6, new_line: 7 }),
      at({ old_line: 19, new_line: 20 }),
    ]
    expect((await play(script, inline(on(1), on(7), on(20)))).value).toMatchObject({
      state: "approved",
      author: "reviewer",
    })
  })

  it("lets a request for changes outweigh the same person's approval", async () => {
    const [ann, bob] = [{ username: "ann" }, { username: "bob" }]
    const script = [
      get(`${MR}/approvals`, { approved_by: [{ user: ann }, { user: bob }] }),
      page(`${MR}/reviewers`, [
        { user: ann, state: "requested_changes" },
        { user: bob, state: "reviewed" },
      ]),
    ]
    const { value } = await play(script, (forge) => forge.pulls.reviews(7))
    expect(value.map(({ author, state }) => `${author} ${state}`)).toEqual(["ann changesRequested", "bob approved"])
  })

  it("takes an approval that stands already", async () => {
    const script = [
      viewer,
      readMr(),
      failing(401, approve),
      get(`${MR}/approvals`, { approved_by: [{ user: { username: "reviewer" } }] }),
    ]
    expect((await play(script, inline())).value.state).toBe("approved")
  })

  refuses("an account that may not approve", "Forbidden", /may not approve/, inline(), [
    viewer,
    readMr(),
    failing(401, approve),
    get(`${MR}/approvals`, { approved_by: [] }),
  ])
  refuses(
    "the whole review for one misplaced comment",
    "Invalid",
    /b\.txt/,
    inline(on(1), on(1, "b.txt")),
    reads([change()]),
  )
  refuses(
    "a line of a collapsed file",
    "Invalid",
    /no lines/,
    inline(on(1)),
    reads([change({ diff: "", collapsed: true })]),
  )
  refuses("to hide a partial review", "Invalid", /posted \(the approval, comment 1\)/, inline(on(5), on(6)), [
    ...reads([renamed]),
    approve,
    at({ new_line: 5 }),
    failing(400, at({ new_line: 6 })),
  ])
  refuses("an empty review", "Invalid", /body/, (forge) => forge.pulls.review(7, { kind: "comment", body: " " }), [])

  const changes = (forge) => forge.pulls.review(7, { kind: "request_changes", body: "/merge" })
  refuses("changes on 16.11", "Unsupported", /requestChanges/, changes, [version("16.11.0")])
  refuses("changes from a non-reviewer", "Forbidden", /only a reviewer/, changes, [version(), viewer, readMr()])
  refuses("to publish pending comments", "Conflict", /pending/, changes, [
    version(),
    viewer,
    readMr(assigned),
    get(`${MR}/draft_notes`, [{}]),
  ])
  refuses("to claim changes that were not recorded", "Forbidden", /recorded no/, changes, [
    version(),
    viewer,
    readMr(assigned),
    get(`${MR}/draft_notes`, []),
    post(`${MR}/notes`, { body: "/submit_review requested_changes\n\n\\/merge" }, note()),
    page(`${MR}/reviewers`, [{ user: { username: "reviewer" }, state: "reviewed" }]),
  ])
})
