// jj does not read `.gitattributes`: it records the bytes on disk where git would first encrypt, store or convert them.
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { toBuffer } from "../../diff/bytes.js"
import { attributesOf } from "../../git/attributes.js"
import { inWorkTree } from "../../git/command.js"
import * as Feedback from "../../process/Feedback.js"
import type { Answer } from "../common.js"
import { explained } from "../git/errors.js"
import { listed } from "../messages.js"
import { repoError } from "../RepoError.js"
import type { Context } from "./context.js"

const NAMES = ["filter", "working-tree-encoding", "ident", "text", "eol"] as const

const isOn = (value: string): boolean => value !== "unspecified" && value !== "unset"

/** For each file on disk, what git would do to its content on the way into a commit. */
const conversions = (context: Context, files: ReadonlyArray<string>) =>
  Effect.gen(function* () {
    const { client, git } = yield* context.store
    const all = yield* attributesOf(inWorkTree(git, context.layout.gitDir, context.jj.root), NAMES, files)
    const settings = all.some(({ value }) => isOn(value("filter"))) ? yield* client.listConfig : []
    // Without its driver git ignores a filter too, and the files on disk are the stored ones.
    const hasDriver = (name: string) =>
      settings.some(({ key }) => [`filter.${name}.clean`, `filter.${name}.process`].includes(key))
    return all.map(({ path, value }) => ({
      path,
      converted: hasDriver(value("filter")) || isOn(value("working-tree-encoding")) || isOn(value("ident")),
      unfiltered: isOn(value("filter")) && !hasDriver(value("filter")),
      text: value("text") !== "unset" && (isOn(value("text")) || isOn(value("eol"))),
    }))
  }).pipe(explained)

/** How a file with CRLF, which git would store with LF, compares with the committed one. Null for any other file. */
const lineEndings = (context: Context, head: string | null, path: string) =>
  Effect.gen(function* () {
    const content = toBuffer(yield* Effect.orElseSucceed(context.fs.readFile(join(context.jj.root, path)), () => ""))
    if (content.includes(0) || !content.includes("\r\n")) return null
    const blob = head === null ? null : yield* (yield* context.store).client.blob(path, { rev: head })
    const stored = blob === null ? null : toBuffer(yield* blob.bytes).toString("latin1")
    return stored === content.toString("latin1").replaceAll("\r\n", "\n") ? "untouched" : "edited"
  })

/**
 * The files among `written` that must stay out of a commit, because jj would record them otherwise than git. They are
 * left out with a notice, or refused if `named` holds them.
 */
export const unrecordable = (
  context: Context,
  head: string | null,
  written: ReadonlyArray<string>,
  named: ReadonlyArray<string>,
): Answer<ReadonlySet<string>> =>
  Effect.gen(function* () {
    const all = written.length === 0 ? [] : yield* conversions(context, written)
    const paths = (files: ReadonlyArray<{ readonly path: string }>) => files.map(({ path }) => path)
    const converted = new Set(paths(all.filter((file) => file.converted)))
    const why = "since .gitattributes has git filter or convert the content, which jj cannot; commit it with git"
    const meant = named.filter((path) => converted.has(path))
    if (meant.length > 0) return yield* repoError("Unsupported", `${listed(meant)} cannot be committed, ${why}.`)
    if (converted.size > 0) yield* Feedback.notice(`${listed([...converted])} stayed out of the commit, ${why}.`)

    const unfiltered = paths(all.filter((file) => file.unfiltered))
    if (unfiltered.length > 0) {
      yield* Feedback.notice(
        `${listed(unfiltered)} went in as on disk: .gitattributes names a filter that is not installed.`,
      )
    }
    const texts = paths(all.filter((file) => file.text && !file.converted))
    const states = yield* Effect.forEach(texts, (path) => lineEndings(context, head, path))
    const edited = texts.filter((_, index) => states[index] === "edited")
    if (edited.length > 0) {
      yield* Feedback.notice(
        `${listed(edited)} went in with CRLF, which git would have turned into LF; jj ignores .gitattributes.`,
      )
    }
    const untouched = texts.filter((_, index) => states[index] === "untouched")
    if (untouched.length > 0)
      yield* Feedback.notice(`${listed(untouched)} stayed out of the commit: only the line endings differ.`)
    return new Set([...converted, ...untouched])
  })
