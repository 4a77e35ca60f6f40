import * as Effect from "effect/Effect"
import { flag, type ProcessEffect } from "../git/command.js"
import { branchName, remoteName } from "../git/refName.js"
import { positional } from "../process/arguments.js"
import { type Argument, type Commands, revsets } from "./command.js"
import { exact, quote } from "./quote.js"
import { existingName, listRefs, type Ref, readRefs } from "./refs.js"
import { status } from "./status.js"

/** Allows a bookmark to move to a commit that does not descend from its target. */
export interface MoveOptions {
  readonly allowBackwards?: boolean | undefined
}

/** Bookmarks. Names are exact, never patterns. As in jj, removing one that does not exist is a success. */
export interface Bookmarks {
  /** Local and remote bookmarks that have a target, by name. */
  readonly list: ProcessEffect<ReadonlyArray<Ref>>
  /** The local bookmarks that no other bookmark's history separates from the working copy. */
  readonly nearest: ProcessEffect<ReadonlyArray<string>>
  readonly create: (name: string, revision: string) => ProcessEffect<void>
  /** Creates or moves. */
  readonly set: (name: string, revision: string, options?: MoveOptions) => ProcessEffect<void>
  readonly move: (name: string, revision: string, options?: MoveOptions) => ProcessEffect<void>
  readonly rename: (oldName: string, newName: string) => ProcessEffect<void>
  /** Also marks the bookmark for deletion on its remotes. */
  readonly delete: (name: string) => ProcessEffect<void>
  /** Removes the local bookmark and stops tracking its remote ones. */
  readonly forget: (name: string) => ProcessEffect<void>
  readonly track: (name: string, remote: string) => ProcessEffect<void>
  readonly untrack: (name: string, remote: string) => ProcessEffect<void>
}

/**
 * jj cannot export a conflicted bookmark, so going back to one leaves git's branch where it was. jj would take that for
 * a move made with git, and abandon the bookmark's own commits. This puts the branch where jj believes it to be.
 */
export const resetConflictedGitBranches = (
  jj: Commands,
  git: (args: ReadonlyArray<string>) => ProcessEffect<unknown>,
): ProcessEffect<void> =>
  Effect.gen(function* () {
    const refs = yield* readRefs(jj.readOnly(), ["bookmark", "list", "--conflicted"])
    const exported = refs.flatMap(({ name, remote, targets: [id] }) =>
      remote === "git" && id !== undefined ? [["update-ref", `refs/heads/${name}`, id]] : [],
    )
    if (exported.length > 0) yield* Effect.zipRight(Effect.forEach(exported, git), jj.write("git", "import"))
  })

// A new name must be one that git can store; an existing one need not be.
const checkedName = (name: string) => Effect.map(branchName(name), quote)

/** The flag that picks one remote where jj takes a pattern. */
export const onRemote = (remote: string): Argument =>
  Effect.map(remoteName(remote), (name) => `--remote=${exact(name)}`)

export const bookmarks = (jj: Commands): Bookmarks => {
  const write = (command: string, ...args: ReadonlyArray<Argument>) => jj.write("bookmark", command, ...args)
  const named = (name: string) => existingName("bookmark name", name)
  return {
    list: listRefs(jj, ["bookmark", "list", "--all-remotes"]),
    nearest: Effect.map(status(jj)(), ({ nearest }) => nearest),
    create: (name, revision) => write("create", checkedName(name), revsets("-r", revision)),
    set: (name, revision, { allowBackwards } = {}) =>
      write("set", checkedName(name), revsets("-r", revision), flag("--allow-backwards", allowBackwards)),
    move: (name, revision, { allowBackwards } = {}) =>
      write("move", named(name), revsets("--to", revision), flag("--allow-backwards", allowBackwards)),
    rename: (oldName, newName) =>
      write("rename", Effect.map(positional("bookmark name", oldName), quote), checkedName(newName)),
    delete: (name) => write("delete", named(name)),
    forget: (name) => write("forget", named(name)),
    track: (name, remote) => write("track", named(name), onRemote(remote)),
    untrack: (name, remote) => write("untrack", named(name), onRemote(remote)),
  }
}
