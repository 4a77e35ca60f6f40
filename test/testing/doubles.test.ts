// The table that the doubles are made from exists only in the bundle, so these tests use the built package.
import { expect, it } from "@effect/vitest"
import { Cause, Chunk, Effect, Stream } from "effect"
import { api } from "../promises/support.js"
import { layouts, live } from "../support/layouts.js"

const built = (module) => import(new URL(`../../dist/lib/${module}.js`, import.meta.url).href)
const { ScriptedForge, ScriptedRepo } = await built("testing/index")
const { Forge, Repo } = await built("index")

const faultOf = (effect) => Effect.map(Effect.flip(Effect.sandbox(Effect.scoped(effect))), Cause.pretty)
const all = (stream) => Effect.map(Stream.runCollect(stream), Chunk.toArray)

it.effect("answers Effects, Streams, the clients and failures, each when it runs", () => {
  const locked = new Repo.RepoError({ reason: "Locked", message: "Locked." })
  const script = [
    { call: "currentBranch", answer: "main" },
    { call: "currentBranch", answer: null },
    { call: "log", args: [{ limit: 2 }], answer: [{ subject: "Two" }, { subject: "One" }] },
    { call: "showCommit", answer: { diff: [{ path: "a" }] } },
    { call: "commit", args: ({ message }) => message === "b", failure: locked },
    { call: "commit", answer: { id: "1" } },
    { call: "git.add", args: [["a"]] },
    { call: "supports", answer: false },
    { call: "worktree", answer: { root: "/other" } },
    { call: "readFile", answer: Buffer.from("text") },
  ]
  return Effect.gen(function* () {
    const repo = yield* Repo.Repo
    expect([repo.backend, repo.root, repo.git.root, repo.jj]).toEqual(["git", "/repo", "/repo", null])
    const neverRun = repo.push()
    expect(Effect.isEffect(neverRun)).toBe(true)
    expect([yield* repo.currentBranch, yield* repo.currentBranch]).toEqual(["main", null])
    expect(yield* all(repo.log({ limit: 2, rev: undefined }))).toEqual([{ subject: "Two" }, { subject: "One" }])
    expect(yield* all((yield* repo.showCommit()).diff)).toEqual([{ path: "a" }])
    expect(yield* repo.exclusive(repo.commit({ paths: ["a"], message: "a" }))).toEqual({ id: "1" })
    expect(yield* Effect.flip(repo.commit({ paths: ["b"], message: "b" }))).toBe(locked)
    expect(yield* repo.git.add(["a"], undefined)).toBeUndefined()
    expect(repo.supports("tagMessage")).toBe(false)
    const other = yield* repo.worktree("../other")
    expect([other.root, String(yield* other.readFile("a"))]).toEqual(["/other", "text"])
    expect((yield* ScriptedRepo.calls).slice(-2)).toEqual([
      { call: "worktree", args: ["../other"] },
      { call: "readFile", args: ["a"] },
    ])
  }).pipe(Effect.provide(ScriptedRepo.layer(script)))
})

it.effect("a forge's lists are read as streams or in pages", () => {
  const list = { call: "pulls.list", answer: [{ number: 3 }, { number: 2 }, { number: 1 }] }
  return Effect.gen(function* () {
    const forge = yield* Forge.Forge
    expect([forge.platform, forge.repository.name]).toEqual(["gitea", "project"])
    expect(yield* all(forge.pulls.list().stream)).toEqual(list.answer)
    expect(yield* forge.pulls.list().page({ limit: 1 })).toEqual({ items: [{ number: 3 }], total: 3, nextOffset: 1 })
  }).pipe(Effect.provide(ScriptedForge.layer([list, list], { platform: "gitea" })))
})

it.effect("fails on an unexpected call, even a swallowed one, and on an unused step", () =>
  Effect.gen(function* () {
    const swallowing = Effect.flatMap(ScriptedRepo.make([{ call: "createTag", args: ["v1"] }]), (repo) =>
      Effect.exit(repo.createTag("v2")),
    )
    expect(yield* faultOf(swallowing)).toContain(
      "Unexpected call: createTag('v2')\nExpected call was never made: createTag('v1')",
    )
  }),
)

it.effect("fails when the code reads what the script left out, even if it catches that", () =>
  Effect.gen(function* () {
    const reading = (step, read) =>
      faultOf(Effect.flatMap(ScriptedRepo.make([step]), (repo) => Effect.exit(read(repo))))
    const names = (repo) => Effect.map(all(repo.log()), ([commit]) => [commit.files, commit.author.name])
    expect(yield* reading({ call: "log", answer: [{ author: {} }] }, names)).toContain(
      "The script gives no answer of log[0].author.name.",
    )
    expect(yield* reading({ call: "resolve" }, (repo) => repo.resolve("HEAD"))).toContain("no answer of resolve.")
    expect(yield* reading({ call: "status" }, (repo) => repo.status())).toContain("no list as the answer of status.")
  }),
)

it("the Promise API plays the same scripts, and closing checks them", async () => {
  const locked = new api.RepoError({ reason: "Locked", message: "Locked." })
  const repo = await api.openScriptedRepo([
    { call: "log", answer: [{ subject: "One" }] },
    { call: "git.add", args: [["a"]], failure: locked },
    { call: "push" },
  ])
  const forge = await api.openScriptedForge([{ call: "issues.list", answer: [{ number: 7 }] }])
  expect(await repo.exclusive(async () => repo.log())).toEqual([{ subject: "One" }])
  await expect(repo.git.add(["a"])).rejects.toBe(locked)
  expect(await forge.issues.list()).toEqual([{ number: 7 }])
  await forge.close()
  await expect(repo.close()).rejects.toThrow("Expected call was never made: push()")
  await expect(api.openScriptedRepo([{ call: "push", arg: [] }])).rejects.toThrow('there is no option "arg"')
})

const membersOf = (service) =>
  Object.entries(service).flatMap(([name, member]) => {
    if (name === "calls" || name === "readOnly") return []
    if (Effect.isEffect(member) || Stream.StreamTypeId in Object(member)) return `${name} ${Effect.isEffect(member)}`
    if (typeof member === "function") return `${name}()`
    return typeof member === "object" && member !== null ? membersOf(member).map((inner) => `${name}.${inner}`) : []
  })

for (const { name, backend, make } of layouts.slice(0, 2)) {
  live(`has every method of a real repository, on ${name}`, function* () {
    const box = yield* make
    const real = yield* Effect.provide(Repo.make(box.dir), box.layer)
    expect(membersOf(yield* ScriptedRepo.make([], { backend })).sort()).toEqual(membersOf(real).sort())
  })
}
