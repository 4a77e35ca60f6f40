import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Feedback from "../../process/Feedback.js"
import { ArgumentRefused, ProcessExit, UnparsableOutput } from "../../process/ProcessError.js"
import { retryTransient } from "../../process/retry.js"
import { flag } from "../command.js"
import { shortName } from "../plumbing/refs.js"
import { branchName, fullRef, refName, tagName } from "../refName.js"
import type { WriteContext } from "../write.js"
import { FETCH } from "./fetch.js"
import { advertisedRefs, endpoint, type NetworkEffect, progressFlag, type RemoteOrUrl, remoteUrls } from "./network.js"

/** What a push did to the remote's ref. */
export type PushOutcome = "created" | "updated" | "upToDate" | "forced" | "deleted"

/** Which branch to push, and how. */
export interface PushOptions {
  /** A local branch or, beside `remoteBranch`, `HEAD`, which may be detached. */
  readonly branch: string
  /** The branch's name on the remote. Default: the same. */
  readonly remoteBranch?: string | undefined
  readonly setUpstream?: boolean | undefined
  /** Overwrites the remote's branch, but only while it is at this whole commit id. */
  readonly forceIfAt?: string | undefined
  /** Refuses commits that point at a submodule's unpushed commit. */
  readonly checkSubmodules?: boolean | undefined
  /** Also sends the annotated tags in its history that the remote lacks. A notice names them. */
  readonly followTags?: boolean | undefined
  /** Also sends every tag. A notice names those that the remote lacked. */
  readonly tags?: boolean | undefined
  /** Has the remote take all the refs or none. Default: where several are named, or `tags`. */
  readonly atomic?: boolean | undefined
  /** Logs in and compares the refs, and sends and sets nothing. The `pre-push` hook runs, but none of the remote's. */
  readonly dryRun?: boolean | undefined
  /** Does not run the `pre-push` hook. */
  readonly skipHooks?: boolean | undefined
}

/** Where a push goes: a remote's name, or a URL. */
export type PushDestination = RemoteOrUrl

/** One ref of a push. */
export interface RefUpdate {
  /** A full ref, `HEAD` or a commit id. Null deletes the target. */
  readonly source: string | null
  /** A full ref. */
  readonly target: string
  /** Overwrites the target, but only while it is at this whole id or, for null, does not exist. */
  readonly forceIfAt?: string | null | undefined
}

/** What the repository that a push would reach has now. */
export interface RemoteState {
  /** The full ref of its default branch, or null when that has no commit or is not told. */
  readonly head: string | null
  /** The ids of `HEAD` and of the refs that were asked for, where they exist. */
  readonly ids: ReadonlyMap<string, string>
}

/** In a bare repository, the directory that a relative URL starts from. */
type From = { readonly cwd?: string | undefined }

/** How refs are pushed. */
export type SendOptions = Omit<PushOptions, "branch" | "remoteBranch" | "forceIfAt"> &
  From & {
    /** Further variables, which the `pre-push` hook inherits. */
    readonly env?: Readonly<Record<string, string>> | undefined
    /** Uploads the LFS content of these commits whatever the `pre-push` hook does, once that has passed. */
    readonly uploadLfs?: ReadonlyArray<string> | undefined
  }

/** A push sends what is named, whatever the user's settings say, and is never retried. A refusal names its reason. */
export interface PushWrites {
  /** Pushes one branch. */
  readonly push: (remote: RemoteOrUrl, options: PushOptions) => NetworkEffect<PushOutcome>
  readonly pushTag: (remote: RemoteOrUrl, name: string) => NetworkEffect<PushOutcome>
  readonly deleteRemoteBranch: (remote: RemoteOrUrl, name: string) => NetworkEffect<PushOutcome>
  /** Updates all the refs or none, and gives the outcomes in their order. */
  readonly pushRefs: (
    to: PushDestination,
    updates: ReadonlyArray<RefUpdate>,
    options?: SendOptions,
  ) => NetworkEffect<ReadonlyArray<PushOutcome>>
  /** Asks the push URL about some full refs. With `fetch`, also downloads their commits, moving no local ref. */
  readonly remoteState: (
    to: PushDestination,
    refs: ReadonlyArray<string>,
    options?: { readonly fetch?: boolean | undefined } & From,
  ) => NetworkEffect<RemoteState>
}

const outcomes: Readonly<Record<string, PushOutcome>> = {
  "*": "created",
  " ": "updated",
  "=": "upToDate",
  "+": "forced",
  "-": "deleted",
}

const refLines = (stdout: string) =>
  Array.from(stdout.matchAll(/^([*=+! -])\t[^\t]*:([^\t]+)\t(.*)$/gm), ([, mark = "", ref, summary]) => ({
    ref,
    outcome: outcomes[mark],
    summary: `${ref} ${summary}`,
  }))

// The reason for a refusal is on stdout, and an error's message comes from stderr. With no line for the ref, what is
// there comes from the pre-push hook.
const withReason = (error: ProcessExit): ProcessExit => {
  const { command, exitCode, stdout } = error
  const refs = refLines(stdout)
  // The other refs of an atomic push are refused only for the sake of the one that matters.
  const refused = refs.flatMap(({ outcome, summary }) => (outcome === undefined ? [summary] : []))
  const causes = refused.filter((summary) => !/\(atomic (push|transaction) fail\w+\)$/.test(summary))
  const refusals = causes.length > 0 ? causes : refused
  const parts = refs.length === 0 ? [stdout.trim(), error.stderr.trimEnd()] : [error.stderr.trimEnd(), ...refusals]
  return new ProcessExit({ command, exitCode, stdout, stderr: parts.filter((part) => part !== "").join("\n") })
}

const leaseFlag = ({ target, forceIfAt }: RefUpdate): Effect.Effect<ReadonlyArray<string>, ArgumentRefused> => {
  if (forceIfAt === undefined) return Effect.succeed([])
  return forceIfAt === null || /^[0-9a-f]{40,64}$/i.test(forceIfAt)
    ? Effect.succeed([`--force-with-lease=${target}:${forceIfAt ?? ""}`])
    : new ArgumentRefused({ label: "id", value: forceIfAt, problem: "is not a whole commit id" })
}

const refspec = ({ source, target }: RefUpdate) =>
  Effect.zipWith(source === null ? Effect.succeed("") : refName(source), fullRef(target), (from, to) => `${from}:${to}`)

// A remote that exists for one command. Its URL, which may hold a password, goes through the environment.
const PUSH_URL_REMOTE = "vcs-toolkit-push-url"

export const pushWrites = (context: WriteContext): PushWrites => {
  const { git } = context

  const pushRefs: PushWrites["pushRefs"] = (
    to,
    updates,
    {
      setUpstream,
      checkSubmodules,
      followTags,
      tags: everyTag,
      atomic,
      dryRun,
      skipHooks,
      cwd,
      env,
      uploadLfs = [],
    } = {},
  ) =>
    Effect.gen(function* () {
      // With no refspec, git would push what the settings name.
      if (updates.length === 0 && !everyTag) return []
      const [leases, refspecs] = [yield* Effect.forEach(updates, leaseFlag), yield* Effect.forEach(updates, refspec)]
      const { name, argument, options } = yield* endpoint(context, to, "push")
      const network = yield* options(name === null ? [] : [[`remote.${name}.mirror`, "false"]], env)
      const args = [
        ...["--porcelain", followTags ? "--follow-tags" : "--no-follow-tags"],
        `--recurse-submodules=${checkSubmodules ? "check" : "no"}`,
        ...flag("--tags", everyTag),
        ...flag("--atomic", atomic ?? (updates.length > 1 || everyTag)),
        ...flag("--set-upstream", setUpstream && !dryRun),
        ...leases.flat(),
        ...(yield* progressFlag),
        argument,
        ...refspecs,
      ]
      const run = (...args: ReadonlyArray<string>) =>
        git.run({ ...network, env: { ...env, ...network.env }, args, cwd })
      const push = (...flags: ReadonlyArray<string>) =>
        Effect.catchTag(run("push", ...flags, ...args), "ProcessExit", withReason)
      const uploads = yield* Effect.forEach(dryRun ? [] : uploadLfs, refName)
      // Nothing may be sent before the hook has passed, and no pointer before its content.
      if (uploads.length > 0) {
        yield* push("--dry-run", ...flag("--no-verify", skipHooks))
        yield* run("lfs", "push", argument, ...uploads)
      }
      const { stdout } = yield* push(
        ...flag("--dry-run", dryRun),
        ...flag("--no-verify", skipHooks || uploads.length > 0),
      )
      // There is a line for each push URL, and the pre-push hook's output comes before them.
      const isFollowedTag = ({ ref = "" }) =>
        ref.startsWith("refs/tags/") && !updates.some(({ target }) => target === ref)
      const [lines, followedTags] = Arr.partition(refLines(stdout), isFollowedTag)
      const tags = new Set(
        followedTags.flatMap(({ ref = "", outcome }) => (outcome === "upToDate" ? [] : shortName(ref))),
      )
      const were = dryRun ? "would be" : "were"
      if (tags.size > 0) yield* Feedback.notice(`These tags ${were} pushed too: ${[...tags].join(", ")}.`)
      return yield* Effect.forEach(updates, ({ target }) => {
        // A review server can answer with another ref than the one that was pushed.
        const own = updates.length === 1 ? lines : lines.filter(({ ref }) => ref === target)
        const outcome = (own.find(({ outcome }) => outcome !== "upToDate") ?? own[0])?.outcome
        return outcome === undefined
          ? new UnparsableOutput({ command: "git push", detail: "no line for the ref" })
          : Effect.succeed(outcome)
      })
    })

  const pushOne = (remote: RemoteOrUrl, update: RefUpdate, options?: SendOptions) =>
    Effect.flatMap(pushRefs(remote, [update], options), ([outcome]) => Effect.orDie(Effect.fromNullable(outcome)))

  const remoteState: PushWrites["remoteState"] = (to, refs, { fetch, cwd } = {}) =>
    Effect.gen(function* () {
      yield* Effect.forEach(refs, fullRef)
      const { name, argument, urls, options } = yield* endpoint(context, to, "push")
      const [url = argument] = urls
      const isSame = name === null || (yield* remoteUrls(context, name, "fetch"))[0] === url
      const remote = isSame ? argument : PUSH_URL_REMOTE
      const network = yield* options(isSame ? [] : [[`remote.${remote}.url`, url]])
      const { head, refs: all } = yield* advertisedRefs(context, { argument: remote, network }, ["HEAD", ...refs], cwd)
      // A pattern matches the end of a longer name too.
      const ids = new Map(all.filter(([ref]) => ref === "HEAD" || refs.includes(ref)))
      if (fetch && ids.size > 0) {
        const args = [...FETCH, "--no-prune", "--no-tags", "--no-write-fetch-head", remote, ...ids.keys()]
        yield* retryTransient(git.run({ ...network, args, cwd }))
      }
      return { head, ids }
    })

  const headRef = (name: string) => Effect.map(branchName(name), () => `refs/heads/${name}`)

  return {
    pushRefs,
    remoteState,
    push: (remote, { branch, remoteBranch = branch, forceIfAt, ...options }) =>
      Effect.gen(function* () {
        const source = branch === "HEAD" ? branch : yield* headRef(branch)
        if (remoteBranch === "HEAD") {
          const problem = "is no name for the remote's branch; give one as remoteBranch"
          return yield* new ArgumentRefused({ label: "branch name", value: remoteBranch, problem })
        }
        return yield* pushOne(remote, { source, target: yield* headRef(remoteBranch), forceIfAt }, options)
      }),
    pushTag: (remote, name) =>
      Effect.flatMap(tagName(name), () =>
        pushOne(remote, { source: `refs/tags/${name}`, target: `refs/tags/${name}` }),
      ),
    deleteRemoteBranch: (remote, name) =>
      Effect.flatMap(headRef(name), (target) => pushOne(remote, { source: null, target })),
  }
}
