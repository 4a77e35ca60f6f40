// The contract suite over HTTP, on `emulate`: a stateful imitation of GitHub's REST API, written by others.
import { once } from "node:events"
import { Server } from "node:http"
import * as NodeContext from "@effect/platform-node/NodeContext"
import { Effect } from "effect"
import { createEmulator } from "emulate"
import { afterAll, beforeAll, expect, vi } from "vitest"
import * as GitHub from "../../../src/forge/github/GitHub.js"
import * as ForgeTransport from "../../../src/forge/transport/ForgeTransport.js"
import { contract } from "../contract/contract.js"
import type { Harness } from "../contract/harness.js"
import { faultsOf } from "./published.js"

let server: Server
let baseUrl: string
let count = 0

beforeAll(async () => {
  // The emulator has no option for its address and would listen on every interface.
  const { listen } = Server.prototype
  const onLoopback = vi.spyOn(Server.prototype, "listen").mockImplementation(function () {
    server = this
    return listen.call(this, 0, "127.0.0.1")
  })
  const logins = ["owner", "reviewer"]
  const tokens = Object.fromEntries(logins.map((login) => [login, { login, scopes: ["repo", "user"] }]))
  await createEmulator({ service: "github", seed: { tokens, github: { users: logins.map((login) => ({ login })) } } })
  onLoopback.mockRestore()
  if (!server.listening) await once(server, "listening")
  expect(server.address().address).toBe("127.0.0.1")
  baseUrl = `http://127.0.0.1:${server.address().port}`
})
afterAll(() => {
  server.closeAllConnections()
  server.close()
})

const api = async (method, path, body?) => {
  const headers = { authorization: "Bearer owner", "content-type": "application/json" }
  const response = await fetch(`${baseUrl}/${path}`, { method, headers, body: JSON.stringify(body) })
  const text = await response.text()
  if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`)
  return text && JSON.parse(text)
}

const seed = async () => {
  const name = `r${++count}`
  const root = `repos/owner/${name}`
  await api("POST", "user/repos", { name, auto_init: true })
  await api("PUT", `${root}/collaborators/reviewer`, { permission: "push" })
  const encoded = (branch) => branch.split("/").map(encodeURIComponent).join("/")
  const tipOf = async (branch) =>
    (await api("GET", `${root}/git/matching-refs/heads/${encoded(branch)}`)).find(
      ({ ref }) => ref === `refs/heads/${branch}`,
    )?.object.sha

  const commit = async ({ branch, files, message = "Change files" }) => {
    const tip = await tipOf(branch)
    const parent = await api("GET", `${root}/git/commits/${tip ?? (await tipOf("main"))}`)
    const entries = Object.entries(files).map(([path, content]) => ({
      path,
      mode: "100644",
      type: "blob",
      ...(content === null ? { sha: null } : { content }),
    }))
    const tree = await api("POST", `${root}/git/trees`, { base_tree: parent.tree.sha, tree: entries })
    const { sha } = await api("POST", `${root}/git/commits`, { message, tree: tree.sha, parents: [parent.sha] })
    if (tip) await api("PATCH", `${root}/git/refs/heads/${encoded(branch)}`, { sha })
    else await api("POST", `${root}/git/refs`, { ref: `refs/heads/${branch}`, sha })
    return sha
  }

  const lacking = () => Effect.dieMessage("The emulator has no commit statuses.")
  return {
    repository: { owner: "owner", name },
    push: (...commits) =>
      Effect.forEach(commits, (one) => Effect.promise(() => commit(one))).pipe(Effect.map((ids) => ids.at(-1))),
    createLabels: (...names) =>
      Effect.forEach(names, (name) => Effect.promise(() => api("POST", `${root}/labels`, { name, color: "336699" }))),
    createMilestones: (...titles) =>
      Effect.forEach(titles, (title) => Effect.promise(() => api("POST", `${root}/milestones`, { title }))),
    hasBranch: (branch) => Effect.promise(async () => (await tipOf(branch)) !== undefined),
    postStatus: lacking,
    requireCheck: lacking,
    createOrganisation: () => Effect.dieMessage("The emulator cannot make one."),
  }
}

const harness: Harness = {
  seed: () => Effect.promise(seed),
  connect: (account) =>
    ForgeTransport.http({ platform: "github", baseUrl, token: account === "anonymous" ? undefined : account }).pipe(
      Effect.provide(NodeContext.layer),
      Effect.map((real) =>
        GitHub.host({
          ...real,
          send: (request) =>
            Effect.zipRight(
              Effect.sync(() => expect(faultsOf(request), JSON.stringify(request)).toEqual([])),
              real.send(request),
            ),
        }),
      ),
    ),
}

/** The cases that the emulator cannot pass, by what it does differently from GitHub. */
const beyondTheEmulator = {
  "accepts any token": ["auth: says who a token belongs to"],
  "shows a collaborator as an admin": ["repositories: views and lists"],
  "makes no tag for a release": [
    "releases: creates, views and deletes",
    "releases: a draft at a target gets files, and is edited and published",
  ],
  "has no route to make an organisation": ["repositories: forks once"],
  "accepts a duplicate pull request": ["pulls: creates and views"],
  "lets authors approve their own work": ["reviews: comments, requests changes and approves"],
  "has no GraphQL": [
    "branches: updates by merge and by rebase, and leaves a current or conflicting one alone",
    "pulls: a draft stays one until it is marked ready",
    "threads: reads inline comments, and replies and resolves where it can",
    "reviews: reads many, and a thread behind them",
  ],
  "keeps a request for review that was met": ["pulls: asks for reviews, assigns, and filters by both"],
  "has no diffs": [
    "contents: compares from the merge base",
    "pulls: gives files and their diff",
    "pulls: pages many files",
    "merge: refuses a conflict",
  ],
  "has no commit statuses": [
    "checks: none, pending, failing, then passing",
    "checks: one failure among many",
    "merge: waits for a required check",
  ],
  "squashes in place of a rebase": ["merge: rebased"],
  "keeps a pull request's head after a push": ["merge: refuses a head that has moved"],
}

contract(harness, { except: Object.values(beyondTheEmulator).flat() })
