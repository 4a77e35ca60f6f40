import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { orNotice } from "../forge/ForgeEffect.js"
import * as Listing from "../forge/listing.js"
import type { Forge } from "../forge/service.js"
import * as Feedback from "../process/Feedback.js"
import { inSpanOf } from "../process/spans.js"
import { repoError } from "../repo/RepoError.js"
import type { Repo } from "../repo/service.js"
import {
  type EntryWithPull,
  linkPulls,
  mustRestack,
  pushAndRetarget,
  requireSameNameOnRemote,
  restack,
} from "./publish.js"
import { type Entry, loadForWrite, makeContext, type Options, type StackEffect, unmerged } from "./state.js"

const LONGEST_TITLE = 250
const DEFAULT_TEMPLATE = /(^|\/)(pull_request_template(\.md|\.txt)?|merge_request_templates\/default\.md)$/i

/** The template that the forge's own form starts with. */
const defaultTemplate = ({ templates }: Forge): Effect.Effect<string> =>
  Effect.gen(function* () {
    const all = yield* Listing.all(templates.list({ kind: "pull_request" }))
    const found = all.find(({ path }) => DEFAULT_TEMPLATE.test(path))
    return found === undefined ? "" : (yield* templates.view(found.path)).content
  }).pipe(orNotice("The pull request template could not be read", ""))

/** The first commit gives the title and the text. Several are listed. */
const describePull = (
  repo: Repo,
  { name, id, base, commits }: Entry,
  template: string,
): StackEffect<{ readonly title: string; readonly body: string }> =>
  Effect.map(Stream.runCollect(repo.log({ rev: base === null ? id : `${base}..${id}`, limit: commits })), (log) => {
    const own = [...log].filter(({ parents }) => parents.length < 2).reverse()
    const subjects = own.length < 2 ? "" : own.map(({ subject }) => `- ${subject}`).join("\n")
    return {
      title: [...(own[0]?.subject || name)].slice(0, LONGEST_TITLE).join(""),
      body: [own[0]?.body.trim(), subjects, template.trim()].filter(Boolean).join("\n\n"),
    }
  })

/** What a submit did for one branch. `updated` is a push. An `empty` branch has no commits, and is left alone. */
export const Submitted = Schema.Struct({
  branch: Schema.String,
  number: Schema.NullOr(Schema.Int),
  url: Schema.NullOr(Schema.String),
  outcome: Schema.Literal("created", "retargeted", "updated", "unchanged", "merged", "empty"),
  target: Schema.String,
})
export interface Submitted extends Schema.Schema.Type<typeof Submitted> {}

/** How to submit. */
export interface SubmitOptions extends Options {
  /** Opens new pull requests as drafts. */
  readonly draft?: boolean | undefined
  /** Only fetches, and returns what would happen. */
  readonly dryRun?: boolean | undefined
}

const outcomeOf = ({ merged, commits, pull, parent, pushed }: Entry): Submitted["outcome"] => {
  if (merged) return "merged"
  if (commits === 0) return "empty"
  if (pull === null) return "created"
  return pull.targetBranch !== parent ? "retargeted" : pushed ? "unchanged" : "updated"
}

const toSubmitted = (entry: Entry, pull = entry.pull): Submitted => ({
  branch: entry.name,
  number: pull?.number ?? null,
  url: pull?.url ?? null,
  outcome: outcomeOf(entry),
  target: entry.parent,
})

/**
 * Takes in what others have added, restacks the branches whose parents have changed, pushes them all at once, and
 * opens or retargets a pull request for each. It holds the repository lock, and can be repeated.
 */
export const submit = (repo: Repo, forge: Forge, options: SubmitOptions = {}): StackEffect<ReadonlyArray<Submitted>> =>
  Effect.gen(function* () {
    const context = yield* makeContext(repo, forge, options)
    const before = yield* loadForWrite(context, options.branch)
    const apart = before.entries.find(({ base }) => base === null)
    if (apart !== undefined) return yield* repoError("Invalid", `${apart.name} shares no history with ${apart.parent}.`)
    yield* requireSameNameOnRemote(context, unmerged(before))
    if (options.dryRun) {
      yield* Feedback.notice("This was a dry run; nothing was changed.")
      return before.entries.map((it) =>
        toSubmitted({ ...it, pushed: (it.pushed || it.behind) && !mustRestack(unmerged(before), it) }),
      )
    }

    const after = yield* restack(context, before, { keepBase: true })
    const entries = unmerged(after).filter(({ commits }) => commits > 0)
    yield* pushAndRetarget(context, entries)
    const template = entries.some(({ pull }) => pull === null) ? yield* defaultTemplate(forge) : ""
    const opened: Array<EntryWithPull> = []
    for (const entry of entries) {
      const { name: source, parent: target } = entry
      const create = (text: { title: string; body: string }) =>
        forge.pulls.create({ ...text, source, target, draft: options.draft || undefined })
      opened.push({
        ...entry,
        pull: entry.pull ?? (yield* Effect.flatMap(describePull(repo, entry, template), create)),
      })
    }
    yield* linkPulls(context, opened)
    return after.entries.map((entry) => toSubmitted(entry, opened.find(({ name }) => name === entry.name)?.pull))
  }).pipe(repo.exclusive, inSpanOf("Stack.submit", options))
