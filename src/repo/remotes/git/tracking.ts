// A shallow clone's remote is set to fetch one branch. git takes no other for an upstream, even once it is fetched.
import * as Effect from "effect/Effect"
import type { Settings } from "../../../git/config.js"
import { setRef, shortName } from "../../../git/refs.js"
import { addFetchedBranches } from "../../../git/remotes.js"
import type { Writer } from "../../git/context.js"

/** Whether a remote is set to fetch some branches by name, and not this one. */
const leavesOut = (settings: Settings, remote: string, branch: string): boolean => {
  const sources = settings
    .filter(({ key }) => key === `remote.${remote}.fetch`)
    .map(({ value }) => (value ?? "").replace(/^\+|:.*/g, ""))
  const ref = `refs/heads/${branch}`
  const covers = (source: string) =>
    source.includes("*") ? ref.startsWith(source.replace(/\*.*/, "")) : ref === source
  return sources.length > 0 && !sources.some(covers)
}

// As a pattern, because a plain name would fail each `git fetch` once that branch is gone.
const track = ({ git }: Writer, remote: string, branch: string) => addFetchedBranches(git, remote, `${branch}*`)

/** Lets a branch that was fetched from a remote be checked out by its name. */
export const trackFetched = (writer: Writer, branch: string) =>
  Effect.gen(function* () {
    const { client } = writer
    const settings = yield* client.listConfig
    for (const { name } of yield* client.remotes) {
      if (!leavesOut(settings, name, branch)) continue
      if ((yield* client.resolveCommit(`refs/remotes/${name}/${branch}`)) !== null) yield* track(writer, name, branch)
    }
  })

/** Lets a branch that was just pushed be an upstream. */
export const trackPushed = (
  writer: Writer,
  settings: Settings,
  remote: string,
  { target, id }: { readonly target: string; readonly id: string },
) => {
  const branch = shortName(target)
  return leavesOut(settings, remote, branch)
    ? Effect.zipRight(track(writer, remote, branch), setRef(writer.git, `refs/remotes/${remote}/${branch}`, id))
    : Effect.void
}
