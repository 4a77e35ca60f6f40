// The requests of a stack on GitHub and GitLab, and their order. The branches are real, and a model answers for the
// forge; `runOn` holds each request to GitHub's published description.
import { execFileSync } from "node:child_process"
import { expect } from "@effect/vitest"
import { Effect } from "effect"
import * as GitLab from "../../src/forge/gitlab/GitLab.js"
import * as Stack from "../../src/stack/Stack.js"
import * as Hub from "../forge/github/support.js"
import * as Lab from "../forge/gitlab/script.js"
import { cloned } from "../parity/support.js"
import { matrix } from "../support/matrix.js"
import { real } from "../support/repos.js"
import { sh } from "../support/situations.js"

const add = (name) => `git checkout -qb ${name}; echo ${name} >${name}; git add ${name}; git commit -qm ${name}`

/** `log` holds the pushes and the forge's writes, in order. */
const stacked = (layout = "git") =>
  Effect.gen(function* () {
    const { repo, box, origin, peer } = yield* cloned(layout)
    yield* sh(box, ["a", "b", "c"].map(add).join("; "))
    const git = (...args) => execFileSync("git", args, { cwd: origin.dir, env: origin.env, encoding: "utf8" }).trim()
    const [pulls, log] = [[], []]
    const forcePushBranches = (names, options) =>
      Effect.tap(repo.forcePushBranches(names, options), () => log.push(`push ${names}`))
    const open = (source, target, body) => {
      log.push(`open ${source} on ${target}`)
      return pulls[pulls.push({ number: pulls.length + 1, source, target, body }) - 1]
    }
    const edit = (pull, target, body) => {
      log.push(target ? `${pull.number} to ${target}` : `list ${pull.number}`)
      return Object.assign(pull, { target: target ?? pull.target, body: body ?? pull.body })
    }
    const find = (source, target, onlyOpen) =>
      pulls.filter(
        (it) => (source ?? it.source) === it.source && (target ?? it.target) === it.target && !(onlyOpen && it.merged),
      )
    const merge = (pull) => {
      log.push(`merge ${pull.number}`)
      pull.merged = git("rev-parse", pull.source)
      const squash = git("commit-tree", "-p", "main", "-m", "Squash", `${pull.source}^{tree}`)
      git("update-ref", "refs/heads/main", squash)
      return squash
    }
    /** What GitHub does to the rest of its own stack, once the bottom has merged. */
    const rebase = (bottom, rest) => {
      let [from, onto] = [bottom.merged, "main"]
      for (const pull of rest) {
        const old = tip(pull.source)
        const env = { ...origin.env, GIT_COMMITTER_NAME: "GitHub" }
        const script = `git fetch -q origin; git checkout -q --detach ${old}; git rebase -q --onto origin/${onto} ${from}`
        execFileSync("sh", ["-ec", `${script}; git push -qf origin HEAD:${pull.source}`], { cwd: peer.dir, env })
        pull.target = onto
        ;[from, onto] = [old, pull.source]
      }
      log.push(`GitHub rebases ${rest.map(({ source }) => source)}`.trim())
    }
    const tip = (name) => git("rev-parse", name)
    const taken = () => log.splice(0)
    return { repo: { ...repo, forcePushBranches }, box, pulls, log, open, edit, find, merge, rebase, tip, taken }
  })

const transport = (platform, routeOf, routes) => ({
  platform,
  credentialSource: Effect.succeed("test"),
  lacks: Effect.succeed([]),
  send: (request) =>
    Effect.sync(() => {
      const route = routeOf(request)
      const match = (pattern) => new RegExp(`^${pattern}$`).exec(route)
      const pattern = Object.keys(routes).find(match)
      expect(pattern, route).toBeDefined()
      const body = routes[pattern](request, ...match(pattern).slice(1))
      return { status: body === undefined ? 404 : 200, headers: {}, body: JSON.stringify(body ?? {}) }
    }),
})

const github = ({ pulls, log, open, edit, find, merge, rebase, tip }, { hasStacks }) => {
  let stack = []
  // It rebases in the background, here after two more looks at a pull request.
  let due = { looks: 0, run: () => {} }
  const mergeStacked = (pull) => {
    const rest = stack.map((number) => pulls[number - 1]).filter((it) => it !== pull && !it.merged)
    if (rest.length > 0) due = { looks: 3, run: () => rebase(pull, rest) }
    return { status: "merged", details: { message: "", sha: merge(pull) } }
  }
  const look = (pull) => {
    if (--due.looks === 0) due.run()
    return wire(pull)
  }
  const wire = ({ number, source, target, body, merged }) =>
    Hub.pull({
      ...{ number, body, state: merged ? "closed" : "open", merged_at: merged && "2026-01-02T03:04:05Z" },
      ...{ head: { ...Hub.side(source), sha: merged ?? tip(source) }, base: Hub.side(target) },
      stack: stack.includes(number) ? { base: { ref: "main" } } : null,
    })
  const link = (word, numbers) => {
    stack = numbers
    return log.push(`${word} ${numbers}`.trim())
  }
  return transport("github", Hub.routeOf, {
    GET: () => Hub.repository(),
    "GET /meta": () => ({}),
    "GET (?:contents|rules/.*|pulls/\\d/(?:reviews|files|commits))": () => [],
    "GET contents/.github/workflows": () => undefined,
    "GET commits/.*/status": () => ({ statuses: [], total_count: 0 }),
    "GET commits/.*/check-runs": () => ({ check_runs: [], total_count: 0 }),
    "GET actions/runs": () => ({ workflow_runs: [], total_count: 0 }),
    "GET branches/(.*)": (_, name) => ({ name, commit: { sha: tip(name) } }),
    "GET pulls": ({ query }) => find(query.head?.split(":")[1], query.base, query.state === "open").map(wire),
    "GET pulls/(\\d)": (_, n) => look(pulls[n - 1]),
    "POST pulls": ({ body }) => wire(open(body.head, body.base, body.body)),
    "PATCH pulls/(\\d)": ({ body }, n) => wire(edit(pulls[n - 1], body.base, body.body)),
    "PUT pulls/(\\d)/merge": (_, n) => ({ merged: true, sha: merge(pulls[n - 1]) }),
    "PUT pulls/(\\d)/merge-async": (_, n) => mergeStacked(pulls[n - 1]),
    "GET stacks": ({ query }) => {
      const pull_requests = stack.map((number) => ({ number, state: pulls[number - 1].merged ? "closed" : "open" }))
      return hasStacks ? (stack.includes(query.pull_request) ? [{ number: 40, pull_requests }] : []) : undefined
    },
    "POST stacks": ({ body }) => link("stack", body.pull_requests),
    "POST stacks/40/add": ({ body }) => link("grow to", [...stack, ...body.pull_requests]),
    "POST stacks/40/unstack": () => link("unstack", []),
  })
}

const gitlab = ({ pulls, open, edit, find, merge, tip }) => {
  const wire = ({ number, source, target, body, merged }) =>
    Lab.mergeRequest({
      ...{ iid: number, description: body, state: merged ? "merged" : "opened", squash: true, changes_count: "0" },
      ...{ source_branch: source, target_branch: target, sha: merged ?? tip(source), assignees: [] },
    })
  return transport(
    "gitlab",
    ({ method, path }) => `${method} ${path.slice(path[0] === "projects" ? 2 : 0).join("/")}`.trim(),
    {
      GET: () => Lab.project(),
      "GET merge_trains/.*": () => undefined,
      "GET version": () => ({ version: "18.4.1" }),
      "GET repository/tree": () => [{ type: "blob", path: ".gitlab/merge_request_templates/Default.md" }],
      "GET repository/files/.gitlab-ci.yml": () => undefined,
      "GET repository/files/.*": () => ({ content: btoa("Tested?\n/merge") }),
      "GET merge_requests/\\d/(?:diffs|discussions|notes|reviewers|pipelines)": () => [],
      "GET merge_requests/\\d/approvals": () => ({ approved_by: [] }),
      "GET repository/branches/(.*)": (_, name) => ({ commit: { id: tip(name) }, default: name === "main" }),
      "GET merge_requests": ({ query }) =>
        find(query.source_branch, query.target_branch, query.state === "opened").map(wire),
      "GET merge_requests/(\\d)": (_, n) => wire(pulls[n - 1]),
      "POST merge_requests": ({ body }) => wire(open(body.source_branch, body.target_branch, body.description)),
      "PUT merge_requests/(\\d)": ({ body }, n) => wire(edit(pulls[n - 1], body.target_branch, body.description)),
      "PUT merge_requests/(\\d)/merge": (_, n) => ({ merge_commit_sha: merge(pulls[n - 1]), ...wire(pulls[n - 1]) }),
    },
  )
}

const opened = ["push a,b,c", "open a on main", "open b on a", "open c on b", "list 1", "list 2", "list 3"]
const reordered = ["2 to main", "3 to main", "push b,a,c", "1 to b", "3 to a", "list 2", "list 1", "list 3"]
const merged = [
  "merge 2",
  "1 to main",
  "push a,c",
  "list 1",
  "list 3",
  "merge 1",
  "3 to main",
  "push c",
  "list 3",
  "merge 3",
]

/** Submits, reorders, submits and merges. Gives what each of the three calls wrote. */
const life = ({ repo, taken }, forge) =>
  Effect.gen(function* () {
    const first = yield* Effect.map(Stack.submit(repo, forge), taken)
    yield* repo.restack({ branch: "a", onto: "b" })
    const second = yield* Effect.map(Stack.submit(repo, forge), taken)
    yield* Stack.submit(repo, forge)
    expect(taken()).toEqual([])
    expect((yield* Stack.merge(repo, forge, { strategy: "squash" })).stopped).toBeNull()
    return [first, second, taken()]
  })

real(
  "on GitHub, a stack is one of its own, which is dissolved before a target changes, and which GitHub rebases",
  function* () {
    const world = yield* stacked()
    const graph = Hub.graphOf([])
    const { value, error } = yield* Hub.runOn(github(world, { hasStacks: true }), (forge) => life(world, forge), {
      graph,
    })
    expect(error).toBeUndefined()
    expect(value).toEqual([
      [...opened, "stack 1,2,3"],
      ["unstack", ...reordered, "stack 2,1,3"],
      ["merge 2", "GitHub rebases a,c", "list 1", "list 3", "merge 1", "GitHub rebases c", "list 3", "merge 3"],
    ])
    expect(yield* world.repo.resolve("c")).toBe(world.tip("c"))
  },
)

real(matrix("on GitHub, a stack on jj follows GitHub's rebase, with its working copy"), function* () {
  const world = yield* stacked("colocated jj")
  const { repo, taken, tip } = world
  const mergeOne = (forge) =>
    Effect.gen(function* () {
      yield* repo.checkout("c")
      yield* Effect.map(Stack.submit(repo, forge), taken)
      return yield* Stack.merge(repo, forge, { strategy: "squash", upTo: 1 })
    })
  const { error } = yield* Hub.runOn(github(world, { hasStacks: true }), mergeOne, { graph: Hub.graphOf([]) })
  expect([error, taken()]).toEqual([undefined, ["merge 1", "GitHub rebases b,c", "list 2", "list 3"]])
  expect([yield* repo.currentBranch, yield* repo.resolve("HEAD")]).toEqual(["c", tip("c")])
})

real("on GitHub, a stack grows at its top, and does without where the repository has none", function* () {
  for (const [hasStacks, last] of [
    [true, "grow to 1,2,3,4"],
    [false, "list 4"],
  ]) {
    const world = yield* stacked()
    const submit = (forge) => Stack.submit(world.repo, forge)
    const hub = github(world, { hasStacks })
    yield* Hub.runOn(hub, submit)
    yield* world.repo.git.run(["checkout", "-qb", "d"])
    yield* world.repo.git.run(["commit", "-qm", "d", "--allow-empty"])
    expect([(yield* Hub.runOn(hub, submit)).notices, world.log.at(-1)]).toEqual([[], last])
  }
})

real("on GitLab, a stack is its targets, and its template runs no quick action", function* () {
  const world = yield* stacked()
  expect(yield* life(world, GitLab.host(gitlab(world)).at(Lab.repository))).toEqual([opened, reordered, merged])
  expect(world.pulls[1].body).toMatch(/^Tested\?\n \/merge\n\n.*- !2 \*\*/s)
})

real("a stack is not submitted in the middle of a pick, which is named as git names it", function* () {
  const world = yield* stacked()
  yield* sh(world.box, "git checkout -qb other main; echo other >a; git add a; git commit -qm other")
  expect((yield* world.repo.cherryPick(["a"])).outcome).toBe("conflicts")
  const forge = GitLab.host(gitlab(world)).at(Lab.repository)
  expect(yield* Effect.flip(Stack.submit(world.repo, forge))).toMatchObject({
    reason: "InProgress",
    message: "A git cherry-pick is in progress; continue or abort it first.",
  })
})
