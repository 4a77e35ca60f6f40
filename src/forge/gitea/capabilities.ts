import { atLeast, parseVersion } from "../../process/version.js"
import { type Feature, features } from "../features.js"

type Since = readonly [major: number, minor: number] | "never"

/** The first release with each feature that some release lacks. */
const since: Partial<Record<Feature, { readonly gitea: Since; readonly forgejo: Since }>> = {
  "code.search": { gitea: "never", forgejo: "never" },
  "commits.compare": { gitea: [1, 22], forgejo: [8, 0] },
  "commits.compare:patches": { gitea: "never", forgejo: "never" },
  "pulls.review:startLine": { gitea: "never", forgejo: "never" },
  "pulls.linkStack": { gitea: "never", forgejo: "never" },
  // A scheduled merge accepts the expected head, and then ignores it.
  "pulls.merge:auto+expectedHead": { gitea: "never", forgejo: "never" },
  "pulls.merge:auto+deleteBranch": { gitea: [1, 24], forgejo: [10, 0] },
  "threads.reply": { gitea: [1, 27], forgejo: [7, 0] },
  "threads.resolve": { gitea: [1, 26], forgejo: "never" },
  "threads.unresolve": { gitea: [1, 26], forgejo: "never" },
  "ci.runs": { gitea: [1, 25], forgejo: [12, 0] },
  "ci.jobs": { gitea: [1, 25], forgejo: [16, 0] },
  "ci.log": { gitea: [1, 24], forgejo: [16, 0] },
  "ci.rerun": { gitea: [1, 26], forgejo: [17, 0] },
  "ci.rerun:all": { gitea: [1, 26], forgejo: [17, 0] },
  "ci.rerun:failedOnly": { gitea: [1, 26], forgejo: "never" },
  "releases.upload": { gitea: [1, 22], forgejo: [7, 0] },
}

/** Forgejo has its own numbers, and appends the Gitea that it is compatible with: `15.0.2+gitea-1.22.0`. */
export const isForgejo = (version: string | null): boolean => version?.includes("+gitea-") ?? false

/** What a server of this version cannot do. An unknown version counts as the latest. */
export const unsupported = (version: string | null): ReadonlyArray<Feature> => {
  const parsed = parseVersion(version ?? "")
  const product = isForgejo(version) ? "forgejo" : "gitea"
  return features.filter((feature) => {
    const first = since[feature]?.[product]
    return first === "never" || (first !== undefined && parsed !== null && !atLeast(parsed, ...first))
  })
}
