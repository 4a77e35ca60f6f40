import * as Schema from "effect/Schema"
import { joined, type Paint, shortId, table } from "./text.js"

/** The further fields of a comparison on a forge. */
export const ComparedCommits = Schema.Struct({
  commits: Schema.Array(Schema.Struct({ id: Schema.String, subject: Schema.String })),
  totalCommits: Schema.Int,
})

export const comparedHeading = ({ commits, totalCommits }: typeof ComparedCommits.Type, paint: Paint): string =>
  joined(
    "\n",
    table(commits.map(({ id, subject }) => [paint("yellow", shortId(id)), subject])),
    totalCommits > commits.length && paint("dim", `and ${totalCommits - commits.length} earlier`),
  )
