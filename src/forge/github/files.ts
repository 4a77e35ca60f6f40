import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Feedback from "../../process/Feedback.js"
import { failedAs } from "../answer.js"
import { filesOf, notAFile, segmentsOf } from "../common/files.js"
import * as Listing from "../listing.js"
import type { Files } from "../model.js"
import { viewRepository } from "./repositories.js"
import type { Target } from "./server.js"
import { MaybeText } from "./wire.js"

const Entry = Schema.Struct({
  type: Schema.String,
  sha: Schema.String,
  encoding: MaybeText,
  content: MaybeText,
  target: MaybeText,
})
const Contents = Schema.Union(Entry, Schema.Array(Schema.Unknown))
const Blob = Schema.Struct({ content: Schema.String })
const Tree = Schema.Struct({
  tree: Schema.Array(Schema.Struct({ path: Schema.String, type: Schema.String })),
  truncated: Schema.Boolean,
})

export const files = (target: Target): Files => {
  const { api, path } = target
  return {
    // As base64, which no transport alters.
    view: (file, { rev } = {}) =>
      Effect.gen(function* () {
        const entry = yield* api.get(Contents, path("contents", ...segmentsOf(file)), { ref: rev })
        if (!("type" in entry) || entry.type === "submodule") return yield* notAFile(file)
        if (entry.type === "symlink") return Buffer.from(entry.target ?? "")
        // Beyond 1 MB the content is left out.
        const { content } = entry.encoding === "base64" ? entry : yield* api.get(Blob, path("git", "blobs", entry.sha))
        return Buffer.from(content ?? "", "base64")
      }),
    list: ({ rev, paths } = {}) => {
      const entries = Effect.gen(function* () {
        const at = rev ?? (yield* viewRepository(target)).defaultBranch
        const { tree, truncated } = yield* api.get(Tree, path("git", "trees", at), { recursive: "1" })
        if (truncated) yield* Feedback.notice("GitHub lists only part of a tree this large; clone it to see the rest.")
        return tree
      })
      // A repository without commits is a 409.
      const tree = Effect.catchIf(entries, failedAs("Conflict"), () => Effect.succeed([]))
      return filesOf(Listing.fromAll(tree), paths)
    },
  }
}
