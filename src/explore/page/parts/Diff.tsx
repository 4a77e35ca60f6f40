import { parsePatch, type StructuredPatchHunk } from "diff"
import { useMemo } from "preact/hooks"
import type { FileDiff, FileStat } from "../../../diff/model.js"
import { isCut } from "../format.js"
import { href } from "../route.js"
import { type Children, Fold, State } from "./basics.js"
import { Filters } from "./Filters.js"
import { highlight, languageOf } from "./highlight.js"

export const FILES_PER_PAGE = 40
const LONG_PATCH_LINES = 500

const looks: Readonly<Record<string, string>> = { "+": "added", "-": "removed", "\\": "hunk" }

const Hunk = ({ hunk, language }: { hunk: StructuredPatchHunk; language: string }) => {
  // Each side is coloured as a text of its own, since strings and comments run over lines.
  const side = (sign: string, start: number) => {
    const lines = hunk.lines.filter((line) => [sign, " "].includes(line[0] ?? " "))
    const code = highlight(lines.map((line) => line.slice(1)).join("\n"), language)
    return code.map((text, index) => ({ text, number: start + index })).values()
  }
  const [before, after] = [side("-", hunk.oldStart), side("+", hunk.newStart)]
  return hunk.lines.map((line, index) => {
    const sign = line[0] ?? " "
    const old = "- ".includes(sign) ? before.next().value : undefined
    const now = "+ ".includes(sign) ? after.next().value : undefined
    return (
      <div key={index} class={`line ${looks[sign] ?? ""}`}>
        <span class="number">{old?.number}</span>
        <span class="number">{now?.number}</span>
        <span class="sign">{sign}</span>
        <code>{(now ?? old)?.text ?? line.slice(1)}</code>
      </div>
    )
  })
}

// Without hunks a patch is shown as it is, so that nothing of it is hidden.
const hunksOf = (patch: string): ReadonlyArray<StructuredPatchHunk> => {
  try {
    return isCut(patch) ? [] : parsePatch(patch).flatMap(({ hunks }) => hunks)
  } catch {
    return []
  }
}

const plainLines = (text: string) =>
  text
    .trimEnd()
    .split("\n")
    .map((line, index) => (
      <div key={index} class={`line plain ${looks[line[0] ?? ""] ?? ""}`}>
        <code>{line}</code>
      </div>
    ))

export const Patch = ({ file: { patch, path } }: { file: FileDiff }) =>
  useMemo(() => {
    const hunks = hunksOf(patch)
    if (hunks.length === 0) return <div class="code">{plainLines(patch || "The patch of this file is left out.")}</div>
    const modes = patch.match(/^(old|new) mode \d+$/gm)
    const headers = patch.split("\n").filter((line) => line.startsWith("@@ "))
    return (
      <div class="code">
        {modes && plainLines(modes.join("\n"))}
        {hunks.map((hunk, index) => (
          <div key={index}>
            <div class="line plain hunk">
              <code>{headers[index]}</code>
            </div>
            <Hunk hunk={hunk} language={languageOf(path)} />
          </div>
        ))}
      </div>
    )
  }, [patch, path])

export const Counts = ({ additions, deletions }: Pick<FileStat, "additions" | "deletions">) =>
  additions === null ? null : (
    <span class="counts">
      <span class="plus">+{additions}</span> <span class="minus">−{deletions}</span>
    </span>
  )

export const FileHeading = ({ file }: { file: FileStat }) => (
  <>
    <code class="grow">{file.oldPath === null ? file.path : `${file.oldPath} → ${file.path}`}</code>
    {file.kind !== "modified" && <State is={file.kind} />}
    {file.binary && <State is="binary" />}
    <Counts {...file} />
  </>
)

/** Narrows the diff below it, through the address's `path`. */
export const PathFilter = ({ children }: Children) => (
  <div class="heading">
    <span class="grow muted">{children}</span>
    <Filters fields={[{ name: "path", label: "File or directory" }]} action="Filter" />
  </div>
)

/** `rev` is the commit that has the files' new versions, if this repository has one. */
export const Diff = ({ files, rev }: { files: ReadonlyArray<FileDiff>; rev?: string | undefined }) =>
  files.map((file) => (
    <Fold
      key={file.path}
      class="card file"
      open={(file.additions ?? 0) + (file.deletions ?? 0) <= LONG_PATCH_LINES}
      summary={
        <>
          <FileHeading file={file} />
          {rev !== undefined && file.kind !== "deleted" && (
            <a href={href("/history/file", { path: file.path, rev })}>View</a>
          )}
        </>
      }
    >
      {() => <Patch file={file} />}
    </Fold>
  ))
