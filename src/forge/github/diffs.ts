// The changed files of a pull request or a commit. The diff is exact but limited to 300 files and 20,000 lines.
// The list of files goes on to 3,000, but has no modes and cannot tell a binary file from a withheld patch.

import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Diff from "../../diff/Diff.js"
import { quote } from "../../diff/header.js"
import * as Feedback from "../../process/Feedback.js"
import { MaybeText } from "../common/wire.js"
import { type ForgeEffect, onStatus } from "../ForgeEffect.js"
import type { Api } from "../transport/api.js"
import type { RestRequest } from "../transport/service.js"

export const FILE_CAP = 3000
const EMPTY_BLOB = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"

export const File = Schema.Struct({
  filename: Schema.String,
  previous_filename: MaybeText,
  sha: MaybeText,
  status: Schema.String,
  additions: Schema.Int,
  deletions: Schema.Int,
  patch: MaybeText,
})

const kinds: Readonly<Record<string, Diff.ChangeKind>> = {
  added: "added",
  removed: "deleted",
  renamed: "renamed",
  copied: "copied",
}

/** A listed file, with the header that GitHub leaves off its patch. */
export const toFileDiff = (file: typeof File.Type): Diff.FileDiff => {
  const { filename: path, previous_filename: oldPath, patch } = file
  const kind = kinds[file.status] ?? "modified"
  const [before, after] = [quote(`a/${oldPath ?? path}`), quote(`b/${path}`)]
  const lines = [`diff --git ${before} ${after}`]
  if (oldPath !== null) {
    const verb = kind === "copied" ? "copy" : "rename"
    lines.push(`${verb} from ${quote(oldPath)}`, `${verb} to ${quote(path)}`)
  }
  if (patch !== null) {
    lines.push(
      `--- ${kind === "added" ? "/dev/null" : before}`,
      `+++ ${kind === "deleted" ? "/dev/null" : after}`,
      patch,
    )
  }
  const withheld = patch === null && !(file.sha === EMPTY_BLOB && kind !== "modified")
  const counted = !withheld || file.additions + file.deletions > 0
  return {
    path,
    oldPath,
    kind,
    binary: false,
    additions: counted ? file.additions : null,
    deletions: counted ? file.deletions : null,
    patch: `${lines.join("\n")}\n`,
    ...(withheld && { fullPatchBytes: null }),
  }
}

export const toFileStat = ({ patch: _patch, fullPatchBytes: _size, ...stat }: Diff.FileDiff): Diff.FileStat => stat

/** The files of the diff of a pull request or a commit, or null when GitHub will not make it. */
export const wholeDiff = (api: Api, path: RestRequest["path"]): ForgeEffect<ReadonlyArray<Diff.FileDiff> | null> =>
  api.send({ method: "GET", path, accept: "application/vnd.github.diff" }).pipe(
    Effect.map(({ body }) => (body === "" || body.startsWith("diff --git ") ? Diff.parse(body) : null)),
    onStatus([406, 422], () => Effect.succeed(null)),
  )

export const noticeNoWholeDiff: Effect.Effect<void> = Feedback.notice(
  "GitHub would not make the whole diff, so file modes are missing, and a file without line counts may be binary, too large or only renamed.",
)

export const noticeFileCap: Effect.Effect<void> = Feedback.notice(
  `GitHub lists only the first ${FILE_CAP} changed files; fetch the commits to see the others.`,
)
