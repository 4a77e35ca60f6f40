/** The operations and options that some platform, version or transport lacks. All others work everywhere. */
export const features = [
  "code.search",
  "commits.compare",
  "commits.compare:patches",
  "issues.addLabels",
  "pulls.files",
  "pulls.diff",
  "pulls.edit:teamReviewers",
  "pulls.review:requestChanges",
  "pulls.review:startLine",
  "pulls.merge:auto+expectedHead",
  "pulls.merge:auto+deleteBranch",
  "pulls.updateBranch:merge",
  "pulls.linkStack",
  "pulls.addLabels",
  "threads.reply",
  "threads.resolve",
  "threads.unresolve",
  "ci.runs",
  "ci.jobs",
  "ci.log",
  "ci.rerun",
  "ci.rerun:all",
  "ci.rerun:failedOnly",
  "releases.create:draft",
  "releases.create:prerelease",
  "releases.upload",
] as const

/** An operation, as `group.method`, or one of its options, as `group.method:option`. */
export type Feature = (typeof features)[number]
