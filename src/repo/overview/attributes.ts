// The text of git's attributes, by which a read tells whether it can do without git.
import { join, posix } from "node:path"
import type { Files } from "../../files/Files.js"
import { parentsOf } from "../../files/relativePaths.js"
import { objectStore } from "../../git/plumbing/objectStore.js"
import { rawText } from "../../git/plumbing/rawPaths.js"
import { gitUserFile } from "../../process/platform.js"
import { folderAt } from "../folder.js"
import type { GitContext, ObjectContext } from "../git/context.js"

/** A repository's objects, with the working copy and the user whose attributes count. */
export interface UserContext extends ObjectContext {
  readonly root: string
  readonly environment: NodeJS.ProcessEnv
}

export const userContext = (context: GitContext, root: string, environment: NodeJS.ProcessEnv): UserContext => ({
  ...context,
  store: objectStore(context),
  root,
  environment,
})

/** The raw text of those of the files that exist. */
export const textOfFiles = (fs: Files, files: ReadonlyArray<string>): string =>
  files.flatMap((file) => (fs.probe(file)?.isFile() ? rawText(fs.readFileSync(file)) : [])).join("\n")

/** The lines that may give attributes to some raw paths. */
export const attributesText = (
  { fs, root, client, environment }: UserContext,
  paths: ReadonlyArray<string>,
): string => {
  const disk = folderAt(fs, root)
  const inTree = [".", ...parentsOf(paths)].flatMap((dir) => disk.read(posix.join(dir, ".gitattributes"))?.bytes ?? [])
  const outside = textOfFiles(fs, [
    join(client.commonDir, "info", "attributes"),
    gitUserFile(environment, "attributes"),
  ])
  return [outside, ...inTree.map(rawText)].join("\n").replace(/^#.*/gm, "")
}
