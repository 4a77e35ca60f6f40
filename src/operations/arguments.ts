// The vocabulary of operations' arguments. Each is a Schema; `role` tells the surfaces how people type it.
import * as Schema from "effect/Schema"

export const RoleId: unique symbol = Symbol.for("vcs-toolkit/ArgumentRole")

/**
 * `word` loses the spaces around it, and `exact` keeps them. `path` is a file of the repository and `directory` any place on disk.
 * A `revision` is a word, and `-` is the place checked out before. `prose` is kept as it is, may be empty, and can come from a file.
 * `when` is a word that names a moment of the operation log. `bytes` is the content of a file or of stdin, as Latin-1, which only a subcommand can take.
 */
export type Role = "word" | "revision" | "when" | "exact" | "path" | "directory" | "prose" | "bytes"

/** The stated limits on arguments. */
export const limits = {
  wordLength: 4096,
  proseLength: 1_000_000,
  listLength: 100_000,
  steps: 100,
  bytes: 256 * 1024 * 1024,
}

const longest: Partial<Record<Role, number>> = { prose: limits.proseLength, bytes: limits.bytes }

const text = (role: Role, description?: string) =>
  Schema.String.pipe(Schema.maxLength(longest[role] ?? limits.wordLength)).annotations({
    description,
    [RoleId]: role,
  })

export const word = (description?: string) => text("word", description)
export const revision = (description?: string) => text("revision", description)
export const when = (description?: string) => text("when", description)
/** A text to look for, which keeps the spaces around it. */
export const exact = (description?: string) => text("exact", description)
export const path = (description?: string) => text("path", description)
export const directory = (description?: string) => text("directory", description)
export const prose = (description?: string) => text("prose", description)
export const bytes = (description?: string) => text("bytes", description)

export const integer = (minimum: number, description?: string, maximum = Number.MAX_SAFE_INTEGER) =>
  Schema.Number.pipe(
    Schema.filter((n) => Number.isInteger(n) && n >= minimum && n <= maximum, {
      description,
      message: () =>
        `must be a whole number from ${minimum}${maximum === Number.MAX_SAFE_INTEGER ? "" : ` to ${maximum}`}`,
    }),
  )

export const flag = (description?: string) => Schema.optional(Schema.Boolean.annotations({ description }))

export const choice = <const Values extends readonly [string, string, ...Array<string>]>(
  values: Values,
  description?: string,
) => Schema.Literal(...values).annotations({ description })

export const list = <A, I>(item: Schema.Schema<A, I>, description?: string) =>
  Schema.Array(item).pipe(Schema.maxItems(limits.listLength)).annotations({ description })

/** The arguments of another operation, which decodes them itself. */
export const anyObject = Schema.Record({ key: Schema.String, value: Schema.Unknown })

export const optional = Schema.optional

export const platforms = ["github", "gitlab", "gitea"] as const

/** Arguments that many operations share. Tool lists leave their descriptions to the server's instructions. */
export const shared = {
  window: {
    limit: optional(integer(1, "At most this many items")),
    offset: optional(integer(0, "Skip this many items")),
  },
  repo: { worktree: optional(directory("Act in this worktree or submodule of the repository")) },
  forge: {
    platform: optional(choice(platforms, "Default: that of the repository's remote")),
    owner: optional(word("The user, organisation or group")),
    repo: optional(word("The forge repository, as name or owner/name")),
  },
}

/** The descriptions that many arguments have. Tool lists leave these to the server's instructions too. */
export const commonDescriptions = {
  paths: "Only these files or directories",
  globs: "Such as *.ts or !dist",
  rev: "Default: the head commit",
  number: "Default: the current branch's",
}
