import type * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { Backend } from "./common.js"
import type { AroundWrite, Unchecked, Unlocked } from "./guard.js"
import type { Failure } from "./RepoError.js"
import type { Feature, Repo, RepoReads, RepoWrites } from "./service.js"
import type { Watchable } from "./watch/watch.js"

/**
 * What one version control system supplies for a `Repo`. Locking and watching are added around it, and paths reach
 * it checked: files are normalised, root-relative and inside the repository, and worktrees are absolute.
 */
export interface RepoBackend extends Watchable {
  readonly backend: Backend
  readonly client: Pick<Repo, "git" | "jj">
  /** The metadata directory that all worktrees share. The repository lock lives there. */
  readonly storeDir: string
  readonly features: Readonly<Record<Feature, boolean>>
  readonly methods: Unchecked<RepoReads> & Unlocked<RepoWrites>
  readonly aroundWrite: AroundWrite
  /** The backend of another worktree, with the same runner and settings. */
  readonly at: (root: string) => Effect.Effect<RepoBackend, Failure, Scope.Scope>
}
