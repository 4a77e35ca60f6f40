import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { alreadyReleased, targetCommit, uploadAll } from "../common/releases.js"
import { onStatus, refuse } from "../ForgeEffect.js"
import * as Listing from "../listing.js"
import type * as Model from "../model.js"
import { commits, refs } from "./commits.js"
import type { GiteaRepo } from "./server.js"
import * as Wire from "./wire.js"
import { Release } from "./wire.js"

// An edit ignores empty notes, so a space stands for none.
const CLEARED = " "

// Gitea dates a draft as if it were published.
const publishedAt = ({ draft, published_at }: Release): string | null => (draft ? null : Wire.time(published_at))

const toSummary = (release: Release): Model.ReleaseSummary => ({
  ...Wire.toReleaseSummary(release),
  publishedAt: publishedAt(release),
})

const toRelease = (release: Release): Model.Release => ({
  ...Wire.toRelease(release),
  publishedAt: publishedAt(release),
  ...(release.body === CLEARED && { notes: "" }),
})

// What git refuses in a tag. Gitea answers it with a 500, whose cause only an administrator is told.
const NO_TAG = /[\p{Cc} ~^:?*[\\]|\.\.|@\{|\/\/|(^|\/)\.|\.lock(\/|$)|^[/-]|[/.]$/u

export const releases = (repo: GiteaRepo): Model.Releases => {
  const { api, path, requireFeature } = repo
  const read = (tag: string) => api.get(Release, path("releases", "tags", tag))
  return {
    list: Listing.map(api.list(Schema.Array(Release), path("releases")), toSummary),
    view: (tag) => Effect.map(read(tag), toRelease),
    create: (tag, { title, notes, draft, prerelease, target: rev } = {}) =>
      Effect.gen(function* () {
        if (NO_TAG.test(tag)) {
          return yield* refuse("Invalid", `${JSON.stringify(tag)} cannot name a tag; choose a name that git accepts.`)
        }
        const target_commitish = yield* targetCommit({ commits: commits(repo), refs: refs(repo) }, tag, rev)
        const body = { tag_name: tag, target_commitish, name: title, body: notes, draft, prerelease }
        const send = Effect.map(api.json(Release, { method: "POST", path: path("releases"), body }), toRelease)
        return yield* send.pipe(
          // Gitea's own words for this are "Release is has no Tag".
          onStatus([409], () => alreadyReleased(tag)),
          // Gitea records a pushed tag a moment later, in the table of releases, and a release made in that moment
          // fails. A tag has one row there, so sending again cannot make a second release.
          onStatus([500], (first) => Effect.mapError(send, () => first)),
        )
      }),
    edit: (tag, { title, notes, draft, prerelease }) =>
      Effect.flatMap(read(tag), ({ id }) => {
        const body = { name: title, body: notes === "" ? CLEARED : notes, draft, prerelease }
        return Effect.map(api.json(Release, { method: "PATCH", path: path("releases", id), body }), toRelease)
      }),
    upload: (tag, files) =>
      Effect.gen(function* () {
        yield* requireFeature("releases.upload", "attach the files in the browser")
        const { id, assets } = yield* read(tag)
        const taken = assets.map(({ name }) => name)
        yield* uploadAll(files, taken, ({ name, upload }) =>
          api.send({ method: "POST", path: path("releases", id, "assets"), query: { name }, upload }),
        )
        return toRelease(yield* read(tag))
      }),
    delete: (tag) =>
      read(tag).pipe(
        Effect.tap(({ id }) => api.send({ method: "DELETE", path: path("releases", id) })),
        Effect.map(toRelease),
      ),
  }
}
