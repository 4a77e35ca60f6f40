import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { targetCommit, uploadAll } from "../common/releases.js"
import { type ForgeEffect, hasReason, refuse } from "../ForgeEffect.js"
import * as Listing from "../listing.js"
import type { Release, ReleaseFields, ReleaseSummary, Releases } from "../model.js"
import { maybe } from "../transport/api.js"
import type { RestRequest } from "../transport/service.js"
import { commits, refs } from "./commits.js"
import { defaultBranch, type ProjectApi } from "./server.js"
import * as Wire from "./wire.js"

const Link = Schema.Struct({ name: Wire.Text, url: Wire.Text })

const WireRelease = Schema.Struct({
  tag_name: Wire.Text,
  name: Wire.MaybeText,
  description: Wire.MaybeText,
  author: maybe(Wire.Person),
  released_at: Wire.MaybeText,
  assets: maybe(Schema.Struct({ links: maybe(Schema.Array(Link)) })),
  _links: maybe(Schema.Struct({ self: Wire.MaybeText })),
})

const toSummary = (release: typeof WireRelease.Type): ReleaseSummary => ({
  tag: release.tag_name,
  title: release.name,
  draft: false,
  prerelease: false,
  author: release.author?.username ?? null,
  publishedAt: release.released_at,
  url: release._links?.self ?? null,
})

const toRelease = (release: typeof WireRelease.Type): Release => ({
  ...toSummary(release),
  notes: release.description ?? "",
  assets: release.assets?.links ?? [],
})

/** A tag or a file's name in the few characters that the package registry takes. */
const packageSafe = (text: string): string =>
  text.replace(/[^\w.+-]|^\.|\.$|\.(?=\.)/gu, (character) => `_${Buffer.from(character).toString("hex")}`)

export const releases = (project: ProjectApi): Releases => {
  const { api, path, details, repository } = project
  const one = (request: RestRequest) => Effect.map(api.json(WireRelease, request), toRelease)
  const view = (tag: string) => one({ method: "GET", path: path("releases", tag) })

  const requirePlain = ({ draft, prerelease }: ReleaseFields): ForgeEffect<void> => {
    if (draft) return api.unsupported("releases.create:draft", "create the release when it is ready")
    return prerelease ? api.unsupported("releases.create:prerelease", "say so in the tag or the title") : Effect.void
  }

  // `ref` counts only for a tag that does not exist yet. A job's token may make releases, but not read the project.
  const refFor = (tag: string, target: string | undefined): ForgeEffect<string | undefined> =>
    Effect.matchEffect(details, {
      onSuccess: (found) =>
        target === undefined
          ? defaultBranch(found)
          : targetCommit({ commits: commits(project), refs: refs(project) }, tag, target),
      onFailure: (error) =>
        hasReason("NotFound", "Unauthenticated", "Forbidden")(error) ? Effect.succeed(target) : Effect.fail(error),
    })

  /** The API's root as users reach it, which is only known from an address that the server gives. */
  const publicRoot = ({ url }: Release): ForgeEffect<string> => {
    const [web] = url?.split("/-/releases/") ?? []
    if (web === undefined) return refuse("Unsupported", "This GitLab gives no address for a release; upgrade it.")
    const depth = repository.owner.split("/").length + 1
    return Effect.succeed(`${web.split("/").slice(0, -depth).join("/")}/api/v4`)
  }

  return {
    list: Listing.map(api.list(Schema.Array(WireRelease), path("releases")), toSummary),
    view,
    create: (tag, fields = {}) =>
      Effect.gen(function* () {
        yield* requirePlain(fields)
        const body = {
          tag_name: tag,
          ref: yield* refFor(tag, fields.target),
          name: fields.title,
          description: fields.notes,
        }
        return yield* one({ method: "POST", path: path("releases"), body })
      }),
    edit: (tag, fields) => {
      const body = { name: fields.title, description: fields.notes }
      // Every release is published already, and GitLab refuses an edit without fields.
      const isEmpty = body.name === undefined && body.description === undefined
      return Effect.zipRight(
        requirePlain(fields),
        isEmpty ? view(tag) : one({ method: "PUT", path: path("releases", tag), body }),
      )
    },
    // A release holds only links, so the files go into the project's package registry.
    upload: (tag, files) =>
      Effect.gen(function* () {
        const release = yield* view(tag)
        const root = yield* publicRoot(release)
        const taken = release.assets.map(({ name }) => name)
        yield* uploadAll(files, taken, ({ name, upload }) => {
          const stored = path("packages", "generic", "release-assets", packageSafe(tag), packageSafe(name))
          const body = { name, url: [root, ...stored.map(encodeURIComponent)].join("/"), link_type: "package" }
          return Effect.zipRight(
            api.send({ method: "PUT", path: stored, upload }),
            api.send({ method: "POST", path: path("releases", tag, "assets", "links"), body }),
          )
        })
        return yield* view(tag)
      }),
    delete: (tag) => one({ method: "DELETE", path: path("releases", tag) }),
  }
}
