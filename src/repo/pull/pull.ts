import type * as Effect from "effect/Effect"
import type { CredentialError } from "../../credentials/CredentialProvider.js"
import type { ConflictReads } from "../conflicts/conflicts.js"
import { withStop } from "../conflicts/stop.js"
import { type Guard, grouped, noPaths, type Unchecked, type Unlocked } from "../guard.js"
import type { FastForward, Integration } from "../integrate/integrate.js"
import type { Failure } from "../RepoError.js"
import type { RemoteOptions } from "../remotes/remotes.js"

/** What to pull, and how. Without `branch`, it is the current branch's upstream. */
export interface PullOptions extends RemoteOptions {
  /** `merges` keeps merge commits. Default: as `branch.NAME.rebase` or `pull.rebase` says, or else a merge. */
  readonly rebase?: boolean | "merges" | undefined
  /** `only` also holds for a rebase. Default: as `pull.ff` says, or else as for a merge. */
  readonly fastForward?: FastForward | undefined
}

/** Taking in a remote's branch. */
export interface PullWrites {
  /**
   * Fetches, and then merges or rebases, as one write for `undo`. A rebase leaves out the commits that were forced off
   * the remote, but for those that were made here.
   */
  readonly pull: (options?: PullOptions) => Effect.Effect<Integration, Failure | CredentialError>
}

/** A backend's methods, behind their guards. */
export const guardPull = (
  backend: Unchecked<ConflictReads> & Unlocked<PullWrites>,
  { check, read, write }: Guard,
): PullWrites => ({
  pull: (options) =>
    write({ description: "pull", standsAlone: true }, noPaths, () =>
      withStop(backend, { check, read })(grouped("pull", () => backend.pull(options))),
    ),
})
