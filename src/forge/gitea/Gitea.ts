/** Gitea and Forgejo: the portable `Forge` operations, and a client for the rest of their API. */
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { Answer } from "../answer.js"
import { makeHost } from "../common/host.js"
import * as Listing from "../listing.js"
import type { ForgeHost } from "../service.js"
import { ForgeTransport, type Response, type RestRequest } from "../transport/service.js"
import { users } from "./accounts.js"
import { ci } from "./ci.js"
import { commits, refs } from "./commits.js"
import { files } from "./files.js"
import { issues } from "./issues.js"
import { labels } from "./metadata.js"
import { pulls } from "./pulls.js"
import { releases } from "./releases.js"
import { fork, repositories, viewRepository } from "./repositories.js"
import { makeServer, makeTarget } from "./server.js"
import { templates } from "./templates.js"
import { threads } from "./threads.js"

/** The portable operations on the server that a transport reaches. */
export const host = (transport: ForgeTransport): ForgeHost => {
  const server = makeServer(transport)
  const viewer = Effect.map(server.viewer, ({ login }) => login)
  return makeHost(transport, {
    capabilities: server.capabilities,
    viewer,
    users: users(server),
    repositories: repositories(server),
    at: (repository) => {
      const target = makeTarget(server, repository)
      return {
        view: viewRepository(target),
        fork: fork(target),
        labels: labels(target),
        files: files(target),
        refs: refs(target),
        templates: templates(target),
        code: { search: () => Listing.unwrap(server.api.unsupported("code.search", "search a clone instead")) },
        commits: commits(target),
        issues: issues(target),
        pulls: pulls(target),
        threads: threads(target),
        ci: ci(target),
        releases: releases(target),
      }
    },
  })
}

/** What only Gitea and Forgejo have. */
export interface Gitea {
  /** Any call under `/api/v1`, which fails on every status but 2xx. */
  readonly api: (request: RestRequest) => Answer<Response>
}

/** The tag of the Gitea client. */
export const Gitea: Context.Tag<Gitea, Gitea> = Context.GenericTag("vcs-toolkit/Gitea")

/** A client on the current transport. */
export const make: Effect.Effect<Gitea, never, ForgeTransport> = Effect.map(ForgeTransport, (transport) => ({
  api: makeServer(transport).api.send,
}))

/** Provides the client. */
export const layer: Layer.Layer<Gitea, never, ForgeTransport> = Layer.effect(Gitea, make)
