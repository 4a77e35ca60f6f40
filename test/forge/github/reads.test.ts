import { Effect, Stream } from "effect"
import { describe, expect, it } from "vitest"
import * as Diff from "../../../src/diff/Diff.js"
import * as Feedback from "../../../src/process/Feedback.js"
import {
  comment,
  graphOf,
  HEAD,
  here,
  issue,
  labelled,
  missing,
  nextPage,
  note,
  play,
  pull,
  repository,
  side,
  thread,
} from "./support.js"

const range = (length, make) => Array.from({ length }, (_, index) => make(index + 1))
const numbers = (items) => items.map(({ number }) => number)

describe("search", () => {
  const nothing = ["GET /search/issues", { total_count: 0, items: [] }]

  it.each([
    ["crash  label:bug -author:app/bot", "label:bug -author:app/bot crash"],
    ['label:"good first issue" "exact words"', 'label:"good first issue" "exact words"'],
    ["a OR b", 'a "OR" b'],
    ['x) OR (repo:other/secret "', '"x)" "OR" "(repo:other/secret"'],
    ['"repo:other/secret"', '"repo:other/secret"'],
    ['a\\" b', '"a" b'],
    ["TypeError: user::name größe", '"TypeError:" "user::name" größe'],
  ])("keeps %s inside the repository", async (query, sent) => {
    const { requests } = await play([nothing], (f) => f.pulls.search(query))
    expect(requests[0].query.q).toBe(`repo:owner/project is:pr ${sent}`)
  })

  it.each(["x repo:other/secret", "ORG:other", "user:other x", "is:pr", " ", '""', "x".repeat(257)])(
    "refuses %j without a request",
    async (query) => expect((await play([], (f) => f.issues.search(query))).error.reason).toBe("Invalid"),
  )

  it("refuses a repository name that would add to the query", async () => {
    const { error } = await play([], (f) => f.at({ owner: "a", name: "b org:c" }).code.search("x"))
    expect(error.reason).toBe("Invalid")
  })

  it("ends at 1,000 results and says so, as it does when results are incomplete", async () => {
    const body = { total_count: 4000, incomplete_results: true, items: range(100, (number) => issue({ number })) }
    const last = await play([["GET /search/issues", body]], (f) =>
      f.issues.search("x").page({ offset: 990, limit: 50 }),
    )
    expect(last.requests[0].query.page).toBe(10)
    expect([last.value.items.length, last.value.nextOffset]).toEqual([10, null])
    expect(last.notices).toEqual([expect.stringContaining("first 1000"), expect.stringContaining("may be missing")])
    const beyond = await play([], (f) => f.issues.search("x").page({ offset: 1000 }))
    expect([beyond.value.items, beyond.notices.length]).toEqual([[], 1])
  })

  it("tells merged pull requests from closed ones", async () => {
    const items = ["2026-01-01T00:00:00Z", null].map((merged_at) =>
      issue({ state: "closed", pull_request: { merged_at } }),
    )
    const { value } = await play([["GET /search/issues", { total_count: 2, items }]], (f) => f.pulls.search("x"))
    expect(value.items.map(({ state }) => state)).toEqual(["merged", "closed"])
  })
})

describe("lists", () => {
  it("reads past a page that holds only pull requests, and no further than needed", async () => {
    const { value } = await play(
      [
        ["GET issues", range(100, (number) => issue({ number, pull_request: {} })), nextPage],
        ["GET issues", range(100, (number) => issue({ number: 100 + number })), nextPage],
      ],
      (f) => f.issues.list().page({ offset: 1, limit: 2 }),
    )
    expect([numbers(value.items), value.nextOffset]).toEqual([[102, 103], 3])
  })

  it("filters by a label that holds a comma, and refuses an unknown one", async () => {
    const known = ["GET labels", labelled("bug", "a, b")]
    const found = [issue({ number: 1, labels: labelled("bug") }), issue({ number: 2, labels: known[1] })]
    const { value, requests } = await play([known, ["GET issues", found]], (f) =>
      f.issues.list({ labels: ["BUG", "a, b"] }),
    )
    expect([numbers(value.items), requests[1].query.labels]).toEqual([[2], "bug"])
    expect((await play([known], (f) => f.issues.list({ labels: ["bgu"] }))).error.reason).toBe("Invalid")
  })

  it.each([
    ["closed", 1],
    ["merged", 2],
  ])("lists only %s pull requests", async (state, number) => {
    const closed = [
      pull({ number: 2, state: "closed", merged_at: "2026-01-01T00:00:00Z" }),
      pull({ number: 1, state: "closed" }),
    ]
    expect(numbers((await play([["GET pulls", closed]], (f) => f.pulls.list({ state }))).value.items)).toEqual([number])
  })

  it.each([
    ["topic", "owner:topic", [1, 4]],
    ["Fork:topic", "Fork:topic", [3]],
  ])("finds those from %s even if the filter is ignored", async (source, filter, expected) => {
    const all = [
      pull({ number: 4, head: side("topic"), state: "closed" }),
      pull({ number: 3, head: side("topic", "fork") }),
      pull({ number: 2 }),
      pull({ number: 1, head: side("topic") }),
    ]
    const { value, requests } = await play([["GET pulls", all]], (f) => f.pulls.forBranch(source))
    expect([requests[0].query.head, numbers(value)]).toEqual([filter, expected])
  })

  it.each([
    ["team", "Organization", [["GET /orgs/team/repos", [repository()]]]],
    [
      "owner",
      "User",
      [
        ["GET /user", { login: "owner" }],
        ["GET /user/repos", [repository()]],
      ],
    ],
    [
      "reviewer",
      "User",
      [
        ["GET /user", { login: "owner" }],
        ["GET /users/reviewer/repos", [repository()]],
      ],
    ],
  ])("lists the repositories of %s by the route that shows the most", async (login, type, steps) => {
    const account = [`GET /users/${login}`, { login, type, html_url: "" }]
    expect((await play([account, ...steps], (f) => f.repositories.list({ owner: login }))).value.items).toHaveLength(1)
  })

  it("has no commits and no templates in an empty repository", async () => {
    const empty = ["GET commits", { message: "Git Repository is empty." }, { status: 409 }]
    expect((await play([empty], (f) => f.commits.list())).value.items).toEqual([])
    expect([...(await play([empty], (f) => Stream.runCollect(f.commits.list().stream))).value]).toEqual([])
    expect(
      (await play([missing("GET contents"), ["GET", repository()]], (f) => f.templates.list())).value.items,
    ).toEqual([])
    expect((await play([missing("GET contents"), missing("GET")], (f) => f.templates.list())).error.reason).toBe(
      "NotFound",
    )
  })

  it("leaves pending reviews out, and keeps those of an unknown state or a deleted account", async () => {
    const reviews = ["PENDING", "DISMISSED", "CHANGES_REQUESTED", "NEW"].map((state, id) => ({ id, state, user: null }))
    const { value } = await play([["GET pulls/7/reviews", reviews]], (f) => f.pulls.reviews(7))
    expect(value.map(({ state }) => state)).toEqual(["dismissed", "changesRequested", "commented"])
  })
})

describe("templates", () => {
  const folder = (path, ...entries) => [
    `GET contents${path && `/${path}`}`,
    entries.map((name) => ({
      path: `${path}/${name}`.replace(/^\/|\/$/g, ""),
      type: name.endsWith("/") ? "dir" : "file",
    })),
  ]

  it("are found in each place and letter case", async () => {
    const { value } = await play(
      [
        folder("", ".github/", "docs/", "src/", "README.md", "ISSUE_TEMPLATE.md"),
        folder(".github", "ISSUE_TEMPLATE/", "PULL_REQUEST_TEMPLATE/", "workflows/"),
        folder(".github/ISSUE_TEMPLATE", "bug.yml", "config.yml", "idea.md"),
        folder(".github/PULL_REQUEST_TEMPLATE", "release.md"),
        folder("docs", "pull_request_template.md", "guide.md"),
      ],
      (f) => f.templates.list(),
    )
    expect(value.items.map(({ kind, name }) => `${kind} ${name}`)).toEqual([
      "issue bug.yml",
      "issue idea.md",
      "issue ISSUE_TEMPLATE.md",
      "pull_request release.md",
      "pull_request pull_request_template.md",
    ])
  })

  it("are read as UTF-8, and no other file is", async () => {
    const file = ["GET contents/docs/pull_request_template.md", { encoding: "base64", content: "R3LD\ntsOfZQ==\n" }]
    expect((await play([file], (f) => f.templates.view("./docs/pull_request_template.md"))).value.content).toBe("Größe")
    expect((await play([], (f) => f.templates.view(".env"))).error.reason).toBe("NotFound")
  })
})

describe("changed files", () => {
  const binary = "diff --git a/a.png b/a.png\nBinary files a/a.png and b/a.png differ\n"
  const file = (filename, fields) => ({ filename, status: "modified", additions: 0, deletions: 0, ...fields })
  const tooLarge = (route) => [route, { message: "Sorry, the diff exceeded the maximum" }, { status: 406 }]
  const commit = (files) => ({
    sha: HEAD,
    parents: [],
    commit: { message: "One\n\nTwo", author: { name: "", email: "", date: "" } },
    files,
  })

  it("come from the diff when there is one", async () => {
    const { value, notices, requests } = await play([["GET pulls/7", binary]], (f) => f.pulls.files(7))
    expect(value.items).toEqual([
      { path: "a.png", oldPath: null, kind: "modified", binary: true, additions: null, deletions: null },
    ])
    expect([requests[0].accept, notices]).toEqual(["application/vnd.github.diff", []])
  })

  it("come from the list otherwise, which says what it lacks", async () => {
    const listed = [
      file('new "ü"\n.txt', { status: "added", additions: 1, patch: "@@ -0,0 +1 @@\n+a" }),
      file("gone.txt", { status: "removed", deletions: 1, patch: "@@ -1 +0,0 @@\n-a" }),
      file("to b.txt", {
        status: "renamed",
        previous_filename: "a.txt",
        additions: 1,
        deletions: 1,
        patch: "@@ -1 +1 @@\n-a\n+b",
      }),
      file("empty", { status: "added", sha: "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391" }),
      file("big.json", { additions: 30_000 }),
      file("a.png"),
    ]
    const { value, notices } = await play(
      [tooLarge("GET pulls/7"), ["GET pulls/7", pull({ changed_files: 3001 })], ["GET pulls/7/files", listed]],
      (f) => f.pulls.diff(7),
    )
    const whole = value.items.slice(0, 3)
    expect(Diff.parse(whole.map(({ patch }) => patch).join(""))).toEqual(whole)
    expect(value.items.slice(3).map((item) => [item.additions, item.fullPatchBytes])).toEqual([
      [0, undefined],
      [30_000, null],
      [null, null],
    ])
    expect(notices).toEqual([expect.stringContaining("whole diff"), expect.stringContaining("first 3000")])
  })

  it("of a commit are paged by its id, and a file without a patch is looked up in the diff", async () => {
    const text = (name) => file(name, { additions: 1, patch: "@@ -0,0 +1 @@\n+a" })
    const paged = await play(
      [
        ["GET commits/main", commit([text("a")]), nextPage],
        [`GET commits/${HEAD}`, commit([text("b")])],
      ],
      (f) => f.commits.view("main"),
    )
    expect(paged.value).toMatchObject({ subject: "One", body: "Two", files: [{ path: "a" }, { path: "b" }] })
    const first = ["GET commits/main", commit([file("a.png")])]
    const exact = await play([first, [`GET commits/${HEAD}`, binary]], (f) => f.commits.view("main"))
    expect(exact.value.files).toMatchObject([{ binary: true }])
    const rough = await play([first, tooLarge(`GET commits/${HEAD}`)], (f) => f.commits.view("main"))
    expect([rough.value.files[0].additions, rough.notices.length]).toEqual([null, 1])
  })

  it("of an unknown commit are not found", async () => {
    const unknown = ["GET commits/abc", { message: "No commit found for SHA: abc" }, { status: 422 }]
    expect((await play([unknown], (f) => f.commits.view("abc"))).error.reason).toBe("NotFound")
  })
})

it("finds a comment only under its own number, a review comment too", async () => {
  const elsewhere = [
    "GET issues/comments/31",
    comment({ issue_url: "https://api.github.com/repos/owner/project/issues/17" }),
  ]
  const wrong = await play([["GET issues/7", issue()], elsewhere], (f) => f.issues.viewComment(7, "31"))
  expect(wrong.error.reason).toBe("NotFound")
  const inline = ["GET pulls/comments/31", comment({ body: "Inline", pull_request_url: "pulls/7" })]
  const right = await play([["GET pulls/7", pull()], elsewhere, inline], (f) => f.pulls.viewComment(7, "31"))
  expect(right.value.body).toBe("Inline")
})

it("pages threads and the comments in them, without those of a pending review", async () => {
  const pending = note(1, { state: "PENDING" })
  const bot = { author: { __typename: "Bot", login: "linter" } }
  const graph = graphOf([
    ...range(60, (id) => thread(`done ${id}`, { isResolved: true })),
    thread("long", { line: null, originalLine: 9, isOutdated: true }, [...range(130, (id) => note(id, bot)), pending]),
    thread("unsent", {}, [pending]),
  ])
  const { value } = await play([], (f) => f.threads.list(7, { state: "unresolved" }), { graph })
  expect(value.items).toMatchObject([{ id: "long", line: 9, outdated: true }])
  expect(value.items[0].comments.map(({ id, author }) => `${id} ${author}`)).toEqual(
    range(130, (id) => `${id} linter[bot]`),
  )
  expect((await play([], (f) => f.threads.list(7, { state: "resolved" }), { graph })).value.total).toBe(60)
})

it("knows the account of an app's token, and an Enterprise Server's version", async () => {
  const refused = ["GET /user", { message: "Resource not accessible by integration" }, { status: 403 }]
  expect((await play([refused], (f) => f.auth.status, { graph: graphOf([]) })).value.username).toBe(
    "github-actions[bot]",
  )
  expect((await play([["GET /meta", { installed_version: "3.17.4" }]], (f) => f.capabilities)).value.version).toBe(
    "3.17.4",
  )
})

it("watches a run until it ends", async () => {
  const run = (status, conclusion) => ["GET actions/runs/5", { id: 5, head_sha: HEAD, status, conclusion }]
  const updates = []
  const { value } = await play([run("queued"), run("in_progress"), run("completed", "failure")], (_, client) =>
    client
      .at(here)
      .runs.watch("5", { interval: 1 })
      .pipe(Feedback.onProgress((update) => Effect.sync(() => updates.push(update)))),
  )
  expect([value.state, updates.length]).toEqual(["failing", 2])
})

it("lists commits whose author GitHub could not parse", async () => {
  const commit = (author) => ({ sha: HEAD, parents: [], commit: { message: "M", author, committer: { date: "2026" } } })
  const { value } = await play([["GET commits", [commit(null), commit({ name: "A" })]]], (f) => f.commits.list())
  expect(value.items).toMatchObject([{ author: { name: "" }, date: "2026" }, { author: { name: "A", email: "" } }])
})

it("lists a commit whose author GitHub could not parse", async () => {
  const commit = { message: "One", author: null, committer: { date: "2026-01-02T03:04:05Z" } }
  const { value } = await play([["GET commits", [{ sha: HEAD, parents: [], commit }]]], (f) => f.commits.list())
  expect(value.items).toMatchObject([{ author: { name: "", email: "" }, date: commit.committer.date }])
})

it("lists a tree that GitHub cuts by its directories, as far as the paths lead", async () => {
  const [file, directory] = ["blob", "tree"].map((type) => (path) => ({ path, type, sha: `id-${path}` }))
  const steps = [
    ["GET git/trees/main", { tree: [file("a")], truncated: true }],
    ["GET git/trees/main", { tree: [file("a"), directory("docs"), directory("src")], truncated: false }],
    ["GET git/trees/id-src", { tree: [directory("lib"), file("lib/b"), file("c")], truncated: false }],
  ]
  expect(await play(steps, (f) => f.files.list({ rev: "main", paths: ["a", "./src/lib"] }))).toMatchObject({
    value: { items: ["a", "src/lib/b"] },
    notices: [],
  })
})
