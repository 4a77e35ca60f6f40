import type * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { CredentialError } from "../../credentials/CredentialProvider.js"
import type { FetchedMergeBase, MergeBaseOptions } from "../../git/client/shallow.js"
import { named } from "../../named.js"
import { MaybeText, type Ref, type RepoEffect, Text } from "../common.js"
import { type Guard, type Intent, noPaths, type Unchecked, type Unlocked } from "../guard.js"
import { type Failure, listed, quoted, repoError } from "../RepoError.js"

/** A remote. Its URL holds no credentials. */
export const Remote = Schema.Struct({ name: Text, url: Text })
export interface Remote extends Schema.Schema.Type<typeof Remote> {}

/** A ref that a fetch moved, named like `origin/main` or `tags/v1`. A null id is a branch that is gone. */
export const FetchedRef = Schema.Struct({ name: Text, id: MaybeText, previousId: MaybeText })
export interface FetchedRef extends Schema.Schema.Type<typeof FetchedRef> {}

/** What a fetch moved. */
export const Fetched = Schema.Struct({
  remote: Text,
  updated: Schema.Array(named<FetchedRef>(FetchedRef)),
})
export interface Fetched extends Schema.Schema.Type<typeof Fetched> {}

/** The commit that the remote's branch now has. */
export const Pushed = Schema.Struct({
  remote: Text,
  branch: Text,
  /** Where it went, when the settings name another ref than the branch of the same name. */
  ref: Schema.optional(Text),
  id: Text,
  outcome: Schema.Literal("created", "updated", "upToDate"),
})
export interface Pushed extends Schema.Schema.Type<typeof Pushed> {}

/** What a forced push did to a remote branch. Forcing `previousId` back takes it back. */
export const ForcePushed = Schema.Struct({
  ...Pushed.fields,
  id: MaybeText,
  previousId: MaybeText,
  outcome: Schema.Literal("created", "updated", "forced", "deleted", "upToDate"),
})
export interface ForcePushed extends Schema.Schema.Type<typeof ForcePushed> {}

/** The tags that the remote now has, and the branch that went with them. */
export const PushedTags = Schema.Struct({
  remote: Text,
  tags: Schema.Array(Schema.Struct({ name: Text, id: Text, outcome: Pushed.fields.outcome })),
  branch: Schema.NullOr(named<Pushed>(Pushed)),
})
export interface PushedTags extends Schema.Schema.Type<typeof PushedTags> {}

/** Where a branch is pushed. */
export interface PushTarget {
  readonly remote: string
  readonly ref: string
}

/** Picks a remote and a branch. Defaults: the current branch's remote, else `origin`, else the only one. */
export interface RemoteOptions {
  readonly remote?: string | undefined
  readonly branch?: string | undefined
}

/** What to fetch. */
export interface FetchOptions extends RemoteOptions {
  /** Brings every branch and prunes those that are gone, whatever the settings say, as of a clone of a single branch. */
  readonly everyBranch?: boolean | undefined
}

/** How to push a branch. */
export interface PushOptions extends RemoteOptions {
  /** Logs in and compares, and answers or fails as the push would. It changes nothing, and runs no hook on either side. */
  readonly dryRun?: boolean | undefined
}

/** How to force a push. */
export interface ForcePushOptions extends RemoteOptions {
  /** The id of the remote's tip, which is then discarded whoever made it. */
  readonly expected?: string | undefined
  /** Deletes the remote's branch, which must be named. The local one stays. */
  readonly delete?: boolean | undefined
}

/** Questions about remotes. */
export interface RemoteReads {
  /** The remotes, with their URLs. */
  readonly remotes: RepoEffect<ReadonlyArray<Remote>>
  /** Where `push` would send a branch: a remote's name or a URL, and the full ref there. */
  readonly pushTarget: (options?: RemoteOptions) => Effect.Effect<PushTarget, Failure | CredentialError>
  /** A remote's URL as it is written down, before `url.*.insteadOf` and without credentials. Null if it has none. */
  readonly configuredUrl: (remote: string) => RepoEffect<string | null>
}

/** Exchanging commits with remotes. */
export interface RemoteWrites {
  /** Adds a remote, and fetches nothing. A URL with a password is refused. */
  readonly addRemote: (name: string, url: string) => RepoEffect<Remote>
  /** Fetches what a remote is set to give, or one branch. */
  readonly fetch: (options?: FetchOptions) => Effect.Effect<Fetched, Failure | CredentialError>
  /** Fetches this many more commits behind each end of a shallow clone, with their tags. A complete one stays as it is. */
  readonly deepen: (
    commits: number,
    options?: Pick<RemoteOptions, "remote">,
  ) => Effect.Effect<void, Failure | CredentialError>
  /** Fetches all that a shallow clone's history lacks, with its tags. A complete one stays as it is. */
  readonly unshallow: (options?: Pick<RemoteOptions, "remote">) => Effect.Effect<void, Failure | CredentialError>
  /**
   * Fetches a remote's branch, by default its default one, and gives its merge base with `rev` or the head commit. A
   * shallow clone is deepened until the whole history could give no other answer.
   */
  readonly fetchMergeBase: (
    options?: MergeBaseOptions & Pick<RemoteOptions, "remote">,
  ) => Effect.Effect<FetchedMergeBase, Failure | CredentialError>
  /**
   * Fetches any ref, such as `refs/pull/7/head`, into a local branch. An existing branch is only ever fast-forwarded,
   * with the working copy if it is checked out. The remote's branch of the same name becomes its upstream.
   */
  readonly fetchRef: (options: {
    readonly remote: string
    readonly ref: string
    readonly branch: string
    /** Makes later pushes of the branch go to this ref of this remote, whatever its name. The ref is a full branch. */
    readonly track?: boolean | undefined
  }) => Effect.Effect<Ref, Failure | CredentialError>
  /** Pushes a branch (default: the current one) where git would, and sets its upstream if it has none. Never forced. */
  readonly push: (options?: PushOptions) => Effect.Effect<Pushed, Failure | CredentialError>
  /**
   * Replaces a remote branch, if each commit that this discards was rewritten or dropped here or has an exact copy in
   * the new history. Never the remote's default branch.
   */
  readonly forcePush: (options?: ForcePushOptions) => Effect.Effect<ForcePushed, Failure | CredentialError>
  /** The same for several branches, all or none. They go to the remote of the first. */
  readonly forcePushBranches: (
    branches: ReadonlyArray<string>,
    options?: Pick<RemoteOptions, "remote">,
  ) => Effect.Effect<ReadonlyArray<ForcePushed>, Failure | CredentialError>
  /** Pushes tags, with a branch if one is named, all or none. A tag that the remote has is never replaced. */
  readonly pushTags: (
    names: ReadonlyArray<string>,
    options?: RemoteOptions,
  ) => Effect.Effect<PushedTags, Failure | CredentialError>
}

/** The refusal of a fetch into a branch that would lose commits. */
export const cannotFastForward = (branch: string, ref: string) =>
  repoError("NotMerged", `The branch ${quoted(branch)} has commits that ${ref} lacks; rename or delete it first.`)

const alone = (description: string): Intent => ({ description, standsAlone: true })
const pushing = (description: string): Intent => ({ description, remote: true })

/** A backend's methods, behind their guards. */
export const guardRemotes = (
  backend: Unchecked<RemoteReads> & Unlocked<RemoteWrites>,
  { read, write }: Guard,
): RemoteReads & RemoteWrites => ({
  remotes: read(noPaths, () => backend.remotes),
  pushTarget: (options) => read(noPaths, () => backend.pushTarget(options)),
  configuredUrl: (remote) => read(noPaths, () => backend.configuredUrl(remote)),
  addRemote: (name, url) => write(alone(`add remote ${name}`), noPaths, () => backend.addRemote(name, url)),
  fetch: (options) => write(alone("fetch"), noPaths, () => backend.fetch(options)),
  deepen: (commits, options) => write(alone("deepen"), noPaths, () => backend.deepen(commits, options)),
  unshallow: (options) => write(alone("unshallow"), noPaths, () => backend.unshallow(options)),
  fetchMergeBase: (options) => write(alone("fetch"), noPaths, () => backend.fetchMergeBase(options)),
  fetchRef: (options) =>
    write(alone(`fetch ${options.ref} into ${options.branch}`), noPaths, () => backend.fetchRef(options)),
  push: (options) =>
    write({ description: `push ${options?.branch ?? "the current branch"}`, remote: !options?.dryRun }, noPaths, () =>
      backend.push(options),
    ),
  forcePush: (options) =>
    write(pushing(`force-push ${options?.branch ?? "the current branch"}`), noPaths, () => backend.forcePush(options)),
  forcePushBranches: (branches, options) =>
    write(pushing(`force-push ${listed(branches)}`), noPaths, () => backend.forcePushBranches(branches, options)),
  pushTags: (names, options) =>
    write(pushing(`push the tags ${listed(names)}`), noPaths, () => backend.pushTags(names, options)),
})
