import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { commitAt, taggedCommit } from "../../forge/common/releases.js"
import * as Model from "../../forge/model.js"
import { flag, list, optional, path, prose, shared, word } from "../arguments.js"
import { listOf, type Operation, value } from "../Operation.js"
import { type Failure, invalid } from "../OperationError.js"
import { DEFAULT_PAGE_SIZE, forgeToolset, none, pageOf } from "./define.js"
import type { ForgeContext } from "./target.js"

const onForge = forgeToolset("releases")

const tagged = Schema.Struct({ tag: word() })
const fields = { title: optional(word()), notes: optional(prose()), draft: flag(), prerelease: flag() }

/** A forge makes a tag that it lacks at the target, which could release another commit than the one tagged here. */
const requireTagPushed = (
  { forge, local, remote }: ForgeContext,
  tag: string,
  target: string | undefined,
): Effect.Effect<void, Failure> =>
  Effect.gen(function* () {
    const here =
      local === null || remote === undefined
        ? undefined
        : (yield* local.listTags({ sort: "name" })).find((t) => t.name === tag)
    if (here === undefined) return
    // Where the target cannot be read, the forge makes no tag at it either.
    const made = (yield* commitAt(forge.commits, target)) ?? here.id
    if (made === here.id || (yield* taggedCommit(forge.refs, tag)) !== undefined) return
    return yield* invalid(
      `The forge lacks the tag ${tag} and would make it at another commit than yours; push the tag first, or give its commit as the target.`,
    )
  })

export const releaseOperations: ReadonlyArray<Operation> = [
  onForge({
    name: "forge_release_list",
    description: "Releases, newest first. forge_release_view reads one.",
    access: "read",
    command: ["release list"],
    input: none,
    output: listOf(Model.ReleaseSummary),
    run: ({ forge }, window) => pageOf(forge.releases.list, window, DEFAULT_PAGE_SIZE),
  }),
  onForge({
    name: "forge_release_view",
    description: "A release, with its notes and assets.",
    access: "read",
    command: ["release view", "tag"],
    example: "v1.0",
    input: tagged,
    output: value(Model.Release),
    run: ({ forge }, { tag }) => forge.releases.view(tag),
  }),
  onForge({
    name: "forge_release_create",
    description: "Publish a release. A tag that the forge lacks is made at target, or on its default branch.",
    access: "remoteWrite",
    command: ["release create", "tag"],
    example: "v1.0 --notes-file notes.md",
    input: Schema.Struct({ tag: word(), ...fields, target: optional(word()) }),
    output: value(Model.Release),
    run: (context, { tag, title, notes, draft, prerelease, target }) =>
      Effect.zipRight(
        // A draft has no tag until it is published.
        draft ? Effect.void : requireTagPushed(context, tag, target),
        context.forge.releases.create(tag, { title, notes, draft, prerelease, target }),
      ),
  }),
  onForge({
    name: "forge_release_edit",
    description: "Change a release. draft: false publishes it.",
    access: "remoteWrite",
    destructive: true,
    idempotent: true,
    command: ["release edit", "tag"],
    example: "v1.0 --publish",
    aliases: [
      { flag: ["publish"], sets: { draft: false } },
      { flag: ["stable"], sets: { prerelease: false } },
    ],
    input: Schema.Struct({ tag: word(), ...fields }),
    output: value(Model.Release),
    run: (context, { tag, title, notes, draft, prerelease }) =>
      Effect.gen(function* () {
        if ((title ?? notes ?? draft ?? prerelease) === undefined) {
          return yield* invalid("Give a title, notes, draft or prerelease to change.")
        }
        const { releases } = context.forge
        const before = draft === false ? yield* releases.view(tag) : undefined
        if (before?.draft) yield* requireTagPushed(context, tag, before.target)
        return yield* releases.edit(tag, { title, notes, draft, prerelease })
      }),
  }),
  onForge({
    name: "forge_release_upload",
    description: "Attach files from the working copy to a release.",
    access: "remoteWrite",
    command: ["release upload", "tag", "paths"],
    example: "v1.0 dist/app.tar.gz",
    input: Schema.Struct({ tag: word(), paths: list(path()), ...shared.repo }),
    output: value(Model.Release),
    run: ({ forge, local }, { tag, paths }) =>
      local === null
        ? invalid("Only files of a served repository can be uploaded; run this in one.")
        : Effect.flatMap(Effect.forEach(paths, local.resolveFile), (files) => forge.releases.upload(tag, files)),
  }),
  onForge({
    name: "forge_release_delete",
    description: "Delete a release. Its tag stays.",
    access: "remoteWrite",
    destructive: true,
    command: ["release delete", "tag"],
    example: "v1.0",
    input: tagged,
    output: value(Model.Release),
    run: ({ forge }, { tag }) => forge.releases.delete(tag),
  }),
]
