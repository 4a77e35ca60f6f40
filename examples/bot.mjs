// node bot.mjs, after a job that has changed some files: proposes them as a pull request.
import { realpathSync } from "node:fs"
import { fileURLToPath } from "node:url"
import { NodeContext, NodeRuntime } from "@effect/platform-node"
import { Console, Effect } from "effect"
import { Forge, Repo } from "vcs-toolkit"

/** Gives the pull request's URL, or null if nothing has changed. */
export const propose = Effect.gen(function* () {
  const [repo, forge] = [yield* Repo.Repo, yield* Forge.Forge]
  const paths = (yield* repo.status()).map(({ path }) => path)
  if (paths.length === 0) return null
  const [source, title] = ["bot/update", "Update generated files"]
  yield* repo.createBranch(source, { checkout: true })
  yield* repo.commit({ paths, message: title })
  yield* repo.push()
  const { url } = yield* forge.pulls.create({ source, title, body: paths.map((path) => `- \`${path}\``).join("\n") })
  return url
})

const main = Effect.gen(function* () {
  const origin = (yield* (yield* Repo.Repo).remotes).find(({ name }) => name === "origin")
  const url = yield* Effect.provide(propose, Forge.layerFromRemote(origin?.url ?? ""))
  yield* Console.log(url ?? "Nothing has changed.")
})

if (realpathSync(process.argv[1] ?? ".") === fileURLToPath(import.meta.url)) {
  NodeRuntime.runMain(main.pipe(Effect.provide(Repo.layer(".")), Effect.provide(NodeContext.layer)))
}
