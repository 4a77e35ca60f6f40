// Puts a profile before each command of a runner.
import { isDeepStrictEqual } from "node:util"
import * as Effect from "effect/Effect"
import { identity } from "effect/Function"
import * as Stream from "effect/Stream"
import * as Feedback from "../process/Feedback.js"
import { Untrusted } from "../process/ProcessError.js"
import { programName } from "../process/platform.js"
import type { Invocation, Runner } from "../process/Runner.js"
import { planGit } from "./git.js"
import { planJj } from "./jj.js"
import { makeJjScanner } from "./jjScan.js"
import type { Planned, Profile } from "./profile.js"

const plainRunners = new WeakMap<Runner, Runner>()

/** The runner behind any profiles, which an audit needs when `Runner.current` is a hardened one. */
export const plainRunner = (runner: Runner): Runner => plainRunners.get(runner) ?? runner

export const harden = (profile: Profile): Runner => {
  const { runner } = profile
  const scanJj = makeJjScanner(profile)

  const plan = (invocation: Invocation): Planned => {
    const program = programName(invocation.program)
    if (program === "git") return planGit(profile, invocation)
    if (program === "jj") return planJj(profile, scanJj, invocation)
    return Effect.succeed({ invocation, notices: [] })
  }
  const announced = (invocation: Invocation) =>
    Effect.tap(plan(invocation), ({ notices }) => Effect.forEach(notices, Feedback.notice))

  const hardened: Runner = {
    environment: runner.environment,
    programs: runner.programs,
    run: (original) =>
      announced(original).pipe(
        Effect.flatMap(({ invocation, explain = identity }) => Effect.mapError(runner.run(invocation), explain)),
        Effect.scoped,
      ),
    stream: (original) =>
      announced(original).pipe(
        Effect.map(({ invocation, explain = identity }) => Stream.mapError(runner.stream(invocation), explain)),
        Stream.unwrapScoped,
      ),
    open: (original) =>
      Effect.gen(function* () {
        const { invocation, basis, explain = identity } = yield* announced(original)
        const conversation = yield* runner.open(invocation)
        const unchanged = Effect.filterOrFail(
          basis?.now ?? Effect.void,
          (now) => isDeepStrictEqual(now, basis?.used),
          () => new Untrusted({ setting: null, message: "The repository's settings have changed; try again." }),
        )
        return {
          write: (request) => Effect.zipRight(unchanged, conversation.write(request)),
          read: Effect.mapError(conversation.read, explain),
        }
      }),
  }
  plainRunners.set(hardened, plainRunner(runner))
  return hardened
}
