import { TRUNK_NAMES } from "../../git/refs.js"

/** A branch on a remote or, with a null remote, here. */
interface Candidate {
  readonly remote: string | null
  readonly name: string
}

const rank = ({ remote }: Candidate): number => (remote === "origin" ? 0 : remote === null ? 2 : 1)

const best = (candidates: ReadonlyArray<Candidate>): string | undefined =>
  candidates.toSorted((a, b) => rank(a) - rank(b))[0]?.name

/** The branch that a remote has named as its default, or else one with a usual name. `origin` counts first. */
export const defaultBranchAmong = (
  heads: ReadonlyArray<Candidate>,
  branches: ReadonlyArray<Candidate>,
): string | null =>
  best(heads) ?? best(TRUNK_NAMES.flatMap((usual) => branches.filter(({ name }) => name === usual))) ?? null
