// What the contract suite needs from a platform, and what its cases are written with.
import { Chunk, Effect, Schedule, type Scope, Stream } from "effect"
import { expect } from "vitest"
import type { ForgeErrorReason } from "../../../src/forge/ForgeError.js"
import type { Listing } from "../../../src/forge/listing.js"
import type { RepositoryName } from "../../../src/forge/model.js"
import type { Forge, ForgeHost } from "../../../src/forge/service.js"

export type Account = "owner" | "reviewer" | "anonymous" | "rejected"

/** A commit on a branch. A new branch starts at `main`, and a null file is deleted. */
export interface SeedCommit {
  readonly branch: string
  readonly files: Record<string, string | null>
  readonly message?: string
}

/** A new public repository of `owner`, with a README on `main`, where `reviewer` may write. */
export interface Seeded {
  readonly repository: RepositoryName
  /** Gives the id of the last commit. */
  readonly push: (...commits: Array<SeedCommit>) => Effect.Effect<string>
  readonly createLabels: (...names: Array<string>) => Effect.Effect<unknown>
  readonly createMilestones: (...titles: Array<string>) => Effect.Effect<unknown>
  readonly postStatus: (sha: string, name: string, state: "success" | "failure" | "pending") => Effect.Effect<unknown>
  /** Makes an organisation of `owner`, and gives its name. */
  readonly createOrganisation: () => Effect.Effect<string>
  readonly hasBranch: (name: string) => Effect.Effect<boolean>
  /** Lets nothing into `main` until the named check passes. */
  readonly requireCheck: (name: string) => Effect.Effect<unknown>
}

export interface Harness {
  /** The users are called `owner` and `reviewer`. `rejected` has a token that the server does not know. */
  readonly connect: (account: Account) => Effect.Effect<ForgeHost, unknown, Scope.Scope>
  readonly seed: () => Effect.Effect<Seeded>
}

/** One repository, as its owner (`forge`) and as others see it. */
export interface World extends Seeded {
  readonly forge: Forge
  readonly as: (account: Account) => Effect.Effect<Forge, unknown, Scope.Scope>
}

export type Cases = Record<string, (world: World) => Generator<unknown, void, never>>

/** More than two pages on Gitea, and more than one on GitHub and GitLab. */
export const many = Array.from({ length: 123 }, (_, index) => `n${String(index).padStart(3, "0")}`)

export const all = <A>(listing: Listing<A>) => Effect.map(listing.page(), ({ items }) => items)

export const pluck = <A, K extends keyof A>(listing: Listing<A>, key: K) =>
  Effect.map(all(listing), (items) => items.map((item) => item[key]))

/** Expects a failure for this reason, and gives its message. */
export const fails = <A, E>(effect: Effect.Effect<A, E>, reason: ForgeErrorReason) =>
  Effect.map(Effect.either(effect), (outcome) => {
    expect(outcome).toMatchObject({ _tag: "Left", left: { _tag: "ForgeError", reason } })
    return (outcome as { left: Error }).left.message
  })

/** Waits for what a forge does in the background. */
export const eventually = <A, E>(effect: Effect.Effect<A, E>, check: (value: A) => void) =>
  effect.pipe(
    Effect.tap((value) => Effect.try({ try: () => check(value), catch: (error) => error })),
    Effect.retry(Schedule.upTo(Schedule.spaced("200 millis"), "40 seconds")),
  )

/** The stream, the whole, and pages that straddle the server's own all give each item once, in order. */
export const expectPaged = <A>(listing: Listing<A>, key: keyof A, expected: ReadonlyArray<unknown>) =>
  Effect.gen(function* () {
    expect(Chunk.toArray(yield* Stream.runCollect(listing.stream)).map((item) => item[key])).toEqual(expected)
    const walked = []
    for (let offset: number | null = 0; offset !== null; ) {
      const page = yield* listing.page({ offset, limit: 61 })
      expect(page.items).toHaveLength(Math.min(61, expected.length - offset))
      expect([null, expected.length]).toContain(page.total)
      walked.push(...page.items.map((item) => item[key]))
      offset = page.nextOffset
    }
    expect(walked).toEqual(expected)
  })

/** Pushes a branch and opens a pull request from it. */
export const openPull = (
  { forge, push }: World,
  branch: string,
  files: SeedCommit["files"] = { [branch]: "a\nb\nc\n" },
) => Effect.zipRight(push({ branch, files }), forge.pulls.create({ title: `Add ${branch}`, source: branch }))
