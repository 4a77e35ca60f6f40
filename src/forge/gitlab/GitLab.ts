/** GitLab, hosted or self-managed: its `Forge`, and what only GitLab has. */
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { makeHost } from "../common/host.js"
import type { ForgeEffect } from "../ForgeEffect.js"
import type { RepositoryName } from "../model.js"
import type { ForgeHost } from "../service.js"
import { ForgeTransport, type Request, type Response } from "../transport/service.js"
import { ci } from "./ci.js"
import { commits, refs } from "./commits.js"
import { files, templates } from "./files.js"
import { issues } from "./issues.js"
import { labels } from "./metadata.js"
import { pulls } from "./pulls.js"
import { releases } from "./releases.js"
import { fork, listRepositories, viewRepository, viewUser } from "./repositories.js"
import { revokeApproval, threads } from "./reviews.js"
import { code } from "./search.js"
import { makeProjectApi, makeServerApi } from "./server.js"

/** The GitLab server that a transport reaches. */
export const host = (transport: ForgeTransport): ForgeHost => {
  const server = makeServerApi(transport)
  return makeHost(transport, {
    capabilities: server.capabilities,
    viewer: server.viewer,
    users: { view: (username) => viewUser(server, username) },
    repositories: { list: (options) => listRepositories(server, options?.owner) },
    at: (repository) => {
      const project = makeProjectApi(server, repository)
      return {
        view: viewRepository(project),
        fork: fork(project),
        labels: labels(project),
        files: files(project),
        refs: refs(project),
        templates: templates(project),
        code: code(project),
        commits: commits(project),
        issues: issues(project),
        pulls: pulls(project),
        threads: threads(project),
        ci: ci(project),
        releases: releases(project),
      }
    },
  })
}

/** What GitLab offers beyond `Forge`. */
export interface GitLab {
  /** The operations on one project. */
  readonly at: (repository: RepositoryName) => {
    /** Takes back the viewer's approval of a merge request. */
    readonly revokeApproval: (number: number) => ForgeEffect<void>
  }
  /** Sends any request as it is, so quick actions in its text do run. Fails on any status but 2xx. */
  readonly api: (request: Request) => ForgeEffect<Response>
}

/** The tag of the GitLab client. */
export const GitLab: Context.Tag<GitLab, GitLab> = Context.GenericTag("vcs-toolkit/GitLab")

/** A client on the transport in context. */
export const make: Effect.Effect<GitLab, never, ForgeTransport> = Effect.map(ForgeTransport, (transport) => {
  const server = makeServerApi(transport)
  return {
    at: (repository) => ({ revokeApproval: (number) => revokeApproval(makeProjectApi(server, repository), number) }),
    api: server.api.send,
  }
})

/** Provides the client. */
export const layer: Layer.Layer<GitLab, never, ForgeTransport> = Layer.effect(GitLab, make)
