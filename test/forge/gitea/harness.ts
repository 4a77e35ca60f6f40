// The contract suite's harness on a real Gitea, which also holds each request to that server's own swagger.
import { execFile } from "node:child_process"
import { randomUUID } from "node:crypto"
import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { promisify } from "node:util"
import * as NodeContext from "@effect/platform-node/NodeContext"
import { Effect } from "effect"
import { afterAll, beforeAll } from "vitest"
import * as Gitea from "../../../src/forge/gitea/Gitea.js"
import * as ForgeTransport from "../../../src/forge/transport/ForgeTransport.js"
import type { GiteaServer } from "../../support/gitea.js"
import { sharedGitea } from "../../support/sharedGitea.js"
import type { Account, Harness, SeedCommit } from "../contract/harness.js"
import { swaggerCheck } from "./swagger.js"

const data = (text: string) => `data ${Buffer.byteLength(text)}\n${text}\n`

/** Connects the enclosing suite to the run's server. */
export const useGitea = (options?: Parameters<typeof sharedGitea>[0]) => {
  let server: GiteaServer
  let checkRequest: ReturnType<typeof swaggerCheck>
  let scratch: string

  beforeAll(async () => {
    scratch = mkdtempSync(join(tmpdir(), "vcs-seed-"))
    server = await sharedGitea(options)
    checkRequest = swaggerCheck(await (await fetch(`${server.url}/swagger.v1.json`)).json())
  })
  afterAll(() => rmSync(scratch, { recursive: true, force: true }))

  const api = (...args: Parameters<GiteaServer["api"]>) => Effect.promise(() => server.api(...args))

  const git = async (cwd: string, args: Array<string>, input?: string) => {
    const header = `Authorization: token ${server.tokens.owner}`
    const env = {
      ...process.env,
      GIT_CONFIG_COUNT: "1",
      GIT_CONFIG_KEY_0: "http.extraHeader",
      GIT_CONFIG_VALUE_0: header,
    }
    const running = promisify(execFile)("git", args, { cwd, env })
    running.child.stdin?.end(input)
    return (await running).stdout.trim()
  }

  const push = async (fullName: string, commits: Array<SeedCommit>) => {
    const clone = mkdtempSync(join(scratch, "clone-"))
    await git(clone, ["clone", "--bare", "--quiet", `${server.url}/${fullName}.git`, "."])
    const existing = (await git(clone, ["branch", "--format=%(refname:short)"])).split("\n")
    const started = new Set<string>()
    const script = commits.map(({ branch, files, message = "Change files" }) => {
      const from = started.has(branch) ? "" : `from refs/heads/${existing.includes(branch) ? branch : "main"}^0\n`
      started.add(branch)
      const changes = Object.entries(files).map(([path, text]) =>
        text === null ? `D ${path}\n` : `M 100644 inline ${path}\n${data(text)}`,
      )
      return `commit refs/heads/${branch}\ncommitter owner <owner@example.com> now\n${data(message)}${from}${changes.join("")}`
    })
    await git(clone, ["fast-import", "--quiet", "--date-format=now"], script.join(""))
    await git(clone, ["push", "--quiet", "origin", ...started])
    return git(clone, ["rev-parse", `refs/heads/${commits.at(-1)?.branch}`])
  }

  const transport = (account: Account) =>
    Effect.suspend(() => {
      const token = account === "rejected" ? "0".repeat(40) : server.tokens[account]
      return ForgeTransport.http({ platform: "gitea", baseUrl: server.url, token })
    }).pipe(Effect.provide(NodeContext.layer))

  const harness: Harness = {
    connect: (account) =>
      Effect.map(transport(account), (real) =>
        Gitea.host({
          ...real,
          send: (request) =>
            Effect.zipRight(
              Effect.sync(() => checkRequest(request)),
              real.send(request),
            ),
        }),
      ),
    seed: () =>
      Effect.promise(async () => {
        const { owner, name } = await server.createRepository(`r${randomUUID().slice(0, 8)}`)
        const root = `repos/${owner}/${name}`
        return {
          repository: { owner, name },
          push: (...commits) => Effect.promise(() => push(`${owner}/${name}`, commits)),
          createLabels: (...names) =>
            Effect.forEach(names, (name) => api("POST", `${root}/labels`, { name, color: "#336699" })),
          createMilestones: (...titles) =>
            Effect.forEach(titles, (title) => api("POST", `${root}/milestones`, { title })),
          createOrganisation: () => Effect.as(api("POST", "orgs", { username: `o${name}` }), `o${name}`),
          postStatus: (sha, context, state) => api("POST", `${root}/statuses/${sha}`, { context, state }),
          hasBranch: (branch) =>
            Effect.map(api("GET", `${root}/branches`), (all) => all.some(({ name }) => name === branch)),
          requireCheck: (context) =>
            api("POST", `${root}/branch_protections`, {
              rule_name: "main",
              enable_status_check: true,
              status_check_contexts: [context],
            }),
        }
      }),
  }
  return { harness, api, transport, url: () => server.url }
}
