// A review thread is a discussion whose notes can be resolved.

import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { type ForgeEffect, refuse } from "../ForgeEffect.js"
import * as Listing from "../listing.js"
import type { Thread, Threads } from "../model.js"
import { postNote, toComment } from "./conversations.js"
import { readMergeRequest } from "./pull.js"
import type { ProjectApi } from "./server.js"
import * as Wire from "./wire.js"

const Discussion = Schema.Struct({ id: Wire.Text, notes: Schema.Array(Wire.Note) })
type Discussion = typeof Discussion.Type

const isThread = ({ notes }: Discussion): boolean => notes.some((note) => note.resolvable)

const toThread = ({ id, notes }: Discussion, request: Wire.MergeRequest): Thread => {
  const position = notes[0]?.position
  const head = request.diff_refs?.head_sha ?? request.sha
  return {
    id,
    path: position?.new_path ?? position?.old_path ?? null,
    line: position?.new_line ?? position?.old_line ?? null,
    resolved: notes.every((note) => !note.resolvable || note.resolved),
    // GitLab moves a position along with each push, until the push that changes its line.
    outdated: position?.head_sha && head ? position.head_sha !== head : null,
    comments: notes.filter((note) => !note.system).map((note) => toComment(note, request.web_url)),
  }
}

export const threads = (project: ProjectApi): Threads => {
  const { api } = project
  const path = (number: number, ...id: ReadonlyArray<string>) =>
    project.path("merge_requests", number, "discussions", ...id)
  const one = (number: number, discussion: ForgeEffect<Discussion>) =>
    Effect.gen(function* () {
      const request = yield* readMergeRequest(project, number)
      const found = yield* discussion
      if (isThread(found)) return toThread(found, request)
      return yield* refuse("NotFound", "That discussion is not a review thread; take an id from the list of threads.")
    })
  const setResolved = (resolved: boolean) => (number: number, id: string) =>
    one(number, api.json(Discussion, { method: "PUT", path: path(number, id), body: { resolved } }))

  return {
    list: (number, { state = "all" } = {}) =>
      Listing.unwrap(
        Effect.map(readMergeRequest(project, number), (request) => {
          const discussions = Listing.filter(api.list(Schema.Array(Discussion), path(number)), isThread, "threads")
          const threads = Listing.map(discussions, (discussion) => toThread(discussion, request))
          return Listing.filter(
            threads,
            ({ resolved }) => state === "all" || resolved === (state === "resolved"),
            state,
          )
        }),
      ),
    view: (number, id) => one(number, api.get(Discussion, path(number, id))),
    reply: (number, id, body) =>
      Effect.zipWith(readMergeRequest(project, number), postNote(project, path(number, id), body), (request, note) =>
        toComment(note, request.web_url),
      ),
    resolve: setResolved(true),
    unresolve: setResolved(false),
  }
}
