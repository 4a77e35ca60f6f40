// The order of refs by git's sort keys, such as `-committerdate` and `version:refname`. git itself does the sorting.
import { join } from "node:path"
import * as Effect from "effect/Effect"
import type { Files } from "../../files/Files.js"
import { lineOfText } from "../arguments.js"
import type { Plumbing, ProcessEffect } from "../command.js"
import type { Location } from "../location.js"
import { tagName } from "../refName.js"
import { scratchFiles } from "../scratch.js"
import { settingsMatching } from "./config.js"
import { forEachRef } from "./refs.js"

/** How refs are sorted. */
export interface Sorting {
  /** The last one counts most. */
  readonly keys: ReadonlyArray<string>
  /** What marks a version as coming before its release. */
  readonly suffixes: ReadonlyArray<string>
}

export type RefKind = "heads" | "remotes" | "tags"

/** What `tag.sort` or `branch.sort`, and `versionsort.suffix`, say. As in git, further keys go on top. */
export const configuredSorting = (
  git: Plumbing,
  kind: RefKind,
  keys: ReadonlyArray<string> = [],
): ProcessEffect<Sorting> =>
  Effect.map(settingsMatching(git, "^((tag|branch)\\.sort|versionsort\\..*)$"), (settings) => {
    const values = (wanted: string) => settings.flatMap(({ key, value }) => (key === wanted ? (value ?? []) : []))
    const suffixes = values("versionsort.suffix")
    return {
      keys: [...values(kind === "tags" ? "tag.sort" : "branch.sort"), ...keys],
      suffixes: suffixes.length > 0 ? suffixes : values("versionsort.prereleasesuffix"),
    }
  })

/** The short names of the refs of one kind, in order. */
export const sortedNames = (git: Plumbing, kind: RefKind, { keys }: Sorting): ProcessEffect<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const sort = yield* Effect.forEach(keys, (key) => Effect.as(lineOfText("sort key", key), `--sort=${key}`))
    return (yield* forEachRef(git, ["refname:lstrip=2"], ...sort, `refs/${kind}/`)).flat()
  })

/** The same for refs that git may lack, such as jj's. They are sorted in a scratch repository with the same objects. */
export const sortedInScratchRepo = (
  git: Plumbing,
  fs: Files,
  { commonDir, objectFormat }: Location,
  kind: RefKind,
  refs: ReadonlyArray<{ readonly name: string; readonly id: string; readonly current?: boolean }>,
  sorting: Sorting,
): ProcessEffect<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const valid = yield* Effect.filter(refs, ({ name }) => Effect.isSuccess(tagName(name)))
    const suffixes = sorting.suffixes.map((suffix) => `suffix = ${JSON.stringify(suffix)}\n`)
    const files = {
      HEAD: `ref: refs/heads/${valid.find(({ current }) => current)?.name ?? "HEAD"}\n`,
      config: `[core]\nbare = true\nrepositoryFormatVersion = 1\n[extensions]\nobjectFormat = ${objectFormat}\n[versionsort]\n${suffixes.join("")}`,
      "packed-refs": valid.map(({ name, id }) => `${id} refs/${kind}/${name}\n`).join(""),
      "objects/info/alternates": `${join(commonDir, "objects")}\n`,
      "refs/.keep": "",
    }
    const dir = yield* scratchFiles(
      fs,
      Object.entries(files).map(([path, text]) => ({ path, bytes: Buffer.from(text) })),
    )
    // Of two `--git-dir` the later counts, and a bare store's commands have one already.
    const inScratch: Plumbing = { run: ({ args }) => git.run({ args: [`--git-dir=${dir}`, ...args] }) }
    return yield* sortedNames(inScratch, kind, sorting)
  }).pipe(Effect.scoped)
