import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Feedback from "../../process/Feedback.js"
import { type Asset, alreadyReleased, targetCommit, uploadAll } from "../common/releases.js"
import { Release, toRelease, toReleaseSummary, Asset as WireAsset } from "../common/wire.js"
import { type ForgeEffect, onStatus, refuse } from "../ForgeEffect.js"
import * as Listing from "../listing.js"
import type * as Model from "../model.js"
import type { RepoApi } from "../transport/api.js"
import { commits, refs } from "./commits.js"

const Tagged = Schema.Struct({
  repository: Schema.Struct({ release: Schema.NullOr(Schema.Struct({ id: Schema.String })) }),
})
const taggedQuery = `query($owner: String!, $name: String!, $tag: String!) {
  repository(owner: $owner, name: $name) { release(tagName: $tag) { id } }
}`

export const releases = (repo: RepoApi): Model.Releases => {
  const { api, path, repository } = repo
  const list = api.list(Schema.Array(Release), path("releases"))

  // One request that spares reading every release. A server or a token without GraphQL cannot rule a draft out.
  const mayHaveDraft = (tag: string): ForgeEffect<boolean> =>
    Effect.match(api.graphql(Tagged, { graphql: taggedQuery, variables: { ...repository, tag } }), {
      onSuccess: (data) => data.repository.release !== null,
      onFailure: () => true,
    })

  // The route by tag knows only published releases, and any number of drafts can name one tag.
  const withTag = (tag: string): ForgeEffect<ReadonlyArray<Release>> =>
    api.get(Release, path("releases", "tags", tag)).pipe(
      Effect.map((release) => [release]),
      onStatus([404], () =>
        Effect.flatMap(mayHaveDraft(tag), (may) =>
          may ? Listing.all(Listing.filter(list, (release) => release.tag_name === tag)) : Effect.succeed([]),
        ),
      ),
    )

  const find = (tag: string): ForgeEffect<Release> =>
    Effect.flatMap(withTag(tag.trim()), ([release, ...others]) => {
      if (release === undefined) return refuse("NotFound", `No release has the tag ${tag}; take one from their list.`)
      if (others.length === 0) return Effect.succeed(release)
      return refuse("Conflict", `${others.length + 1} drafts have the tag ${tag}; choose among them on GitHub.`)
    })

  const attach = (release: Release, { name, upload }: Asset) =>
    Effect.gen(function* () {
      // An upload that broke off leaves an empty asset, which holds the name.
      const stub = release.assets.find((asset) => asset.name === name && asset.state === "starter")
      if (stub?.id) yield* api.send({ method: "DELETE", path: path("releases", "assets", stub.id) })
      const request = { method: "POST", path: path("releases", release.id, "assets"), query: { name }, upload } as const
      const stored = yield* api.json(WireAsset, request)
      if (stored.name !== name) yield* Feedback.notice(`GitHub renamed ${name} to ${stored.name}.`)
    })

  return {
    list: Listing.map(list, toReleaseSummary),
    view: (tag) => Effect.map(find(tag), toRelease),
    create: (typed, { title, notes, draft, prerelease, target: rev } = {}) =>
      Effect.gen(function* () {
        const tag = typed.trim()
        if ((yield* withTag(tag)).length > 0) return yield* alreadyReleased(tag)
        const target_commitish = yield* targetCommit({ commits: commits(repo), refs: refs(repo) }, tag, rev)
        const body = { tag_name: tag, target_commitish, name: title, body: notes, draft, prerelease }
        return toRelease(yield* api.json(Release, { method: "POST", path: path("releases"), body }))
      }),
    edit: (tag, { title, notes, draft, prerelease }) =>
      Effect.flatMap(find(tag), ({ id, tag_name }) => {
        // A draft loses its tag in an edit that does not repeat it.
        const body = { tag_name, name: title, body: notes, draft, prerelease }
        return Effect.map(api.json(Release, { method: "PATCH", path: path("releases", id), body }), toRelease)
      }),
    upload: (tag, files) =>
      Effect.gen(function* () {
        const release = yield* find(tag)
        if (release.immutable && !release.draft) {
          return yield* refuse(
            "Conflict",
            `The release ${tag} is immutable; upload to a draft, and publish it afterwards.`,
          )
        }
        const taken = release.assets.flatMap(({ name, state }) => (state === "starter" ? [] : name))
        yield* uploadAll(files, taken, (asset) => attach(release, asset))
        return toRelease(yield* api.get(Release, path("releases", release.id)))
      }),
    delete: (tag) =>
      find(tag).pipe(
        Effect.tap(({ id }) => api.send({ method: "DELETE", path: path("releases", id) })),
        Effect.map(toRelease),
      ),
  }
}
