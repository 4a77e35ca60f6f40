// The sandbox, with what the library offers as functions of one.
import * as Effect from "effect/Effect"
import type { NodeEffect } from "../operations/node.js"
import * as Repo from "../repo/Repo.js"
import * as Sandbox from "../testing/Sandbox.js"

/** A sandbox that can commit and open its repository. */
export interface CommittingSandbox extends Omit<Sandbox.Sandbox, "layer" | "at"> {
  /** The same sandbox, aimed at another directory. `..` is scratch space that goes away too. */
  readonly at: (path: string) => CommittingSandbox
  /** Its repository, in its environment. */
  readonly open: NodeEffect<Repo.Repo>
  /** Writes these files, by path, and commits them. Gives the commit's id. */
  readonly commit: (files: Readonly<Record<string, string | Uint8Array>>, message?: string) => NodeEffect<string>
  /** Makes a bare repository beside it, as the remote `name`. Default: `origin`. */
  readonly remote: (name?: string) => NodeEffect<CommittingSandbox>
}

const committing = (sandbox: Sandbox.Sandbox): CommittingSandbox => {
  const { layer, ...members } = sandbox
  return {
    ...members,
    at: (path) => committing(sandbox.at(path)),
    open: Effect.provide(Repo.make(sandbox.dir), layer),
    commit: (files, message) => Sandbox.commit(sandbox, files, message),
    remote: (name) => Effect.map(Sandbox.remote(sandbox, name), committing),
  }
}

/** What a sandbox starts with. */
export interface SandboxContents extends Sandbox.Options {
  /** The kind of its repository, which has no commits. Default: git. `none` leaves the directory empty. */
  readonly backend?: Repo.Backend | "none" | undefined
  /** jj: whether git can work in the same directory. Default: true. */
  readonly colocate?: boolean
}

export const makeSandbox = ({ backend = "git", ...options }: SandboxContents): NodeEffect<CommittingSandbox> =>
  Effect.map({ git: Sandbox.git, jj: Sandbox.jj, none: Sandbox.empty }[backend](options), committing)
