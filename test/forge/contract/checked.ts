// Wraps a forge so that every answer is held to its model.
import { Effect, Schema, Stream } from "effect"
import { FileDiff, FileStat } from "../../../src/diff/model.js"
import * as Model from "../../../src/forge/model.js"
import type { Forge } from "../../../src/forge/service.js"

const Labels = Schema.Array(Schema.String)
const conversation = {
  comments: Model.Comment,
  viewComment: Model.Comment,
  comment: Model.Comment,
  addLabels: Labels,
  removeLabels: Labels,
}
const each = (schema: Schema.Schema.Any, ...methods: Array<string>) =>
  Object.fromEntries(methods.map((method) => [method, schema]))

/** The Schema of each operation's answer, or of each item of its list. */
const models = {
  users: { view: Model.User },
  repositories: { list: Model.RepositorySummary, view: Model.Repository, fork: Model.Repository },
  labels: { list: Model.Label },
  files: { view: Schema.Uint8ArrayFromSelf, list: Schema.String },
  refs: { list: Model.Ref },
  templates: { list: Model.TemplateSummary, view: Model.Template },
  code: { search: Model.CodeMatch },
  commits: { list: Model.CommitSummary, view: Model.Commit, compare: Model.Comparison },
  issues: {
    ...conversation,
    ...each(Model.IssueSummary, "list", "search"),
    ...each(Model.Issue, "view", "create", "edit", "close", "reopen"),
  },
  pulls: {
    ...conversation,
    ...each(Model.PullRequestSummary, "list", "search"),
    ...each(Model.PullRequest, "view", "create", "edit", "close", "reopen", "markReady", "updateBranch"),
    queueEntry: Schema.NullOr(Model.QueueEntry),
    intoBranch: Schema.Array(Schema.Int),
    forBranch: Schema.Array(Model.PullRequestSummary),
    files: FileStat,
    diff: FileDiff,
    reviews: Schema.Array(Model.Review),
    review: Model.Review,
    checks: Model.Checks,
    merge: Model.Merged,
  },
  threads: { ...each(Model.Thread, "list", "view", "resolve", "unresolve"), reply: Model.Comment },
  ci: { runs: Model.CiRun, jobs: Model.CiJob, log: Schema.String, rerun: Model.CiRun },
  releases: { list: Model.ReleaseSummary, ...each(Model.Release, "view", "create", "edit", "upload", "delete") },
}

/** Adds each operation that gave a value to `answered`. */
export const checked = (forge: Forge, answered = new Set<string>()): Forge => {
  const wrap = (feature, schema, member) => {
    const check = (value) => {
      Schema.validateSync(schema, { onExcessProperty: "error" })(value)
      answered.add(feature)
      return value
    }
    if (Effect.isEffect(member)) return Effect.map(member, check)
    if (typeof member === "function") return (...args) => wrap(feature, schema, member(...args))
    return {
      stream: Stream.map(member.stream, check),
      page: (window) => Effect.map(member.page(window), (page) => ({ ...page, items: page.items.map(check) })),
    }
  }
  const groups = Object.entries(models).map(([group, methods]) => {
    const wrapped = Object.entries(methods).map(([method, schema]) => [
      method,
      wrap(`${group}.${method}`, schema, forge[group][method]),
    ])
    return [group, { ...forge[group], ...Object.fromEntries(wrapped) }]
  })
  return { ...forge, ...Object.fromEntries(groups) }
}
