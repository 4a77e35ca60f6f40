// The commands around a rewrite: what it reaches, and copying the notes.
import * as Effect from "effect/Effect"
import type { Answer, Plumbing, WritePlumbing } from "./command.js"
import { records } from "./records.js"
import { TRUNK_NAMES } from "./refs.js"
import type { Done } from "./write.js"

/** A ref by its full name. */
export interface Tip {
  readonly ref: string
  readonly id: string
  readonly current: boolean
}

/** The local branches, the default branch of each remote, and whether there are notes. */
export const listTips = (git: Plumbing) =>
  Effect.gen(function* () {
    const candidates = ["HEAD", ...TRUNK_NAMES]
    const patterns = ["refs/heads/", "refs/notes/", ...candidates.map((name) => `refs/remotes/*/${name}`)]
    const format = "--format=%(refname)%00%(objectname)%00%(HEAD)%00%(symref)"
    const rows = records((yield* git.run({ args: ["for-each-ref", format, ...patterns] })).stdout, "\n").map((row) => {
      const [ref = "", id = "", head, target = ""] = row.split("\0")
      return { ref, id, current: head === "*", target }
    })
    const under = (prefix: string) => rows.filter(({ ref }) => ref.startsWith(prefix))
    const remotes = new Set(under("refs/remotes/").map(({ ref }) => ref.slice(0, ref.lastIndexOf("/"))))
    const branches: ReadonlyArray<Tip> = under("refs/heads/").filter(({ target }) => target === "")
    const defaults: ReadonlyArray<Tip> = [...remotes].flatMap((remote) =>
      candidates
        .flatMap((name) => rows.filter(({ ref }) => ref === `${remote}/${name}`))
        .slice(0, 1)
        .map((row) => ({ ...row, ref: row.target || row.ref })),
    )
    return { branches, defaults, hasNotes: under("refs/notes/").length > 0 }
  })

/** The commits that `tips` reach and `bases` do not, each with its parents, and after them. */
export const commitsBetween = (
  git: Plumbing,
  bases: Iterable<string>,
  tips: Iterable<string>,
): Answer<ReadonlyMap<string, ReadonlyArray<string>>> => {
  const stdin = [...tips, ...Array.from(bases, (id) => `^${id}`), ""].join("\n")
  return Effect.map(
    git.run({ args: ["rev-list", "--parents", "--topo-order", "--reverse", "--ignore-missing", "--stdin"], stdin }),
    ({ stdout }) =>
      new Map(
        records(stdout, "\n").map((row) => {
          const [id = "", ...parents] = row.split(" ")
          return [id, parents]
        }),
      ),
  )
}

/** The newest commit that all of these reach, if there is one. */
export const sharedAncestors = (git: Plumbing, ids: ReadonlyArray<string>): Answer<ReadonlyArray<string>> =>
  Effect.map(git.run({ args: ["merge-base", "--octopus", ...ids], okExitCodes: [0, 1] }), ({ stdout }) =>
    records(stdout, "\n"),
  )

/** What a reflog says when notes have followed their commits. */
export const COPIED_NOTES = /^notes: Notes added by 'git notes copy'/

/** Gives new commits the notes of the old ones, from lines of `OLD NEW`. By itself git copies none unless told which. */
export const copyNotes = (git: WritePlumbing, pairs: string, { all }: { readonly all: boolean }): Done =>
  Effect.asVoid(
    git.run({
      args: ["notes", "copy", "--for-rewrite=rebase"],
      config: all ? { "notes.rewriteRef": "refs/notes/*" } : {},
      stdin: pairs,
    }),
  )
