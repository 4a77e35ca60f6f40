// node changed-packages.mjs [BRANCH]
// Prints the packages that changed since the fork from the trunk, or from BRANCH. A shallow clone will do.
import { openRepo } from "vcs-toolkit/promises"

const repo = await openRepo()
const { id: from } = await repo.fetchMergeBase({ branch: process.argv[2] })
if (from === null) throw new Error("This commit shares no history with the trunk.")

const changes = await repo.diffStat({ from, to: "HEAD", namesOnly: true })
const paths = changes.flatMap(({ path, oldPath }) => [path, oldPath ?? path])
// The fork is asked too, so that a package which was removed counts.
const globs = ["/packages/*/package.json"]
const manifests = await Promise.all([from, "HEAD"].map((rev) => repo.listFiles({ rev, globs })))
const packages = new Set(manifests.flat().map((file) => file.replace(/\/package\.json$/, "")))
for (const dir of [...packages].sort()) {
  if (paths.some((path) => path.startsWith(`${dir}/`))) console.log(dir)
}
