// What every platform's Forge must do, written once.

import { it } from "@effect/vitest"
import { Effect } from "effect"
import { branchCases } from "./branches.js"
import { checked } from "./checked.js"
import { contentCases } from "./contents.js"
import type { Account, Cases, Harness } from "./harness.js"
import { issueCases } from "./issues.js"
import { pullCases } from "./pulls.js"
import { repositoryCases } from "./repository.js"

const cases = { ...repositoryCases, ...contentCases, ...issueCases, ...pullCases, ...branchCases }
export type CaseName = keyof typeof cases

/** Runs a test in a repository of its own. */
export const inWorld = (harness: Harness, body: Cases[string], answered?: Set<string>) =>
  Effect.gen(function* () {
    const seeded = yield* harness.seed()
    const as = (account: Account) =>
      Effect.map(harness.connect(account), (host) => checked(host.at(seeded.repository), answered))
    yield* body({ ...seeded, as, forge: yield* as("owner") })
  })

type Selection = { readonly only?: ReadonlyArray<CaseName>; readonly except?: ReadonlyArray<CaseName> }

/** Declares the cases, or a selection by name. The set that it gives fills with the operations that answered. */
export const contract = (harness: Harness, { only, except = [] }: Selection = {}) => {
  const answered = new Set<string>()
  for (const name of only ?? (Object.keys(cases) as Array<CaseName>)) {
    if (!(name in cases)) throw new Error(`The contract has no case "${name}".`)
    if (!except.includes(name)) it.scopedLive(name, () => inWorld(harness, cases[name], answered), 600_000)
  }
  return answered
}
