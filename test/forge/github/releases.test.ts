import { fileURLToPath } from "node:url"
import { expect, it } from "vitest"
import { FORK_OWNER, graphOf, HEAD, missing, play, repository, routeOf } from "./support.js"

const file = fileURLToPath(import.meta.url)
const asset = (fields) => ({ id: 9, name: "releases.test.ts", state: "uploaded", browser_download_url: "u", ...fields })
const release = (fields) => ({ id: 1, tag_name: "v1", draft: false, prerelease: false, ...fields })
const upload = (forge) => forge.releases.upload("v1", [file])

it("makes a release at its target's commit, without reading every release", async () => {
  const commit = { sha: HEAD, parents: [], commit: { message: "m" } }
  const script = [
    missing("GET releases/tags/v1"),
    ["GET commits", [commit]],
    missing("GET commits"),
    ["POST releases", release()],
  ]
  const { writes } = await play(script, (forge) => forge.releases.create("v1", { target: "stable" }), {
    graph: graphOf([]),
  })
  expect(writes).toMatchObject([{ body: { tag_name: "v1", target_commitish: HEAD } }])
})

it("clears what a broken upload left, and says when GitHub renames the file", async () => {
  const { value, notices, writes } = await play(
    [
      ["GET releases/tags/v1", release({ assets: [asset({ state: "starter" })] })],
      ["DELETE releases/assets/9", "", { status: 204 }],
      ["POST releases/1/assets", asset({ name: "other" })],
      ["GET releases/1", release({ assets: [asset({ name: "other" })] })],
    ],
    upload,
  )
  expect(writes[1]).toMatchObject({ query: { name: "releases.test.ts" }, upload: { file } })
  expect([value.assets, notices]).toEqual([
    [{ name: "other", url: "u" }],
    ["GitHub renamed releases.test.ts to other."],
  ])
})

it("says which files arrived before one failed", async () => {
  const second = fileURLToPath(new URL("support.ts", import.meta.url))
  const script = [
    ["GET releases/tags/v1", release()],
    ["POST releases/1/assets", asset()],
    ["POST releases/1/assets", "", { status: 502 }],
  ]
  const { error, notices } = await play(script, (forge) => forge.releases.upload("v1", [file, second]))
  expect([error.reason, notices]).toEqual(["Unavailable", ["These were uploaded before that: releases.test.ts."]])
})

it.each([
  [{ immutable: true }, /immutable/],
  [{ assets: [asset()] }, /two assets/],
])("uploads nothing to a release with %j", async (fields, message) => {
  const { error } = await play([["GET releases/tags/v1", release(fields)]], upload)
  expect(error).toMatchObject({ reason: "Conflict", message: expect.stringMatching(message) })
})

it("waits for a fork's commits", async () => {
  const made = repository({ full_name: `${FORK_OWNER}/project`, parent: { full_name: "owner/project" } })
  const { value, writes } = await play(
    [
      ["GET /user", { login: FORK_OWNER }],
      missing("GET"),
      ["POST forks", made, { status: 202 }],
      ["GET commits", { message: "Git Repository is empty." }, { status: 409 }],
      ["GET commits", []],
      ["GET", made],
    ],
    (forge) => forge.repositories.fork(),
  )
  expect([value.parent, writes.map(routeOf)]).toEqual(["owner/project", ["POST forks"]])
})
