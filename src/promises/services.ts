// The services that get a Promise form. The build reads this type, so a new method or option needs nothing here.

import type { Git } from "../git/service.js"
import type { Jj } from "../jj/Jj.js"
import type { Repo } from "../repo/service.js"
import type { ReviewedForge } from "./forge.js"
import type { CommittingSandbox } from "./sandbox.js"

/** Each becomes a handle, wherever it appears. */
export interface Services {
  readonly Repo: Repo
  readonly Git: Git
  readonly Jj: Jj
  readonly Forge: ReviewedForge
  readonly Sandbox: CommittingSandbox
}
