import type { Operation } from "../Operation.js"
import { batchOf } from "./batch.js"
import { branchOperations } from "./branches.js"
import { commitOperations } from "./commit.js"
import { diffOperations } from "./diff.js"
import { fileOperations } from "./files.js"
import { historyOperations } from "./history.js"
import { integrateOperations } from "./integrate.js"
import { logOperations } from "./log.js"
import { patchOperations } from "./patch.js"
import { remoteOperations } from "./remotes.js"
import { revisionOperations } from "./revisions.js"
import { searchOperations } from "./search.js"
import { stackOperations } from "./stack.js"
import { stashOperations } from "./stash.js"
import { statusOperations } from "./status.js"
import { tagOperations } from "./tags.js"
import { undoOperations } from "./undo.js"
import { worktreeOperations } from "./worktrees.js"

/** Every operation on a repository. */
export const repoOperations: ReadonlyArray<Operation> = [
  ...statusOperations,
  ...diffOperations,
  ...logOperations,
  ...fileOperations,
  ...searchOperations,
  ...commitOperations,
  batchOf(() => repoOperations),
  ...branchOperations,
  ...tagOperations,
  ...remoteOperations,
  ...worktreeOperations,
  ...undoOperations,
  ...historyOperations,
  ...stashOperations,
  ...stackOperations,
  ...integrateOperations,
  ...patchOperations,
  ...revisionOperations,
]
