import { chmodSync, existsSync, readdirSync, readFileSync } from "node:fs"
import { request } from "node:http"
import { delimiter, join } from "node:path"
import { text } from "node:stream/consumers"
import { gzipSync } from "node:zlib"
import { expect, it } from "@effect/vitest"
import { Effect } from "effect"
import { vi } from "vitest"
import { catalogue } from "../../src/operations/catalogue.js"
import { Sandbox } from "../../src/testing/index.js"
import { vcs } from "../cli/support.js"
import { vcs as builtVcs } from "../support/commands.js"
import { real } from "../support/repos.js"
import { projectRoot } from "../support/tools.js"
import { explore } from "./support.js"

// `fetch` will not send another Host.
const ask = ({ origin }, path, headers = {}, body = undefined) =>
  Effect.async((resume) => {
    const answered = async (response) =>
      resume(Effect.succeed({ status: response.statusCode, headers: response.headers, body: await text(response) }))
    request(`${origin}${path}`, { method: body === undefined ? "GET" : "POST", headers }, answered)
      .on("error", (error) => resume(Effect.die(error)))
      .end(body)
  })

const bearer = ({ token }) => ({ authorization: `Bearer ${token}` })

const call = (server, name, args, headers = bearer(server)) =>
  ask(server, "/api/call", headers, JSON.stringify({ name, arguments: args }))

real("the server gives data only to its own page with the token, and only reads", function* () {
  const box = yield* Sandbox.git()
  yield* box.git("remote", "add", "origin", "http://me:hunter2@127.0.0.1/some/where.git")
  yield* box.write("a.txt", "a\n")
  const server = yield* explore(box)
  const { port } = new URL(server.origin)
  expect(server.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/\?token=[\w-]{32}$/)

  const statusWith = (headers) =>
    Effect.all([call(server, "repo_status", {}, headers), ask(server, "/api/tools", headers)]).pipe(
      Effect.map((answers) => [...new Set(answers.map(({ status }) => status))].join()),
    )
  expect(yield* statusWith(bearer(server))).toBe("200")
  expect(yield* statusWith({ ...bearer(server), host: `localhost:${port}` })).toBe("200")
  expect(yield* statusWith({ ...bearer(server), origin: server.origin })).toBe("200")
  for (const token of ["", "undefined", server.token.slice(1), `${server.token}x`]) {
    expect(yield* statusWith(bearer({ token })), token).toBe("401")
  }
  expect(yield* statusWith({})).toBe("401")
  for (const host of [`other.test:${port}`, `127.0.0.1.other.test:${port}`, "127.0.0.1"]) {
    expect(yield* statusWith({ ...bearer(server), host }), host).toBe("403")
    expect((yield* ask(server, "/", { host })).status).toBe(403)
  }
  for (const origin of ["http://other.test", "null", "http://127.0.0.1"]) {
    expect(yield* statusWith({ ...bearer(server), origin }), origin).toBe("403")
  }

  const page = yield* ask(server, "/")
  expect(page.body).not.toContain(server.token)
  expect(page.headers["content-security-policy"]).toMatch(/^default-src 'none'; script-src 'self';/)
  expect((yield* ask(server, "/%2e%2e%2fbin/vcs.js", bearer(server))).status).toBe(404)
  expect((yield* ask(server, "/api/call", bearer(server), "{")).status).toBe(400)
  expect((yield* call(server, "constructor", {})).status).toBe(404)

  const listed = JSON.parse((yield* ask(server, "/api/tools", bearer(server))).body).map(({ name }) => name)
  const reads = catalogue.filter(({ access }) => access === "read")
  expect(reads.map(({ name }) => name)).toEqual(expect.arrayContaining(listed))
  expect(listed).toEqual(expect.arrayContaining(reads.filter(({ needs }) => !needs).map(({ name }) => name)))
  for (const { name } of catalogue.filter((operation) => !reads.includes(operation))) {
    expect((yield* call(server, name, {})).status, name).toBe(403)
  }

  const answer = (name) => Effect.map(call(server, name, {}), ({ body }) => JSON.parse(body).text)
  expect(`${yield* answer("repo_status")}\n`).toBe((yield* vcs(box, "status", "--json")).stdout)
  expect(JSON.parse(yield* answer("repo_info"))).toMatchObject({ hardened: true, writePolicy: "none" })
  expect(yield* answer("repo_remotes")).toContain("some/where")
  expect(yield* answer("repo_remotes")).not.toContain("hunter2")

  expect(yield* builtVcs(box, "explore", "--no-open", "--port", port)).toMatchObject({
    code: 2,
    stderr: `vcs: Port ${port} is in use; give another.\n`,
  })
  expect((yield* vcs(box, "explore", "--port", "70000")).stderr).toContain("from 0 to 65535")
  expect(yield* Effect.promise(server.stop)).toEqual([130, null])
})

real("the browser is started with a link that works once, and never with the token", function* () {
  const box = yield* Sandbox.empty()
  const opened = join(box.dir, "opened")
  for (const name of ["xdg-open", "open"]) {
    yield* box.write(name, `#!/bin/sh\nprintf %s "$1" > "${opened}.new" && mv "${opened}.new" "${opened}"\n`)
    chmodSync(join(box.dir, name), 0o755)
  }
  const server = yield* explore({ ...box, env: { ...box.env, PATH: [box.dir, box.env.PATH].join(delimiter) } }, [])
  yield* Effect.promise(() => vi.waitUntil(() => existsSync(opened), { timeout: 90_000 }))
  const link = readFileSync(opened, "utf8")
  expect(link).not.toContain(server.token)
  const follow = (path) => Effect.map(ask(server, path), ({ headers }) => headers.location)
  expect(yield* follow("/open?guess")).toBe("/")
  expect(yield* follow(link.replace(server.origin, ""))).toBe(server.url)
  expect(yield* follow(link.replace(server.origin, ""))).toBe("/")
})

it("the page is under 200 KB compressed, and no part of the commands' bundle", () => {
  const built = (path) => readFileSync(join(projectRoot, "dist", path))
  const sizes = readdirSync(join(projectRoot, "dist/explore")).map((name) => gzipSync(built(`explore/${name}`)).length)
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(200_000)
  for (const mark of ["What a model gets", "hljs-"]) {
    expect(built("explore/main.js").includes(mark)).toBe(true)
    expect(built("bin/bundle.js").includes(mark)).toBe(false)
  }
})
