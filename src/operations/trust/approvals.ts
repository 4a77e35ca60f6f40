// What the user has approved with `vcs trust`, in their own configuration directory. Each repository has its own file,
// so that two programs which save at once lose nothing of each other's.
import { createHash } from "node:crypto"
import { join } from "node:path"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { currentFiles } from "../../files/Files.js"
import type { HookChoice } from "../../hardened/findings.js"
import { mergeEnvironment } from "../../process/invocation.js"
import { userDirectories } from "../../process/platform.js"
import type { Runner } from "../../process/Runner.js"
import { replaceFile } from "../../repo/folder.js"
import { OperationError } from "../OperationError.js"

export const hookChoices: readonly [HookChoice, HookChoice] = ["run", "skip"]

const Stored = Schema.parseJson(
  Schema.Struct({
    version: Schema.Literal(1),
    /** For whoever reads the file, since its name is a hash. */
    repository: Schema.NullOr(Schema.String),
    hooks: Schema.optional(Schema.Literal(...hookChoices)),
  }),
  { space: 2 },
)

export interface Approved {
  readonly hooks?: HookChoice | undefined
}

/** The git directory that a repository's worktrees share, or null for every repository. */
export type Owner = string | null

export interface Approvals {
  /** What holds in a repository: its own approvals, or else the global ones. */
  readonly effective: (owner: Owner) => Effect.Effect<Approved & { readonly global: boolean }>
  readonly save: (owner: Owner, approved: Approved) => Effect.Effect<void, OperationError>
  readonly revoke: (owner: Owner) => Effect.Effect<void, OperationError>
}

/** The approvals of the user whom a runner's environment names. Each use reads the disk. */
export const makeApprovals = ({ environment }: Runner): Effect.Effect<Approvals, never, FileSystem> =>
  Effect.map(currentFiles, (fs) => {
    const directory = join(userDirectories(mergeEnvironment(environment, undefined), "vcs-toolkit").config, "trust")
    const fileOf = (owner: Owner) =>
      join(directory, `${owner === null ? "global" : createHash("sha256").update(owner).digest("hex")}.json`)
    const unwritable = Effect.mapError(
      ({ message }: Error) =>
        new OperationError({
          reason: "Forbidden",
          message: `The choice could not be saved in ${directory}: ${message}`,
        }),
    )

    /** Null without a file. One that cannot be understood approves nothing, so the user is asked again. */
    const read = (owner: Owner): Effect.Effect<Approved | null> =>
      fs.readFileString(fileOf(owner)).pipe(
        Effect.flatMap(Schema.decode(Stored)),
        Effect.catchAll((error) =>
          Effect.succeed(error._tag === "SystemError" && error.reason === "NotFound" ? null : {}),
        ),
      )

    return {
      effective: (owner) =>
        Effect.gen(function* () {
          const own = owner === null ? null : yield* read(owner)
          return { hooks: (own ?? (yield* read(null)))?.hooks, global: own === null }
        }),
      save: (owner, { hooks }) =>
        Effect.suspend(() => {
          const text = Schema.encodeSync(Stored)({ version: 1, repository: owner, hooks })
          return unwritable(replaceFile(fs, fileOf(owner), `${text}\n`, { durable: true }))
        }),
      revoke: (owner) => unwritable(fs.remove(fileOf(owner), { force: true })),
    }
  })
