import { NodeContext } from "@effect/platform-node"
import { expect, it } from "@effect/vitest"
import { Cause, Effect, Layer } from "effect"
import * as Forge from "../../src/forge/Forge.js"
import { ForgeError } from "../../src/forge/ForgeError.js"
import * as Transport from "../../src/forge/transport/ForgeTransport.js"
import { ForgeTransport } from "../../src/forge/transport/ForgeTransport.js"
import * as Runner from "../../src/process/Runner.js"
import { ScriptedTransport } from "../../src/testing/index.js"
import { issueServer } from "../faults/forge.js"

const send = (request) => Effect.flatMap(ForgeTransport, (transport) => transport.send(request))
const read = { method: "GET", path: ["issues", 7], query: { a: 1, b: undefined } }
const write = { method: "POST", path: ["issues"], body: { title: "x" } }

it.effect("answers each step once, and records the requests", () => {
  const failure = new ForgeError({ reason: "Unavailable", message: "Down." })
  const script = [
    { request: { query: { a: "1" }, path: ["issues", "7"], method: "GET" }, body: { number: 7 } },
    { request: ({ method }) => method === "GET", failure },
  ]
  return Effect.gen(function* () {
    expect(yield* send(read)).toEqual({ status: 200, headers: {}, body: '{"number":7}' })
    expect(yield* Effect.flip(send(read))).toBe(failure)
    expect((yield* Effect.flip(send(write))).reason).toBe("Unauthenticated")
    expect(yield* ScriptedTransport.requests).toEqual([read, read])
  }).pipe(Effect.provide(ScriptedTransport.layer("gitea", script, { anonymous: true })))
})

it.effect("fails on an unexpected request, even one whose failure was swallowed, and on an unused step", () =>
  Effect.exit(send({ ...write, body: { title: "y" } })).pipe(
    Effect.provide(ScriptedTransport.layer("gitea", [{ request: write }])),
    Effect.sandbox,
    Effect.flip,
    Effect.map((cause) => expect(Cause.pretty(cause)).toMatch(/Unexpected request: .*"y".*\n.*never sent: .*"x"/)),
  ),
)

const newIssue = {
  request: ({ method }) => method === "POST",
  failure: new ForgeError({ reason: "Conflict", message: "Scripted." }),
}
const openIssue = Effect.flatMap(Forge.Forge, (forge) => forge.issues.create({ title: "x" }))
const repository = { owner: "owner", name: "project" }

const ownTransport = Layer.succeed(ForgeTransport, { platform: "gitea", baseUrl: "http://127.0.0.1" })

const arrangements = {
  "below the forge": (forge, double) => Effect.provide(openIssue, Layer.provide(forge, double)),
  "beside the forge": (forge, double) => Effect.provide(openIssue, Layer.merge(forge, double)),
  "below an app with a transport of its own": (forge, double) =>
    Effect.provide(openIssue, Layer.provide(Layer.provideMerge(forge, ownTransport), double)),
  "inside the forge": (forge, double) => openIssue.pipe(Effect.provide(double), Effect.provide(forge)),
}

it.scopedLive.each(Object.keys(arrangements))("provided %s, it keeps a token's writes from the server", (name) =>
  Effect.gen(function* () {
    const server = yield* issueServer()
    const forges = [
      Forge.layerGitea(repository),
      Forge.layerGitea({ ...repository, transport: "cli" }),
      Forge.layerFromRemote(`${server.url}/owner/project.git`),
    ]
    for (const forge of forges) {
      const real = Layer.provide(forge, Runner.layer({ env: server.env }))
      const failure = yield* Effect.flip(arrangements[name](real, ScriptedTransport.layer("gitea", [newIssue])))
      expect(failure.message).toBe("Scripted.")
      const mistaken = yield* Effect.flip(arrangements[name](real, ScriptedTransport.layer("github", [])))
      expect(mistaken.message).toBe("The provided transport is for github, but this forge is gitea.")
    }
    expect(server.seen).toEqual([])
  }).pipe(Effect.provide(NodeContext.layer)),
)

it.scopedLive("a real transport takes no other forge's requests, and a double can pass requests on to one", () =>
  Effect.gen(function* () {
    const [one, other] = [yield* issueServer(), yield* issueServer()]
    const real = yield* Transport.http({ platform: "gitea", baseUrl: one.url })
    const view = Effect.flatMap(Forge.Forge, (forge) => forge.issues.view(7)).pipe(
      Effect.provide(Forge.layerGitea({ ...repository, baseUrl: other.url })),
    )
    const views = ({ seen }) => seen.filter(({ url }) => url.endsWith("/issues/7")).length
    yield* Effect.provideService(view, ForgeTransport, real)
    expect([views(one), views(other)]).toEqual([0, 1])
    yield* Effect.provideService(view, ForgeTransport, { ...real, baseUrl: undefined })
    expect([views(one), views(other)]).toEqual([1, 1])
  }).pipe(Effect.provide(NodeContext.layer)),
)
