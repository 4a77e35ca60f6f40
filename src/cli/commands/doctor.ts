// What a person needs to know when something does not work. Each part fails on its own.
import * as Arr from "effect/Array"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import { currentFiles } from "../../files/Files.js"
import * as Gh from "../../forge/clis/Gh.js"
import * as Glab from "../../forge/clis/Glab.js"
import * as Tea from "../../forge/clis/Tea.js"
import { auditDirectory } from "../../hardened/audit.js"
import type { Finding } from "../../hardened/findings.js"
import { resolveHost } from "../../operations/forge/target.js"
import type { Failure } from "../../operations/OperationError.js"
import { makeSession, type Session } from "../../operations/session.js"
import { byName } from "../../process/platform.js"
import * as Runner from "../../process/Runner.js"
import { formatVersion, parseVersion, type Version } from "../../process/version.js"
import { renderFields } from "../../render/render.js"
import { joined } from "../../render/text.js"
import type { Repo } from "../../repo/service.js"
import type { HookCall } from "../../repo/undo/undo.js"
import { version } from "../../version.js"
import { commandSettings, GlobalFlags } from "../flags.js"
import { subcommand } from "../Subcommand.js"
import { hostNames } from "../setup/hosts.js"
import type { Status } from "../setup/plan.js"
import { currentPaint, Process, print } from "../terminal.js"

const orProblem = <A, R>(part: Effect.Effect<A, Failure, R>) =>
  Effect.catchAll(part, ({ message }) => Effect.succeed({ problem: message }))

const found = <R>(probe: Effect.Effect<Version | null, Failure, R>) =>
  Effect.match(probe, {
    onSuccess: (known) => (known === null ? "unknown version" : formatVersion(known)),
    onFailure: (error) => (error._tag === "ProgramMissing" ? null : error.message),
  })

const versionOf = (program: string) =>
  Runner.current.pipe(
    // Inside a workspace, even `jj --version` adopts a config that came with the repository.
    Effect.flatMap((runner) => runner.run({ program, args: ["--version"], cwd: "/" })),
    Effect.map(({ stdout }) => parseVersion(stdout)),
  )

const tools = Effect.all(
  {
    vcs: Effect.succeed(version),
    node: Effect.succeed(process.versions.node),
    git: found(versionOf("git")),
    jj: found(versionOf("jj")),
    gh: found(Effect.flatMap(Gh.make(), (gh) => gh.version)),
    glab: found(Effect.flatMap(Glab.make(), (glab) => glab.version)),
    tea: found(Effect.flatMap(Tea.make(), (tea) => tea.version)),
  },
  { concurrency: "unbounded" },
)

const forge = (session: Session) =>
  Effect.gen(function* () {
    const { host, baseUrl, served } = yield* Effect.provide(resolveHost({}), session.services)
    const account = yield* orProblem(
      Effect.map(host.auth.status, ({ username, source }) => ({ account: username, tokenSource: source })),
    )
    return { platform: host.platform, server: baseUrl, repository: served[0]?.fullName, ...account }
  })

const setupPlan = Effect.promise(() => import("../setup/plan.js"))

const checkpoints = (repo: Repo) =>
  Effect.gen(function* () {
    const problem = (yield* setupPlan).pathProblem(yield* currentFiles, byName((yield* Process).env))
    return { lastHook: yield* repo.lastHook, ...(problem && { problem }) }
  })

const agents = (repo: Repo | null) =>
  Effect.gen(function* () {
    const { openSetup } = yield* setupPlan
    const { status } = yield* openSetup(repo, byName((yield* Process).env))
    const all = yield* Effect.forEach(hostNames, status)
    // Several hosts read one skill, which alone shows none of them to be set up.
    return all.filter(({ server, hooks, problem }) => server || hooks || problem !== undefined)
  })

const examine = (session: Session) =>
  Effect.all(
    {
      tools,
      repository: orProblem(Effect.map(session.repo, ({ backend, root }) => ({ backend, root }))),
      forge: orProblem(forge(session)),
      agents: Effect.map(Effect.allSuccesses([Effect.flatMap(session.repo, agents), agents(null)]), Arr.flatten),
      checkpoints: orProblem(Effect.flatMap(session.repo, checkpoints)),
      hardened: orProblem(
        Effect.map(auditDirectory(session.profile, session.settings.repo ?? "."), (findings) => ({ findings })),
      ),
    },
    { concurrency: "unbounded" },
  )

const describe = ({ setting, value, action, kinds }: Finding): string =>
  `${joined("=", setting, value)}: ${action === "refuse" ? `refuses ${kinds.join(", ")}` : "ignored"}\n`

const describeAgent = ({ host, scope, problem, ...parts }: Status): string => {
  const [missing, present] = Arr.partition(Object.entries(parts), ([, isThere]) => isThere)
  const again = `vcs setup ${host}${scope === "user" ? " --user" : ""}`
  const lacks = missing.length > 0 && `no ${missing.map(([part]) => part).join(" or ")}`
  const next = problem ?? (lacks && `run \`${again}\``)
  return `${host} (${scope}): ${joined("; ", present.map(([part]) => part).join(", "), lacks, next)}\n`
}

const describeHookCall = (call: HookCall | null, isSetUp: boolean): string => {
  if (call === null)
    return `None has arrived from an agent's hook${isSetUp ? "; start a new session, and approve the hooks if it asks" : ""}.`
  const [age] = Duration.format(
    Duration.seconds(Math.max(1, Math.round((Date.now() - Date.parse(call.date)) / 1000))),
  ).split(" ")
  return `The latest arrived from ${call.author} ${age} ago, at ${call.date}.`
}

export const doctor = subcommand({
  words: "doctor",
  description:
    "Show the tools, forge and account in use, the agents that are set up and their latest checkpoint, and what the hardened profile would refuse here.",
  input: GlobalFlags,
  run: (flags) =>
    Effect.gen(function* () {
      // A repository that needs a doctor may be one that should not be obeyed.
      const settings = { ...(yield* commandSettings(flags)), trustRepo: false, hooks: undefined }
      const report = yield* examine(yield* makeSession(settings))
      const hardened =
        "problem" in report.hardened
          ? report.hardened
          : report.hardened.findings.map(describe).join("") || "Nothing is refused or ignored.\n"
      const agents = report.agents.map(describeAgent).join("") || "None is set up; run `vcs setup`.\n"
      const isSetUp = report.agents.some(({ hooks }) => hooks)
      const arrivals = "lastHook" in report.checkpoints && describeHookCall(report.checkpoints.lastHook, isSetUp)
      const checkpoints = `${joined("\n", arrivals, report.checkpoints.problem)}\n`
      const paint = yield* currentPaint
      yield* print(
        flags.json ? JSON.stringify(report) : renderFields({ ...report, agents, checkpoints, hardened }, paint),
      )
      return 0
    }),
})
