// Random shell, git and jj commands with a hook's call or a checkpoint before each, and then a return to every moment.
import { expect } from "@effect/vitest"
import { Effect } from "effect"
import { random } from "../../faults/support.js"
import { finish, vcsBin } from "../../support/commands.js"
import { long } from "../../support/matrix.js"
import { open, real } from "../../support/repos.js"
import { base, sh } from "../../support/situations.js"
import { gits, hasTools } from "../../support/tools.js"
import { gitCommands, jjCommands, momentOnGit, momentOnJj, START, shellCommands, workspaces } from "./support.js"

const HISTORY = `${START}; git add .; git commit -qm start
  git checkout -qb side; sed -i 1s/^/side/ f; git commit -qam side
  git checkout -q main; sed -i 1s/^/main/ f; git commit -qam main; echo SECRET=1 >.env`

const SETTINGS = [
  ":",
  "git config core.autocrlf true",
  "git config core.fileMode false; git config core.splitIndex true",
]

const ownWrites = (repo, pick, n) => [
  repo.commit({ message: `own ${n}`, paths: ["."] }),
  repo.stash(),
  repo.unstash(),
  repo.restore({ paths: ["."] }),
  repo.createBranch("topic"),
  repo.deleteBranch("topic", { force: true }),
  repo.checkout(pick(["main", "side"])),
  repo.merge("side"),
  repo.undo(),
]

// jj cannot snapshot beside a name that is no UTF-8, and git takes `.jj` for one more ignored directory.
const besideJj = (commands) =>
  commands.map((it) =>
    it.replaceAll("\\351", "\\303\\251").replace("-qfdx", "$& -e .jj").replace("stash -q -a", "stash -q -u"),
  )

const onJj = (name, others) => ({
  name: `${name} jj`,
  skip: !hasTools,
  steps: (seed) => (seed === 1 ? 6 : 16),
  make: () =>
    Effect.flatMap(
      Effect.tap(base(), (box) => sh(box, HISTORY)),
      workspaces[name],
    ),
  moment: momentOnJj,
  files: (pick, n) => besideJj(shellCommands(pick, n)),
  commands: (pick, n) => besideJj(pick([jjCommands, ...others])(pick, n)),
  check: "jj status",
})

const kinds = [
  {
    name: "git",
    steps: (seed) => (seed === 1 ? 20 : 40),
    make: (seed) =>
      Effect.tap(base({ env: gits[seed % gits.length].env }), (box) =>
        sh(box, `${SETTINGS[seed % SETTINGS.length]}; ${HISTORY}`),
      ),
    moment: momentOnGit,
    files: shellCommands,
    commands: gitCommands,
    check: "git fsck --no-dangling --connectivity-only --no-reflogs",
  },
  onJj("colocated", [gitCommands]),
  onJj("plain", []),
  onJj("secondary", []),
]

const first = Number(process.env.VCS_TEST_SEED ?? 1)
const seeds = Array.from({ length: Number(process.env.VCS_TEST_SEEDS ?? 12) }, (_, at) => first + at)

for (const [on, seed] of kinds.filter(({ skip }) => !skip).flatMap((on) => seeds.map((seed) => [on, seed]))) {
  real(long(`returns to every moment on ${on.name}, of seed ${seed}, and redoes that`, seed > 1), function* () {
    const next = random(seed)
    const pick = (items) => items[Math.floor(next() * items.length)]
    const box = yield* on.make(seed)
    const repo = yield* open(box)

    const byHook = seed % 4 === 1
    const [moments, commands] = [[], []]
    for (let n = 0; n < on.steps(seed); n++) {
      const kind = next()
      const command = pick(kind < 0.45 ? on.files(pick, n) : on.commands(pick, n))
      const state = yield* on.moment(box)
      const call = { hook_event_name: "PreToolUse", cwd: box.dir, tool_name: "Bash", tool_input: { command } }
      if (byHook) yield* finish(box, process.execPath, [vcsBin, "hook", "claude"], JSON.stringify(call))
      else yield* repo.checkpoint({ author: "claude", next: command })
      moments.push({ n, date: new Date(), state })
      const own = kind > 0.88 ? Math.floor(next() * 9) : null
      commands.push(`${n}: ${own === null ? command : `own write ${own}`}`)
      yield* Effect.ignore(own === null ? box.run("sh", "-c", command) : ownWrites(repo, pick, n)[own])
    }

    for (const { n, date, state } of moments.toSorted(() => next() - 0.5)) {
      const why = `moment ${n} of\n${commands.join("\n")}\n`
      const left = n % 8 === 0 ? yield* on.moment(box) : null
      yield* Effect.mapError(repo.rewind(date), ({ message }) => new Error(`${message} At ${why}`))
      expect(yield* on.moment(box), why).toEqual(state)
      if (left === null) continue
      yield* repo.redo
      expect(yield* on.moment(box), `the redo of ${why}`).toEqual(left)
    }
    yield* sh(box, on.check)
  })
}
