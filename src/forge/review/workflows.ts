// Which workflows of GitHub Actions, and of Gitea's and Forgejo's, run for a pull request.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { type Answer, orNullIfMissing } from "../answer.js"
import type { Files } from "../model.js"
import type { RepoApi } from "../transport/api.js"
import { anyOf } from "./checks.js"

const Directory = Schema.Array(Schema.Struct({ path: Schema.String }))

/** Whether a workflow starts for a pull request, or for a push to any branch. */
const runsForPulls = (workflow: string): boolean => {
  const lines = workflow.split(/\r?\n/).map((line) => line.replace(/(^|\s)#.*/, ""))
  const start = lines.findIndex((line) => /^["']?on["']?\s*:/.test(line))
  if (start === -1) return false
  const end = lines.findIndex((line, index) => index > start && /^[^\s-]/.test(line))
  const events = lines.slice(start, end === -1 ? undefined : end).join("\n")
  return /\bpull_request(_target)?\b/.test(events) || (/\bpush\b/.test(events) && !/\b(branches|tags):/.test(events))
}

/** Whether a commit has such a workflow in one of these directories. */
export const hasPullWorkflow = (
  { api, path }: RepoApi,
  files: Files,
  rev: string,
  directories: ReadonlyArray<string>,
): Answer<boolean> =>
  Effect.gen(function* () {
    const listed = yield* Effect.forEach(directories, (directory) =>
      orNullIfMissing(api.get(Directory, path("contents", directory, "workflows"), { ref: rev })),
    )
    const workflows = listed.flatMap((entries) => entries ?? []).filter(({ path }) => /\.ya?ml$/.test(path))
    return yield* anyOf(
      workflows.map(({ path }) =>
        Effect.map(files.view(path, { rev }), (bytes) => runsForPulls(new TextDecoder().decode(bytes))),
      ),
    )
  })
