/** Gitea and Forgejo: the portable `Forge` operations, and a client for the rest of their API. */
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { makeHost } from "../common/host.js"
import type { ForgeEffect } from "../ForgeEffect.js"
import * as Listing from "../listing.js"
import type { ForgeHost } from "../service.js"
import { ForgeTransport, type Response, type RestRequest } from "../transport/service.js"
import { ci } from "./ci.js"
import { commits, refs } from "./commits.js"
import { files, templates } from "./files.js"
import { issues } from "./issues.js"
import { labels } from "./metadata.js"
import { pulls } from "./pulls.js"
import { releases } from "./releases.js"
import { fork, repositories, users, viewRepository } from "./repositories.js"
import { threads } from "./reviews.js"
import { makeRepoApi, makeServerApi } from "./server.js"

/** The portable operations on the server that a transport reaches. */
export const host = (transport: ForgeTransport): ForgeHost => {
  const server = makeServerApi(transport)
  const viewer = Effect.map(server.viewer, ({ login }) => login)
  return makeHost(transport, {
    capabilities: server.capabilities,
    viewer,
    users: users(server),
    repositories: repositories(server),
    at: (repository) => {
      const repo = makeRepoApi(server, repository)
      return {
        view: viewRepository(repo),
        fork: fork(repo),
        labels: labels(repo),
        files: files(repo),
        refs: refs(repo),
        templates: templates(repo),
        code: { search: () => Listing.unwrap(server.api.unsupported("code.search", "search a clone instead")) },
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

/** What only Gitea and Forgejo have. */
export interface Gitea {
  /** Any call under `/api/v1`, which fails on every status but 2xx. */
  readonly api: (request: RestRequest) => ForgeEffect<Response>
}

/** The tag of the Gitea client. */
export const Gitea: Context.Tag<Gitea, Gitea> = Context.GenericTag("vcs-toolkit/Gitea")

/** A client on the current transport. */
export const make: Effect.Effect<Gitea, never, ForgeTransport> = Effect.map(ForgeTransport, (transport) => ({
  api: makeServerApi(transport).api.send,
}))

/** Provides the client. */
export const layer: Layer.Layer<Gitea, never, ForgeTransport> = Layer.effect(Gitea, make)
