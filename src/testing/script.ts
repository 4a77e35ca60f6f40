// What every scripted double does with its steps.
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"

/** How a double names its steps and calls in a failure. */
interface Wording<Step> {
  /** Such as "command". */
  readonly noun: string
  /** Such as "never ran". */
  readonly missed: string
  readonly show: (step: Step) => string
}

export interface Script<Step> {
  /** Uses up the first unused step that fits. Without one it throws, which in an Effect is a defect. */
  readonly take: (fits: (step: Step) => boolean, call: string) => Step
  /** Throws, and fails the test again at the end. */
  readonly fail: (fault: string) => never
}

/** Closing the scope dies if a step is unused or a call had none, since the code under test may have caught that. */
export const makeScript = <Step>(
  steps: ReadonlyArray<Step>,
  { noun, missed, show }: Wording<Step>,
): Effect.Effect<Script<Step>, never, Scope.Scope> =>
  Effect.gen(function* () {
    const unused = [...steps]
    const faults: Array<string> = []
    yield* Effect.addFinalizer(() => {
      const all = [...faults, ...unused.map((step) => `Expected ${noun} ${missed}: ${show(step)}`)]
      return all.length === 0 ? Effect.void : Effect.dieMessage(all.join("\n"))
    })
    const fail = (fault: string): never => {
      faults.push(fault)
      throw new Error(fault)
    }
    return {
      fail,
      take: (fits, call) => {
        const index = unused.findIndex(fits)
        const [step] = index === -1 ? [] : unused.splice(index, 1)
        return step ?? fail(`Unexpected ${noun}: ${call}`)
      },
    }
  })
