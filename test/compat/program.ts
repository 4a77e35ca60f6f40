// Compiled, never run. It shows what comparing types cannot: that layers still compose and leave nothing to provide,
// that errors can be caught by tag, and that the services which users implement ask for no more than they did.
import { NodeContext } from "@effect/platform-node"
import { Console, Effect, Layer, Redacted, Stream } from "effect"
import { CredentialProvider, Diff, Feedback, Forge, ForgeTransport, Git, Jj, Repo, Runner } from "vcs-toolkit"
import { createMcpServer, makeMcpServer } from "vcs-toolkit/mcp"
import { Sandbox } from "vcs-toolkit/testing"

const publish = Effect.gen(function* () {
  const repo = yield* Repo.Repo
  const { branch, head } = yield* repo.snapshot
  yield* Stream.runForEach(repo.diff({ context: 0 }), (file) => Console.log(file.path, Diff.hunks(file.patch)))
  yield* repo.exclusive(Effect.zipRight(repo.commit({ paths: ["a"], message: "m" }), repo.push()))
  if (repo.supports("undo")) yield* repo.undo
  return branch ?? head
}).pipe(
  Effect.catchTag("RepoError", (error) => (error.reason === "NothingToCommit" ? Effect.succeed(null) : error)),
  Effect.catchTag("ProcessExit", ({ stderr }) => Effect.succeed(stderr)),
  Feedback.onProgress(({ message }) => Console.error(message)),
)

const credentials = Layer.succeed(CredentialProvider.CredentialProvider, {
  resolve: ({ host }) => Effect.succeed({ secret: Redacted.make(host) }),
})

const runner = Layer.effect(
  Runner.Runner,
  Effect.map(Runner.make({ timeout: "2 minutes" }), ({ environment, run, stream, open }) => ({
    environment,
    run: (invocation) => Effect.zipRight(Console.log(invocation.args), run(invocation)),
    stream,
    open,
  })),
)

const base = Layer.provideMerge(Layer.merge(runner, credentials), NodeContext.layer)

export const results: ReadonlyArray<Promise<string | null>> = [
  Repo.layer("."),
  Repo.layerHardened("."),
  Layer.provide(Repo.layerGit, Git.layer(".")),
  Layer.provide(Repo.layerJj, Jj.layer(".")),
].map((layer) => publish.pipe(Effect.provide(layer), Effect.provide(base), Effect.runPromise))

export const transport = Layer.succeed(ForgeTransport.ForgeTransport, {
  platform: "github",
  send: () => Effect.succeed({ status: 200, headers: {}, body: "{}" }),
  credentialSource: Effect.succeed(null),
  forgetCredential: Effect.void,
})

export const checked: Promise<string> = Effect.gen(function* () {
  const forge = yield* Forge.Forge
  const { number } = yield* forge.pulls.view(7)
  return (yield* Forge.waitForChecks(forge, number, { timeout: "1 minute" })).state
}).pipe(
  Effect.catchTag("ForgeError", ({ reason }) => Effect.succeed(reason)),
  Effect.provide(Forge.layerGitHub({ owner: "o", name: "r" })),
  Effect.provide(base),
  Effect.runPromise,
)

export const served: Promise<void> = Effect.gen(function* () {
  const sandbox = yield* Sandbox.git()
  const server = yield* Effect.provide(makeMcpServer({ repo: sandbox.dir, toolsets: ["core"] }), sandbox.layer)
  yield* Effect.promise(() => server.close())
}).pipe(Effect.scoped, Effect.provide(NodeContext.layer), Effect.runPromise)

export const closed: Promise<void> = createMcpServer({ allowTools: ["repo_commit"] }).close()
