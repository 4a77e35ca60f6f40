import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { fromDirectory } from "../../diff/sections.js"
import { bytes, flag, integer, optional } from "../arguments.js"
import { type Operation, value } from "../Operation.js"
import { invalid } from "../OperationError.js"
import { onRepo, prefixOf } from "./define.js"

/** The files that a patch changed or, in a dry run, names. */
export const Applied = Schema.Struct({ paths: Schema.Array(Schema.String), dryRun: Schema.Boolean })

export const patchOperations: ReadonlyArray<Operation> = [
  onRepo({
    name: "repo_apply",
    description: "Apply a patch to the working copy. If one hunk does not fit, nothing changes.",
    access: "localWrite",
    commandOnly: true,
    destructive: true,
    command: ["apply", "file"],
    example: "fix.patch",
    aliases: [
      { flag: ["R"], sets: { reverse: true } },
      { flag: ["p"], takes: "strip" },
      { flag: ["check"], sets: { dry_run: true } },
      { flag: ["unidiff-zero"] },
    ],
    input: Schema.Struct({
      file: optional(bytes("The patch. Default, and for -: stdin")),
      reverse: flag("Take the patch back"),
      strip: optional(integer(0, "Drop this many leading directories from its paths. Default: 1")),
      dry_run: flag("Only tell whether it fits"),
    }),
    output: value(Applied),
    run: (repo, { file, reverse, strip, dry_run: dryRun = false }, session) =>
      Effect.gen(function* () {
        if (file === undefined) return yield* invalid("The patch is empty; give a unified diff in a file or on stdin.")
        const patch = Buffer.from(fromDirectory(file, yield* prefixOf(repo, session), strip), "latin1")
        const { paths } = yield* repo.applyPatch(patch, { reverse, strip, dryRun })
        return { paths, dryRun }
      }),
  }),
]
