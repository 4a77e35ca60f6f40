import type * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { AroundWrite, Unchecked, Unlocked } from "./guard.js"
import type { Backend } from "./model.js"
import type { Failure } from "./RepoError.js"
import type { Feature, Repo, RepoReads, RepoWrites } from "./service.js"

/** The reads that watching repeats. They change nothing, not even what a backend records as it reads. */
export type QuietReads = Pick<RepoReads, "info" | "snapshot" | "branches" | "listFiles">

/**
 * What one version control system supplies for a `Repo`. Locking and watching are added around it, and paths reach
 * it checked: files are normalised, root-relative and inside the repository, and worktrees are absolute.
 */
export interface RepoBackend {
  readonly backend: Backend
  readonly root: string
  readonly client: Pick<Repo, "git" | "jj">
  /** The metadata directory that all worktrees share. The repository lock lives there. */
  readonly storeDir: string
  /** Metadata directories whose file events can mean a change. */
  readonly watchDirs: ReadonlyArray<string>
  readonly features: Readonly<Record<Feature, boolean>>
  readonly methods: Unchecked<RepoReads> & Unlocked<RepoWrites>
  readonly aroundWrite: AroundWrite
  readonly quietReads: Effect.Effect<QuietReads, Failure, Scope.Scope>
  /** The backend of another worktree, with the same runner and settings. */
  readonly at: (root: string) => Effect.Effect<RepoBackend, Failure, Scope.Scope>
}
