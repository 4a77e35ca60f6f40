/** GitHub and GitHub Enterprise Server: as a forge, and as a client for what only they have. */

import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import { cachedSuccess } from "../../process/cache.js"
import { authStatus, makeHost } from "../common/host.js"
import { MaybeText } from "../common/wire.js"
import type { ForgeEffect } from "../ForgeEffect.js"
import type { RepositoryName } from "../model.js"
import type { ForgeHost } from "../service.js"
import { type Api, makeApi } from "../transport/api.js"
import { ForgeTransport, type Request, type Response } from "../transport/service.js"
import { type Runs, runs, type Workflows, workflows } from "./actions.js"
import { ci } from "./ci.js"
import { commits, refs } from "./commits.js"
import { files, templates } from "./files.js"
import { issues } from "./issues.js"
import { labels } from "./metadata.js"
import { pulls } from "./pulls.js"
import { releases } from "./releases.js"
import { fork, repositories, users, viewer, viewRepository } from "./repositories.js"
import { threads } from "./reviews.js"
import { code } from "./search.js"
import { makeRepoApi, unsupported } from "./server.js"

export type { DispatchOptions, Runs, Workflow, Workflows } from "./actions.js"

const Meta = Schema.Struct({ installed_version: MaybeText })

// Only Enterprise Server has a version.
const serverVersion = (api: Api): ForgeEffect<string | null> =>
  cachedSuccess(Effect.map(api.get(Meta, ["meta"]), (meta) => meta.installed_version))

/** The portable forge operations, on the GitHub server that a transport reaches. */
export const host = (transport: ForgeTransport): ForgeHost => {
  const api = makeApi(transport)
  const capabilities = Effect.map(serverVersion(api), (version) => ({ version, unsupported: unsupported(version) }))
  return makeHost(transport, {
    capabilities,
    viewer: viewer(api),
    users: users(api),
    repositories: repositories(api, authStatus(transport, viewer(api))),
    at: (repository) => {
      const repo = makeRepoApi(api, repository)
      return {
        view: viewRepository(repo),
        fork: fork(repo),
        labels: labels(repo),
        files: files(repo),
        refs: refs(repo),
        templates: templates(repo),
        code: code(repo),
        commits: commits(repo),
        issues: issues(repo),
        pulls: pulls(repo),
        threads: threads(repo),
        ci: ci(repo),
        releases: releases(repo),
      }
    },
  })
}

/** What only GitHub has. */
export interface GitHub {
  /** GitHub Actions in one repository. */
  readonly at: (repository: RepositoryName) => { readonly workflows: Workflows; readonly runs: Runs }
  /** Any REST or GraphQL call, unguarded. It fails on a status other than 2xx, and leaves the body as it came. */
  readonly api: (request: Request) => ForgeEffect<Response>
}

/** The tag of the GitHub client. */
export const GitHub: Context.Tag<GitHub, GitHub> = Context.GenericTag("vcs-toolkit/GitHub")

/** Makes the client on the transport in context. */
export const make: Effect.Effect<GitHub, never, ForgeTransport> = Effect.map(ForgeTransport, (transport) => {
  const api = makeApi(transport)
  const version = serverVersion(api)
  return {
    at: (repository) => {
      const repo = makeRepoApi(api, repository)
      return { workflows: workflows(repo, version), runs: runs(repo) }
    },
    api: api.send,
  }
})

/** Provides the client. */
export const layer: Layer.Layer<GitHub, never, ForgeTransport> = Layer.effect(GitHub, make)
