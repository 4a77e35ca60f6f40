import * as Effect from "effect/Effect"
import { orElseOnExit } from "../../process/retry.js"
import { type RevOptions, revision } from "../arguments.js"
import { type Commands, flag, type Plumbing, type ProcessEffect } from "../command.js"
import { isoDate, outputLines, parseAll, records, requireParsed } from "../output.js"
import { parseRef, type Ref } from "../plumbing/refs.js"
import { tagName } from "../refName.js"
import { argv, type Done, messageText, optional, type WriteContext, write } from "../write.js"
import { type RevisionReads, requireCommit } from "./revisions.js"

/** Tags, in name order. */
export interface TagReads {
  readonly tags: ProcessEffect<ReadonlyArray<Ref>>
}

export const tagReads = (git: Commands): TagReads => ({
  // Older versions of for-each-ref peel only one level of a tag of a tag.
  tags: outputLines(git, { args: ["show-ref", "--tags", "--dereference"], okExitCodes: [0, 1] }).pipe(
    Effect.map((lines) => lines.map((line) => line.split(" "))),
    Effect.flatMap((rows) => requireParsed("show-ref", parseAll(rows, parseRef))),
    Effect.map((refs) => new Map(refs.map(({ name, id }) => [name.replace(/\^\{\}$/, ""), id]))),
    Effect.map((peeled) => Array.from(peeled, ([name, id]) => ({ name, id }))),
  ),
})

/** What a tag says, beside its name. */
export interface TagDetails {
  /** The tag's own object, or for a lightweight tag its commit. */
  readonly id: string
  /** What the tag itself points to. */
  readonly target: string
  /** When it was made, or for a lightweight tag its commit. Null for one on a tree or a file. */
  readonly date: string | null
  /** Null for a lightweight tag. */
  readonly message: string | null
}

// `%(contents)` would end with the signature.
const DETAILS =
  "%(refname:lstrip=2)%00%(objectname)%00%(creatordate:iso-strict)%00%(if:equals=tag)%(objecttype)%(then)%(object)%00%(contents)%00%(contents:signature)%(else)%(objectname)%00%00none%(end)%00"

/** The details of the tags, by name; with commit ids, of those that contain one and are merged into another. */
export const tagDetails = (
  git: Plumbing,
  { contains = [], merged = [] }: Partial<Record<"contains" | "merged", ReadonlyArray<string>>> = {},
): ProcessEffect<ReadonlyMap<string, TagDetails>> =>
  Effect.gen(function* () {
    const filters = [...contains.map((id) => `--contains=${id}`), ...merged.map((id) => `--merged=${id}`)]
    // Unlike for-each-ref, `git tag` remembers across tags which commits it has searched.
    const args = ["tag", "--list", "--no-column", "--sort=refname", `--format=${DETAILS}`, ...filters]
    const { stdout } = yield* git.run({ args })
    const details = new Map<string, TagDetails>()
    const fields = records(stdout)
    // `Array.chunksOf` copies the rest for every chunk, which takes seconds for 10,000 tags.
    for (let start = 0; start < fields.length; start += 6) {
      const [name = "", id = "", date, target = "", contents = "", signature = ""] = fields.slice(start, start + 6)
      const message = signature === "none" ? null : contents.slice(0, contents.length - signature.length).trim()
      details.set(name.replace("\n", ""), { id, target, date: date ? isoDate(date) : null, message })
    }
    return details
  })

/** Where a new tag goes, and what it says. */
export interface NewTagOptions extends RevOptions {
  /** Makes it an annotated tag. */
  readonly message?: string | undefined
  /** Replaces a tag of that name, with its message. */
  readonly force?: boolean | undefined
}

/** Changes to tags, by their short names. */
export interface TagWrites {
  /** Creates a tag at `rev` or the head commit: annotated with a message, and lightweight without. */
  readonly createTag: (name: string, options?: NewTagOptions) => Done
  readonly deleteTag: (name: string) => Done
}

export const tagWrites = ({ git }: WriteContext): TagWrites => ({
  createTag: (name, { rev, message, force } = {}) => {
    const tag = (...flags: ReadonlyArray<string>) =>
      argv("tag", ...flags, ...flag("--force", force), tagName(name), optional(rev, revision))
    // tag.gpgSign would turn a lightweight tag into one that needs a message.
    if (message === undefined) return write(git, tag("--no-sign"))
    // A message makes it annotated. The flag for that would turn off tag.forceSignAnnotated.
    return Effect.flatMap(messageText(message), (stdin) => write(git, tag("--cleanup=verbatim", "--file=-"), { stdin }))
  },
  deleteTag: (name) => write(git, argv("tag", "--delete", tagName(name))),
})

/** Which commit to describe, and by which tags. */
export interface DescribeOptions extends RevOptions {
  /** A glob for the tag's whole name, such as `v*`, or several of which any will do. */
  readonly pattern?: string | ReadonlyArray<string> | undefined
  /** Leaves out lightweight tags, as plain `git describe` does. */
  readonly annotatedOnly?: boolean | undefined
}

/** A commit, named after the nearest tag in its history. */
export interface Description {
  readonly tag: string
  /** How many commits it has that the tag lacks. */
  readonly distance: number
  /** Such as `v1.2.0-3-g1a2b3c4`, or at a distance of 0 the tag alone. */
  readonly text: string
}

/** Naming commits after tags. */
export interface DescribeReads {
  /** The nearest tag in a revision's history, and how far away it is. Null when there is none. */
  readonly describe: (options?: DescribeOptions) => ProcessEffect<Description | null>
}

/** The description of the commit with this abbreviated id. */
export const description = (tag: string, distance: number, shortId: string): Description => ({
  tag,
  distance,
  text: distance === 0 ? tag : `${tag}-${distance}-g${shortId}`,
})

const noTag = /^fatal: No (names found|(annotated )?tags can describe)/m

// There is no `--dirty`, which rewrites the index even when optional locks are off.
export const describeReads = (git: Plumbing, revisions: RevisionReads): DescribeReads => ({
  describe: ({ rev, pattern = [], annotatedOnly = false } = {}) =>
    Effect.gen(function* () {
      const id = yield* rev === undefined ? revisions.resolveCommit("HEAD") : requireCommit(revisions, rev)
      if (id === null) return null
      const flags = [...flag("--tags", !annotatedOnly), ...[pattern].flat().map((glob) => `--match=${glob}`)]
      const { stdout } = yield* git.run({ args: ["describe", "--long", ...flags, id] })
      const [, tag = "", distance, shortId = ""] = yield* requireParsed("describe", /^(.+)-(\d+)-g(\w+)$/m.exec(stdout))
      return description(tag, Number(distance), shortId)
    }).pipe(orElseOnExit(noTag, null)),
})
