// The least that could stand in for the product: git through Effect's executor, with nothing checked, parsed or bounded.
import * as Command from "@effect/platform/Command"
import * as NodeCommandExecutor from "@effect/platform-node/NodeCommandExecutor"
import * as NodeFileSystem from "@effect/platform-node/NodeFileSystem"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Runtime from "effect/Runtime"
import * as Stream from "effect/Stream"

// Both pipes and the exit code, without which a failure would pass for an empty answer.
const git = (...args) =>
  Effect.gen(function* () {
    const { stdout, stderr, exitCode } = yield* Command.start(Command.make("git", "--no-optional-locks", ...args))
    const [output] = yield* Effect.all([Stream.runCollect(stdout), Stream.runDrain(stderr), exitCode], {
      concurrency: 3,
    })
    return Buffer.concat([...output]).toString()
  }).pipe(Effect.scoped)

const status = git("status", "--porcelain=v2", "--branch")

const snapshot = Effect.all([git("--version"), git("rev-parse", "--show-toplevel")], { concurrency: 2 }).pipe(
  Effect.zipRight(status),
  Effect.map((output) => process.stdout.write(output)),
)

const resultOf = (text) => Buffer.from(`"result":${JSON.stringify({ content: [{ type: "text", text }] })}}\n`)
const asResult = (output) => Effect.map(output, (text) => resultOf(JSON.stringify(text)))

const tools = {
  status: () => asResult(status),
  log: () => asResult(git("log", "--max-count=50", "--format=%s")),
}

const serve = Effect.map(Effect.runtime(), (runtime) => {
  require("node:readline")
    .createInterface({ input: process.stdin })
    .on("line", async (line) => {
      const { id, method, params } = JSON.parse(line)
      if (id === undefined) return
      const answer = method === "tools/call" ? tools[params.name]() : Effect.succeed(resultOf(""))
      const result = await Runtime.runPromise(runtime, answer)
      process.stdout.write(`{"jsonrpc":"2.0","id":${id},`)
      process.stdout.write(result)
    })
})

const executor = Layer.provide(NodeCommandExecutor.layer, NodeFileSystem.layer)
Effect.runFork(Effect.provide(process.argv[2] === "snapshot" ? snapshot : serve, executor))
