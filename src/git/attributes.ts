// What `.gitattributes` says about paths, and the conversions of content that follow from it. See gitattributes(5).
import * as Effect from "effect/Effect"
import type { Plumbing, ProcessEffect } from "./command.js"

/** Some attributes of some paths. A value is "set", "unset", "unspecified" or a text. */
export const attributesOf = <Name extends string>(
  git: Plumbing,
  names: ReadonlyArray<Name>,
  paths: ReadonlyArray<string>,
): ProcessEffect<ReadonlyArray<{ readonly path: string; readonly value: (name: Name) => string }>> =>
  Effect.map(git.run({ args: ["check-attr", "-z", "--stdin", ...names], stdin: paths.join("\0") }), ({ stdout }) => {
    const values = stdout.split("\0").filter((_, index) => index % 3 === 2)
    return paths.map((path, index) => ({
      path,
      value: (name) => values[index * names.length + names.indexOf(name)] ?? "unspecified",
    }))
  })

/** Whether this value of the `merge` attribute leaves a file to git's own merge by lines. */
export const mergesByLines = (value: string): boolean => ["unspecified", "set", "text"].includes(value)
