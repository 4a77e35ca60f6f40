// Several local writes in one call.
import * as Arr from "effect/Array"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Schema from "effect/Schema"
import * as Feedback from "../../process/Feedback.js"
import { Rewrite } from "../../repo/model.js"
import { quoted } from "../../repo/RepoError.js"
import type { Repo } from "../../repo/service.js"
import { anyObject, flag, limits, list, optional, shared, word } from "../arguments.js"
import { decodeArguments } from "../decode.js"
import { gate } from "../gate.js"
import { type Operation, type Run, type Step, value, verdictOf } from "../Operation.js"
import { type Failure, invalid, type OperationError } from "../OperationError.js"
import type { Session } from "../session.js"
import { mayConflict, onRepo } from "./define.js"
import { ifReadable, ShowsState } from "./state.js"

/** What a batch did. A stop on conflicts ends it, and `skipped` counts the steps after that one. */
export const Batched = Schema.Struct({
  outcome: Schema.Literal("completed", "conflicts"),
  dryRun: Schema.Boolean,
  /** Each step's own answer. */
  steps: Schema.Array(Schema.Struct({ tool: Schema.String, result: Schema.Object })),
  skipped: Schema.Int,
  /** If every step is a rewrite: whether the head commit has the same files as before the first. */
  sameTree: Schema.optional(Schema.Boolean),
})
export interface Batched extends Schema.Schema.Type<typeof Batched> {}

/** A step that is worked out at its turn, since its arguments can depend on what the earlier ones did. */
export interface LateStep {
  /** The words of its command. */
  readonly name: string
  readonly call: Effect.Effect<Step, Failure>
}

/** The steps that a command line has read in its own way. */
export class TypedSteps extends Context.Reference<TypedSteps>()("vcs-toolkit/TypedSteps", {
  defaultValue: (): ReadonlyArray<LateStep> => [],
}) {}

/** Whether an operation is of the kind that a batch takes. The repository refuses those that it could not take back. */
export const isLocalWrite = ({ subject, access, network, steps }: Operation): boolean =>
  subject === "repo" && access === "localWrite" && network !== true && steps === undefined

const fields = {
  steps: list(Schema.Struct({ tool: word(), arguments: optional(anyObject) })),
  dry_run: flag(),
}
type Input = Schema.Struct.Type<typeof fields & typeof shared.repo>

/** Says which step an error is about. */
export const inStep = (index: number) =>
  Effect.mapError(({ message }: OperationError) => invalid(`Step ${index + 1}: ${message}`))

/** Finds the tools that the steps name, and checks their arguments. */
const stepsAmong = (operations: ReadonlyArray<Operation>, { steps, worktree }: Omit<Input, "dry_run">) =>
  Effect.forEach(steps, ({ tool, arguments: given }, index) =>
    Effect.gen(function* () {
      // Some hosts put the server's name before a tool's.
      const name = `repo_${tool.toLowerCase().replace(/^(.*\W|.*_)?repo_/, "")}`
      const operation = operations.find((it) => it.name === name && isLocalWrite(it) && !it.commandOnly)
      if (operation === undefined) {
        return yield* invalid(`${quoted(tool)} is no local write; a batch takes tools such as repo_commit.`)
      }
      const args = { worktree, ...given }
      return yield* Effect.as(operation.decode(args), { operation, args } satisfies Step)
    }).pipe(inStep(index)),
  )

const runStep = (session: Session, step: LateStep) =>
  Effect.gen(function* () {
    const { operation, args } = yield* step.call
    const result = yield* (yield* operation.decode(args)).run(session)
    return { tool: operation.name, result: result._tag === "Value" ? result.value : {}, verdict: verdictOf(result) }
  }).pipe(Effect.scoped, Effect.provideService(ShowsState, false))

const isRewrite = Schema.is(Rewrite)

/** Steps that change the tree can also take each other back. */
const sameTreeAfter = (repo: Repo, results: ReadonlyArray<object>): Run<Pick<Batched, "sameTree">> =>
  Effect.gen(function* () {
    if (!results.every(isRewrite)) return {}
    const changing = results.filter(({ sameTree }) => !sameTree).length
    const [from, to] = [results[0]?.previousHead, results.at(-1)?.head]
    if (changing < 2 || !from || !to || from === to) return { sameTree: changing === 0 }
    return { sameTree: (yield* repo.diffStat({ from, to, namesOnly: true })).length === 0 }
  })

const runBatch = (repo: Repo, session: Session, steps: ReadonlyArray<LateStep>, dryRun = false): Run<Batched> =>
  Effect.gen(function* () {
    if (steps.length === 0 || steps.length > limits.steps)
      return yield* invalid(`A batch has 1 to ${limits.steps} steps.`)
    const done: Array<Batched["steps"][number]> = []
    /** By step. What a step has said no longer holds once it is taken back. */
    const said = steps.map((): Array<string> => [])
    const all = Effect.gen(function* () {
      let outcome: Batched["outcome"] = "completed"
      for (const [index, step] of steps.entries()) {
        const listen = Feedback.onNotice((notice) => Effect.sync(() => said[index]?.push(notice)))
        const { verdict, ...answer } = yield* listen(runStep(session, step))
        done.push(answer)
        if (verdict === "conflicts") outcome = verdict
        if (outcome === "conflicts") break
      }
      const tree = yield* sameTreeAfter(
        repo,
        done.map(({ result }) => result),
      )
      // A dry run's state is gone once it ends.
      return {
        outcome,
        dryRun,
        steps: done,
        skipped: steps.length - done.length,
        ...tree,
        state: yield* ifReadable(() => repo.branchState),
      }
    })
    const description = `batch: ${Arr.dedupe(steps.map(({ name }) => name)).join(", ")}`
    const { value: exit, notices } = yield* Feedback.collectNotices(
      Effect.exit(repo.batch(all, { description, dryRun })),
    )
    const failed = Exit.isFailure(exit) ? steps[done.length] : undefined
    const where = `Step ${done.length + 1} of ${steps.length} (${failed?.name}) failed`
    const own =
      failed === undefined
        ? said.flat()
        : [notices.length === 0 ? `${where}, so no step took effect.` : `${where}.`, ...(said[done.length] ?? [])]
    yield* Effect.forEach([...own, ...notices], Feedback.notice)
    return yield* exit
  })

/** The batch of any of these operations. */
export const batchOf = (operations: () => ReadonlyArray<Operation>): Operation => {
  const stepsIn = ({ settings }: Session, input: Omit<Input, "dry_run">) =>
    Effect.flatMap(
      stepsAmong(operations(), input),
      Effect.forEach(
        (step): Effect.Effect<LateStep, OperationError> =>
          Effect.as(gate(settings, step.operation), { name: step.operation.command[0], call: Effect.succeed(step) }),
      ),
    )
  return onRepo({
    name: "repo_batch",
    description: "Run local writes in order, all or none, as one undo. A stop on conflicts ends it there.",
    access: "localWrite",
    destructive: true,
    core: true,
    command: ["batch"],
    example: "< steps.txt",
    input: Schema.Struct(fields),
    output: value(Batched, mayConflict),
    steps: (args) =>
      Effect.flatMap(decodeArguments(Schema.Struct({ ...fields, ...shared.repo }), args), (input) =>
        stepsAmong(operations(), input),
      ),
    run: (repo, input, session) =>
      Effect.flatMap(stepsIn(session, input), (steps) => runBatch(repo, session, steps, input.dry_run)),
    asCommand: {
      input: Schema.Struct({
        steps: optional(
          fields.steps.annotations({
            description: "A tool call as JSON. Default: one vcs line for each step, from stdin",
          }),
        ),
        dry_run: flag("Show the result, and keep nothing. Hooks do not run"),
      }),
      run: (repo, { steps, ...input }, session) =>
        Effect.flatMap(steps === undefined ? TypedSteps : stepsIn(session, { ...input, steps }), (all) =>
          runBatch(repo, session, all, input.dry_run),
        ),
    },
  })
}
