// The commands of a rewrite that the public client lacks.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { type Authorship, splitPerson } from "../git/client/commit.js"
import type { ProcessEffect } from "../git/command.js"
import { orElseOnExit } from "../process/retry.js"
import type { Jj } from "./Jj.js"
import { onlyPaths, quote, union } from "./quote.js"

/** Gives a commit the files of another, or only those at `paths`. Its descendants keep their content. */
export const restoreInto = (
  jj: Jj,
  { from, into, paths }: { from: string; into: string; paths?: ReadonlyArray<string> },
): ProcessEffect<void> =>
  Effect.flatMap(onlyPaths(paths), (filesets) =>
    Effect.asVoid(jj.run(["restore", "--restore-descendants", `--from=${from}`, `--into=${into}`, ...filesets])),
  )

/** Inserts an empty parent with the same author below a commit, which keeps its change id and its bookmarks. */
export const insertEmptyParent = (jj: Jj, revision: string): ProcessEffect<void> =>
  Effect.asVoid(jj.run(["split", "-r", revision, "--insert-before", revision, "--message=", "none()"]))

/** Gives the working-copy commit the files of another and leaves the disk alone, which must hold those already. */
export const recordWorkingCopy = (jj: Jj, from: string): ProcessEffect<void> =>
  Effect.asVoid(jj.run(["--ignore-working-copy", "restore", `--from=${from}`, "--into=@"]))

/** Snapshots the working copy, and turns CRLF into LF in the files that it reads. */
export const snapshotWithLf = (jj: Jj): ProcessEffect<void> =>
  Effect.asVoid(jj.run(['--config=working-copy.eol-conversion="input"', "util", "snapshot"]))

/** Stops tracking what is at some paths. False if one is not ignored, since jj would then track it again at once. */
export const untrack = (jj: Jj, paths: ReadonlyArray<string>): ProcessEffect<boolean> =>
  onlyPaths(paths).pipe(
    Effect.flatMap((filesets) => Effect.as(jj.run(["file", "untrack", ...filesets]), true)),
    orElseOnExit(/not ignored/, false),
  )

/** Sets a commit's author, as `Name <email>`, or the author's date. */
export const setAuthor = (jj: Jj, revision: string, { author, date }: Authorship): ProcessEffect<void> => {
  const flags = [...(author ? [`--author=${author}`] : []), ...(date ? [`--author-timestamp=${date}`] : [])]
  return flags.length === 0 ? Effect.void : Effect.asVoid(jj.run(["metaedit", ...flags, "-r", revision]))
}

/** Sets a commit's committer, or the committer's date. Any later rewrite sets both anew. */
export const setCommitter = (
  jj: Jj,
  revision: string,
  { committer, committerDate }: Authorship,
): ProcessEffect<void> => {
  if (committer === undefined && committerDate === undefined) return Effect.void
  const person = splitPerson(committer)
  const env = {
    ...(person && { JJ_USER: person.name, JJ_EMAIL: person.email }),
    ...(committerDate && { JJ_TIMESTAMP: committerDate }),
  }
  return Effect.asVoid(jj.runRaw(["metaedit", "--force-rewrite", "-r", revision], { env, okExitCodes: [0] }))
}

// Each is in the command line twice, which Windows keeps short.
const REVSETS_AT_ONCE = 60

/** The newest commit of each revset, where it has one. */
export const firstOfEach = (jj: Jj, revsets: ReadonlyArray<string>): ProcessEffect<ReadonlyArray<string | undefined>> =>
  Effect.forEach(Arr.chunksOf(revsets, REVSETS_AT_ONCE), (some) => {
    const marks = some.map((revset) => `if(self.contained_in(${quote(revset)}), "1", "0")`)
    const template = `--template=concat(self.commit_id(), " ", ${marks.join(", ")}, "\\n")`
    return Effect.map(jj.run(["--ignore-working-copy", "log", "--no-graph", "-r", union(some), template]), (text) => {
      const rows = text.split("\n").map((row) => row.split(" "))
      return some.map((_, index) => rows.find(([, found]) => found?.[index] === "1")?.[0])
    })
  }).pipe(Effect.map(Arr.flatten))
