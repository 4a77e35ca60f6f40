import type { Files } from "../../files/Files.js"
import type { PatchFormat } from "../../git/client/apply.js"
import { toRaw } from "../../git/plumbing/rawPaths.js"
import { isUnplaceable } from "../../git/plumbing/zeroContext.js"
import type { ProcessError } from "../../process/ProcessError.js"
import type { RepoEffect } from "../common.js"
import { folderAt, tryDisk } from "../folder.js"
import { type Guard, noPaths, type Unlocked } from "../guard.js"
import { type Failure, repoError } from "../RepoError.js"

/** The files that a patch changed, with both names of a renamed one. */
export interface Patched {
  readonly paths: ReadonlyArray<string>
}

/** How a patch is read and applied. */
export interface ApplyPatchOptions extends PatchFormat {
  /** Only tells whether it fits, and gives every path that it names. */
  readonly dryRun?: boolean | undefined
}

/** Patches. */
export interface PatchWrites {
  /** Applies a patch, given as its content, to the working copy. If one hunk does not fit, nothing changes. */
  readonly applyPatch: (patch: string | Uint8Array, options?: ApplyPatchOptions) => RepoEffect<Patched>
}

/** Of the paths that a patch names, those that it wrote and those that are gone. That leaves out a copy's source. */
export const patchedFiles = (
  fs: Files,
  root: string,
  named: ReadonlyArray<string>,
  written: ReadonlyArray<string>,
): RepoEffect<Patched> =>
  tryDisk(() => {
    const [disk, own] = [folderAt(fs, root), new Set(written)]
    return { paths: named.filter((path) => own.has(path) || !disk.isNonDirectory(toRaw(path))).sort() }
  })

/** Gives a refusal of `git apply` its reason. */
export const explainRefusal = (error: ProcessError): Failure => {
  if (isUnplaceable(error)) return repoError("Conflicted", `${error.message.slice(0, -1)}; make the patch again.`)
  if (error._tag !== "ProcessExit" || error.command !== "git apply" || error.exitCode === null) return error
  const why = Array.from(error.stderr.matchAll(/^error: (.+)/gm), ([, line]) => line)
    .slice(0, 4)
    .join("; ")
  if (why === "") return error
  return error.exitCode === 1
    ? repoError("Conflicted", `The patch does not fit the files (${why}); nothing was changed.`)
    : repoError("Invalid", `The patch cannot be used (${why}); give the content of a unified diff.`)
}

/** A backend's methods, behind their guards. git itself refuses a patch whose paths lead out of the files. */
export const guardPatch = (backend: Unlocked<PatchWrites>, { write }: Guard): PatchWrites => ({
  applyPatch: (patch, options) =>
    write({ description: "apply a patch" }, noPaths, () => backend.applyPatch(patch, options)),
})
