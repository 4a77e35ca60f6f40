// What the server and the extension may do in a repository. A command and never a tool, since only the user may say.
import { createInterface } from "node:readline"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { everyHook } from "../../hardened/commands.js"
import { findHooks, type Hook } from "../../hardened/hooks.js"
import { verdictOn } from "../../hardened/permit.js"
import { choice, flag, optional } from "../../operations/arguments.js"
import { invalid } from "../../operations/OperationError.js"
import { makeSession, type Session } from "../../operations/session.js"
import { readChoice } from "../../operations/settings.js"
import { hookChoices } from "../../operations/trust/approvals.js"
import { hookQuestion } from "../../operations/trust/question.js"
import { harmless, inline, joined } from "../../render/text.js"
import { commandSettings, GlobalFlags } from "../flags.js"
import { subcommand } from "../Subcommand.js"
import { Process, print } from "../terminal.js"

/** Where a choice is kept, and the hooks that it is about. */
interface Target {
  readonly owner: string | null
  readonly root: string | null
  readonly hooks: ReadonlyArray<Hook>
}

const everywhere: Target = { owner: null, root: null, hooks: [] }

const served = ({ repo: open, profile }: Session) =>
  Effect.gen(function* () {
    const repo = yield* open
    const verdict = yield* verdictOn(profile, repo)
    if (verdict.layout === null) return yield* invalid(`git finds no repository at ${repo.root}; see \`vcs doctor\`.`)
    const hooks = (yield* findHooks(profile, verdict, everyHook)).filter(({ kind }) => kind !== "lfs")
    return { owner: verdict.layout.commonDir, root: repo.root, hooks }
  })

/** Undefined without a terminal, and for an empty answer. */
const askAtTerminal = (question: string) =>
  Effect.gen(function* () {
    const { stdin: input, stderr: output } = yield* Process
    if (!input.isTTY || !output.isTTY) return undefined
    output.write(`${question}\n`)
    const lines = yield* Effect.acquireRelease(
      Effect.sync(() => createInterface({ input, terminal: false })),
      (opened) => Effect.sync(() => opened.close()),
    )
    output.write("Type run or skip, or nothing to leave it as it is: ")
    const answer = yield* Effect.async<string>((resume) => {
      lines.once("line", (line) => resume(Effect.succeed(line))).once("close", () => resume(Effect.succeed("")))
    })
    return yield* readChoice("The answer", answer.trim() || undefined, hookChoices)
  }).pipe(Effect.scoped)

const UNCHOSEN =
  "Where a hook could veto a write, the server and the extension ask or refuse; choose with --hooks run or --hooks skip."

export const trust = subcommand({
  words: "trust",
  description:
    "Show or choose whether the MCP server and the extension run git hooks, in all of a repository's worktrees.",
  example: "--hooks run",
  input: Schema.Struct({
    hooks: optional(choice(hookChoices, "Run hooks, or skip them")),
    global: flag("For every repository that has no choice of its own"),
    revoke: flag("Forget the choice"),
    json: flag("Print the hooks and the choice as JSON"),
    ...GlobalFlags.pick("directory", "help").fields,
  }),
  run: (flags) =>
    Effect.gen(function* () {
      const { hooks: named, revoke: revokes } = flags
      if (named !== undefined && revokes) return yield* invalid("Give --hooks or --revoke, not both.")
      // The repository is not trusted yet.
      const session = yield* makeSession({ ...(yield* commandSettings(flags)), trustRepo: false })
      const { approvals } = session
      const { owner, root, hooks }: Target = flags.global ? everywhere : yield* served(session)

      const report = Effect.map(approvals.effective(owner), ({ hooks: choice, global }) => {
        const scope = choice && (global ? "global" : "repository")
        if (flags.json) {
          const found = hooks.map(({ event, source }) => ({ event, source }))
          return JSON.stringify({ root, found, hooks: choice ?? null, scope: scope ?? null })
        }
        const where = global ? "wherever a repository has no choice of its own" : `in ${root}`
        return harmless(
          joined(
            "\n",
            ...hooks.map(({ event, source }) => inline(`${event}: ${source}`)),
            root !== null && hooks.length === 0 && "There are no hooks here.",
            choice === undefined ? UNCHOSEN : inline(`The server and the extension ${choice} hooks ${where}.`),
          ),
        )
      })

      if (revokes) yield* approvals.revoke(owner)
      if (named !== undefined) yield* approvals.save(owner, { hooks: named })
      yield* Effect.flatMap(report, print)
      if (revokes || named !== undefined || flags.json || (root !== null && hooks.length === 0)) return 0
      const answer = yield* askAtTerminal(hookQuestion(root, []))
      if (answer !== undefined)
        yield* Effect.zipRight(approvals.save(owner, { hooks: answer }), Effect.flatMap(report, print))
      return 0
    }),
})
