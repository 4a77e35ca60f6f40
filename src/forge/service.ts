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
  /** The kind of server. Forgejo counts as `gitea`. */
  readonly platform: Model.Platform
  /** The server's version, and the features that it lacks. */
  readonly capabilities: ForgeEffect<Capabilities>
  /** Whether the server can do an operation, or take one of its options. */
  readonly supports: (feature: Feature) => ForgeEffect<boolean>
  readonly auth: {
    /** A missing or rejected token is a result, not a failure. */
    readonly status: ForgeEffect<Model.AuthStatus>
    /** Looks for the credential again, and pins what it finds. */
    readonly reload: ForgeEffect<Model.AuthStatus>
    /** The pinned token, for git to send to this same server. Null if there is none that git could use. */
    readonly token: ForgeEffect<Redacted.Redacted | null>
  }
  readonly users: {
    /** An account, by its user name. */
    readonly view: (username: string) => ForgeEffect<Model.User>
  }
  readonly repositories: {
    /** Those of a user, organisation or group. Default: the viewer's own. */
    readonly list: (options?: { readonly owner?: string | undefined }) => Listing<Model.RepositorySummary>
  }
  /** The same server and credential, for a repository. */
  readonly at: (repository: Model.RepositoryName) => Forge
}

/** One repository on GitHub, GitLab or Gitea. */
export interface Forge extends ForgeHost {
  /** Its owner and name. */
  readonly repository: Model.RepositoryName
  readonly repositories: ForgeHost["repositories"] & {
    /** Its description, default branch and clone URL, and the viewer's role in it. */
    readonly view: ForgeEffect<Model.Repository>
    /** Forks it into an organisation, or else the viewer's account. An existing fork is returned as it is. */
    readonly fork: (options?: { readonly into?: string | undefined }) => ForgeEffect<Model.Repository>
  }
  readonly labels: {
    /** Its labels, with those that it inherits from its organisation or groups. */
    readonly list: Listing<Model.Label>
  }
  readonly files: Model.Files
  readonly refs: Model.Refs
  readonly templates: {
    /** The templates for issues and pull requests. */
    readonly list: (options?: { readonly kind?: Model.ItemKind | undefined }) => Listing<Model.TemplateSummary>
    /** A template with its text, by the `path` that the list gives. */
    readonly view: (path: string) => ForgeEffect<Model.Template>
  }
  readonly code: {
    /** Searches the code of the default branch. */
    readonly search: (query: string) => Listing<Model.CodeMatch>
  }
  readonly commits: {
    /** The history of a revision, by default of the default branch. Newest first. */
    readonly list: (options?: {
      readonly rev?: string | undefined
      readonly path?: string | undefined
    }) => Listing<Model.CommitSummary>
    /** A commit with its message and its files. */
    readonly view: (sha: string) => ForgeEffect<Model.Commit>
    /** The commits and changes that `to` has since its merge base with `from`. */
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
