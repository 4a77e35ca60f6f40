import { atLeast, parseVersion } from "../../process/version.js"
import type { Feature } from "../features.js"

// Reviewers are users. A branch is updated only by a rebase, a pipeline can only have its failed jobs retried, and a
// release is published or does not exist.
const lacking: ReadonlyArray<Feature> = [
  "pulls.edit:teamReviewers",
  "pulls.updateBranch:merge",
  "pulls.linkStack",
  "ci.rerun:all",
  "releases.create:draft",
  "releases.create:prerelease",
]

const introduced: ReadonlyArray<readonly [Feature, number, number]> = [
  ["pulls.files", 15, 7],
  ["pulls.diff", 15, 7],
  ["pulls.review:requestChanges", 17, 0],
]

/** What a version of GitLab cannot do. An unknown version is taken to be current. */
export const unsupported = (version: string | null): ReadonlyArray<Feature> => {
  const known = parseVersion(version ?? "")
  const tooNew = introduced.filter(([, major, minor]) => known !== null && !atLeast(known, major, minor))
  return [...tooNew.map(([feature]) => feature), ...lacking]
}
