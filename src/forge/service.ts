import * as Context from "effect/Context"
import type * as Redacted from "effect/Redacted"
import type { ForgeEffect } from "./ForgeEffect.js"
import type { Feature } from "./features.js"
import type { Listing } from "./listing.js"
import type * as Model from "./model.js"

export type { Failure, ForgeEffect } from "./ForgeEffect.js"

/** The version of a server, and what it cannot do. */
export interface Capabilities {
  readonly version: string | null
  readonly unsupported: ReadonlyArray<Feature>
}

/** One forge server, before a repository is chosen. */
export interface ForgeHost {
  readonly platform: Model.Platform
  readonly capabilities: ForgeEffect<Capabilities>
  readonly supports: (feature: Feature) => ForgeEffect<boolean>
  readonly auth: {
    /** A missing or rejected token is a result, not a failure. */
    readonly status: ForgeEffect<Model.AuthStatus>
    /** Looks for the credential again, and pins what it finds. */
    readonly reload: ForgeEffect<Model.AuthStatus>
    /** The pinned token, for git to send to this same server. Null if there is none that git could use. */
    readonly token: ForgeEffect<Redacted.Redacted | null>
  }
  readonly users: { readonly view: (username: string) => ForgeEffect<Model.User> }
  readonly repositories: {
    /** Those of a user, organisation or group. Default: the viewer's own. */
    readonly list: (options?: { readonly owner?: string | undefined }) => Listing<Model.RepositorySummary>
  }
  /** The same server and credential, for a repository. */
  readonly at: (repository: Model.RepositoryName) => Forge
}

/** One repository on GitHub, GitLab or Gitea. */
export interface Forge extends ForgeHost {
  readonly repository: Model.RepositoryName
  readonly repositories: ForgeHost["repositories"] & {
    readonly view: ForgeEffect<Model.Repository>
    /** Forks it into an organisation, or else the viewer's account. An existing fork is returned as it is. */
    readonly fork: (options?: { readonly into?: string | undefined }) => ForgeEffect<Model.Repository>
  }
  /** With those that it inherits from its organisation or groups. */
  readonly labels: { readonly list: Listing<Model.Label> }
  readonly files: Model.Files
  readonly refs: Model.Refs
  readonly templates: {
    readonly list: (options?: { readonly kind?: Model.ItemKind | undefined }) => Listing<Model.TemplateSummary>
    readonly view: (path: string) => ForgeEffect<Model.Template>
  }
  readonly code: { readonly search: (query: string) => Listing<Model.CodeMatch> }
  readonly commits: {
    readonly list: (options?: {
      readonly rev?: string | undefined
      readonly path?: string | undefined
    }) => Listing<Model.CommitSummary>
    readonly view: (sha: string) => ForgeEffect<Model.Commit>
    readonly compare: (from: string, to: string) => ForgeEffect<Model.Comparison>
  }
  readonly issues: Model.Issues
  readonly pulls: Model.Pulls
  readonly threads: Model.Threads
  readonly ci: Model.Ci
  readonly releases: Model.Releases
}

/** The tag of the forge. */
export const Forge: Context.Tag<Forge, Forge> = Context.GenericTag("vcs-toolkit/Forge")
