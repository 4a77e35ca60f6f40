import * as Effect from "effect/Effect"
import * as Feedback from "../../process/Feedback.js"
import { type ForgeEffect, hasReason, poll, refuse } from "../ForgeEffect.js"
import type { Repository, RepositoryName } from "../model.js"
import type { Forge } from "../service.js"
import { accountName } from "./names.js"

/** What a platform supplies for forking one repository. */
export interface ForkAdapter {
  readonly viewer: ForgeEffect<string>
  readonly view: (repository: RepositoryName) => ForgeEffect<Repository>
  /** `organisation` is undefined for the viewer's own account. Returns where the fork is. */
  readonly create: (organisation: string | undefined) => ForgeEffect<RepositoryName>
  /** Whether the forge has copied the commits yet. */
  readonly isReady: (fork: RepositoryName) => ForgeEffect<boolean>
}

const same = (a: string | null, b: string): boolean => a?.toLowerCase() === b.toLowerCase()

/** Forks under the same name, and waits for the copy. An unrelated repository of that name is refused. */
export const makeFork =
  (source: RepositoryName, { viewer, view, create, isReady }: ForkAdapter): Forge["repositories"]["fork"] =>
  ({ into } = {}) =>
    Effect.gen(function* () {
      const me = yield* viewer
      const owner = into === undefined ? me : accountName(into)
      if (same(owner, source.owner)) {
        return yield* refuse("Invalid", `${source.owner} already owns the repository; fork it into an organisation.`)
      }
      const there = yield* Effect.catchIf(view({ owner, name: source.name }), hasReason("NotFound"), () => Effect.void)
      if (there !== undefined && same(there.parent, `${source.owner}/${source.name}`)) {
        return yield* Effect.as(Feedback.notice("The fork was already there, and was left as it is."), there)
      }
      // A repository that has moved away is still found under its old name.
      if (there !== undefined && same(there.fullName, `${owner}/${source.name}`)) {
        return yield* refuse("Conflict", `${there.fullName} exists and is no fork of it; fork into another owner.`)
      }
      const fork = yield* create(same(owner, me) ? undefined : owner)
      if (!(yield* poll(isReady(fork), { while: (ready) => !ready, seconds: 30, intervalSeconds: 1 }))) {
        yield* Feedback.notice("The forge is still copying the commits; wait before you push to the fork.")
      }
      return yield* view(fork)
    })

/** The two parts of `owner/name`, where the owner may hold subgroups. */
export const splitFullName = (fullName: string): RepositoryName => {
  const slash = fullName.lastIndexOf("/")
  return { owner: fullName.slice(0, slash), name: fullName.slice(slash + 1) }
}
