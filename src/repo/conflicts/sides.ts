// The two sides of a stop, in plain words.
import * as Arr from "effect/Array"
import { TRUNK_NAMES } from "../../git/plumbing/refs.js"
import type { InProgress, Ref } from "../common.js"
import type { ConflictSides } from "./conflicts.js"

/** What a backend knows of a stop. */
export interface StopFacts {
  readonly operation: InProgress | null
  readonly branch: string | null
  /** The name of what is merged in, or of what a rebase goes onto. */
  readonly other?: string | undefined
  /** Of the commit that is being replayed, picked or reverted. */
  readonly subject?: string | undefined
  readonly progress?: { readonly step: number; readonly steps: number } | undefined
}

const MAX_SUBJECT = 100
const MAX_NAMES = 3

/** A commit's subject, for the middle of a sentence. */
export const quotedSubject = (subject = ""): string =>
  `"${subject.length > MAX_SUBJECT ? `${subject.slice(0, MAX_SUBJECT)}...` : subject}"`

/** The branches at a commit, since any may be the one that the user named. Without one, its short id. */
export const nameOf = (id: string, refs: ReadonlyArray<Ref>, branch: string | null): string => {
  const names = refs.flatMap((ref) => (ref.id === id && ref.name !== branch ? ref.name : []))
  const [trunks, others] = Arr.partition(names, (name) => !TRUNK_NAMES.includes(name.replace(/^[^/]+\//, "")))
  const [first = `commit ${id.slice(0, 10)}`, ...more] = [...trunks, ...others].slice(0, MAX_NAMES)
  return more.length === 0 ? first : `${first} (also ${more.join(", ")})`
}

const inWords = ({ operation, branch, other = "the other commit", subject, progress }: StopFacts) => {
  const [own, commit] = [
    branch === null ? "the commit that you are on" : `your branch ${branch}`,
    quotedSubject(subject),
  ]
  switch (operation) {
    case "rebase": {
      const earlier = (progress?.step ?? 1) > 1 ? ", with your earlier commits" : ""
      return { ours: `${other}, which the rebase goes onto${earlier}`, theirs: `your commit ${commit}` }
    }
    case "merge":
      return { ours: own, theirs: `${other}, which is being merged in` }
    case "cherryPick":
      return { ours: own, theirs: `the picked commit ${commit}` }
    case "revert":
      return { ours: own, theirs: `the state before the reverted commit ${commit}` }
    case "am":
      return { ours: own, theirs: "the patch" }
    default:
      return { ours: `what is committed on ${branch ?? "the head"}`, theirs: "your stashed or uncommitted edits" }
  }
}

export const toSides = (facts: StopFacts): ConflictSides => ({
  operation: facts.operation === "bisect" ? null : facts.operation,
  ...facts.progress,
  ...inWords(facts),
})
