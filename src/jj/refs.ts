// Bookmarks and tags, as jj lists and sets them.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { flag, type ProcessEffect } from "../git/command.js"
import { branchName, remoteName, tagName } from "../git/refName.js"
import { positional } from "../process/arguments.js"
import { atLeast, type Version } from "../process/version.js"
import { type Argument, type Commands, revsets } from "./command.js"
import { exact, quote } from "./quote.js"
import { status } from "./status.js"
import { list, rows, string, Texts, text, when } from "./template.js"

const Ref = Schema.Struct({
  name: Schema.String,
  remote: Schema.NullOr(Schema.String),
  targets: Texts,
  conflict: Schema.Boolean,
  tracked: Schema.Boolean,
})

/** A bookmark or tag, local when `remote` is null. It has one target unless it is conflicted. */
export interface Ref extends Schema.Schema.Type<typeof Ref> {}

const refRows = (version: Version) => {
  // From 0.47 a ref that is absent, or absent on one side, has an empty entry among its targets.
  const targets = atLeast(version, 0, 47) ? "self.added_targets().filter(|each_| each_)" : "self.added_targets()"
  return rows("bookmark list", Ref, {
    name: string("self.name()"),
    remote: when("self.remote()", string("self.remote()")),
    targets: list(targets, text("each_.commit_id()")),
    conflict: "self.conflict()",
    tracked: "self.tracked()",
  })
}

/** Every row that a bookmark or tag list prints. */
export const readRefs = (jj: Commands, args: ReadonlyArray<string>): ProcessEffect<ReadonlyArray<Ref>> =>
  Effect.flatMap(jj.version, (version) => jj.rows(refRows(version), args))

/** Runs a list command. It leaves out the remote "git", which is jj's record of the backing repository. */
export const listRefs = (jj: Commands, args: ReadonlyArray<string>): ProcessEffect<ReadonlyArray<Ref>> =>
  Effect.map(readRefs(jj, [...args, "--sort=name"]), (refs) =>
    refs.filter(({ remote, targets }) => remote !== "git" && targets.length > 0),
  )

/** The name of a ref that exists, as an exact pattern. */
const existingName = (label: string, name: string) => Effect.map(positional(label, name), exact)

/** Tags, which have no message in jj. */
export interface Tags {
  readonly list: ProcessEffect<ReadonlyArray<Ref>>
  readonly set: (
    name: string,
    revision: string,
    options?: { readonly allowMove?: boolean | undefined },
  ) => ProcessEffect<void>
  readonly delete: (name: string) => ProcessEffect<void>
}

export const tags = (jj: Commands): Tags => ({
  list: Effect.map(listRefs(jj, ["tag", "list"]), (refs) => refs.filter(({ remote }) => remote === null)),
  set: (name, revision, { allowMove } = {}) =>
    jj.write("tag", "set", Effect.map(tagName(name), quote), revsets("-r", revision), flag("--allow-move", allowMove)),
  delete: (name) => jj.write("tag", "delete", existingName("tag name", name)),
})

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
