// The commands by which scripts name commits and find the repository. They print bare values, as git's do.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { within } from "../../files/paths.js"
import { abbreviateObject, abbreviateRef } from "../../git/plumbing/abbreviations.js"
import { plumbingOf } from "../../git/service.js"
import { mapGitErrors, unknownRevision } from "../../repo/git/errors.js"
import { type Failure, hasReason, quoted, repoError } from "../../repo/RepoError.js"
import type { Repo } from "../../repo/service.js"
import { flag, integer, list, optional, word } from "../arguments.js"
import { type Operation, value } from "../Operation.js"
import { invalid } from "../OperationError.js"
import type { Session } from "../session.js"
import { onRepo, prefixOf, rev } from "./define.js"

/** One value for each revision or question, in their order. */
export const Parsed = Schema.Struct({ values: Schema.Array(Schema.String) })

/** A commit's name. With `--always`, one that no tag describes has neither a tag nor a distance. */
export const Described = Schema.Struct({
  tag: Schema.NullOr(Schema.String),
  distance: Schema.NullOr(Schema.Int),
  text: Schema.String,
})

type Answer<A> = Effect.Effect<A, Failure>

/** On git, the id of any object: an annotated tag's is its own. jj knows only commits. */
const idOf = (repo: Repo, name: string): Answer<string> =>
  Effect.gen(function* () {
    if (repo.git !== null) return (yield* mapGitErrors(repo.git.revParse(name))) ?? (yield* unknownRevision(name))
    if (!/\^\{(tree|blob|tag)\}$/.test(name)) return yield* repo.resolve(name)
    return yield* repoError("Unsupported", `${quoted(name)} is no commit, and on jj only commits have ids.`)
  })

const shortIdOf = (repo: Repo, name: string, length: number | undefined): Answer<string> =>
  Effect.flatMap(idOf(repo, name), (id) =>
    repo.git === null ? repo.shortId(id, { length }) : mapGitErrors(abbreviateObject(plumbingOf(repo.git), id, length)),
  )

/** The short name of the ref that a revision is, or null for one such as `HEAD~2`, which is none. */
const refNameOf = (repo: Repo, name: string): Answer<string | null> =>
  Effect.gen(function* () {
    const id = yield* idOf(repo, name)
    if (repo.git !== null) return yield* mapGitErrors(abbreviateRef(plumbingOf(repo.git), name))
    if (name === "HEAD" || name === "@") return (yield* repo.currentBranch) ?? "HEAD"
    const [, of] = /^(.*)@\{(?:u|upstream)\}$/i.exec(name) ?? []
    if (of !== undefined) {
      const isCurrent = ["", "HEAD", "@"].includes(of)
      return (yield* repo.listBranches()).find((it) => (isCurrent ? it.current : it.name === of))?.upstream ?? null
    }
    if (/@\{(push|-\d+)\}$/i.test(name)) {
      return yield* repoError("Unsupported", `On jj, ${quoted(name)} has an id but no name; leave out --abbrev-ref.`)
    }
    const short = name.replace(/^(refs\/)?(heads|tags|remotes)\//, "")
    const refs = (yield* Effect.all([repo.listBranches(), repo.listBranches({ remote: true }), repo.listTags()])).flat()
    if (refs.some((ref) => ref.name === short)) return short
    const trunk = `${short.replace(/\/HEAD$/, "")}/${(yield* repo.info).defaultBranch}`
    return refs.some((ref) => ref.name === trunk && ref.id === id) ? trunk : null
  })

/** Whether a command runs among the repository's files, and not in a bare one or in `.git`. */
const hasWorkTree = (repo: Repo, { settings: { repo: here = "." } }: Session): Effect.Effect<boolean> =>
  Effect.map(Effect.isSuccess(repo.resolveFile(here)), (isAmongFiles) => {
    const isInRepository = [repo.root, repo.git?.commonDir].some((dir) => dir && within(dir, here) !== null)
    return !repo.git?.bare && (isAmongFiles || !isInRepository)
  })

// As in `HEAD:./a` and `:2:../a`, where the path starts in the current directory.
const BEFORE_RELATIVE_PATH = /^(?:(?:[^:{]|\{[^}]*\})*|:[0-3]):(?=\.\.?\/)/

const questions: Readonly<
  Record<string, { readonly description: string; readonly ask: (repo: Repo, session: Session) => Answer<unknown> }>
> = {
  "show-toplevel": {
    description: "The root of the working copy",
    ask: (repo, session) =>
      Effect.flatMap(hasWorkTree(repo, session), (has) =>
        has
          ? Effect.succeed(repo.root)
          : repoError("NoWorkingTree", "This directory is in no working copy; run it in one."),
      ),
  },
  "show-prefix": {
    description: "The way from the root to this directory",
    ask: (repo, session) => Effect.map(prefixOf(repo, session), (prefix) => prefix && `${prefix}/`),
  },
  "git-dir": {
    description: "git's directory, as an absolute path",
    ask: ({ git }) =>
      git === null
        ? repoError("Unsupported", "jj keeps git's directory; ask `jj git root`.")
        : Effect.succeed(git.gitDir),
  },
  "is-inside-work-tree": { description: "true or false", ask: hasWorkTree },
  "is-shallow-repository": { description: "true or false", ask: (repo) => Effect.map(repo.info, (it) => it.shallow) },
}

const isSwitch = (word: string): boolean => word.startsWith("--")

/** Reads the words from left to right: a switch that picks a form holds for the revisions after it. */
const valuesOf = (repo: Repo, session: Session, words: ReadonlyArray<string>) =>
  Effect.gen(function* () {
    const values: Array<string | null> = []
    const prefix = yield* prefixOf(repo, session)
    let show: (name: string) => Answer<string | null> = (name) => idOf(repo, name)
    for (const [at, word] of words.entries()) {
      const [name = "", length] = word.slice(2).split("=")
      const question = Object.hasOwn(questions, name) ? questions[name] : undefined
      if (!isSwitch(word))
        values.push(yield* show(word.replace(BEFORE_RELATIVE_PATH, (rev) => (prefix ? `${rev}./${prefix}/` : rev))))
      else if (length !== undefined && (name !== "short" || !/^\d+$/.test(length))) {
        return yield* invalid(`${word} cannot be read; only --short takes a value, such as --short=12.`)
      } else if (question !== undefined) values.push(String(yield* question.ask(repo, session)))
      else if (words.slice(at).every(isSwitch)) return yield* invalid(`Give a revision after ${word}, such as HEAD.`)
      else if (name === "abbrev-ref") show = (name) => refNameOf(repo, name)
      else if (name === "short")
        show = (name) => shortIdOf(repo, name, length === undefined ? undefined : Number(length))
      else return yield* unknownRevision(word)
    }
    return values.filter((value) => value !== null)
  })

export const revisionOperations: ReadonlyArray<Operation> = [
  onRepo({
    name: "repo_rev_parse",
    description: "Print the id of each revision, or the root of the repository.",
    access: "read",
    commandOnly: true,
    command: ["rev-parse", "revs"],
    example: "--short HEAD",
    aliases: [{ flag: ["q"], sets: { quiet: true } }],
    orderedSwitches: {
      short: "Short ids for the revisions that follow; --short=12 gives at least 12 digits",
      "abbrev-ref": "Names of branches or tags for the revisions that follow",
      ...Object.fromEntries(Object.entries(questions).map(([name, { description }]) => [name, description])),
    },
    input: Schema.Struct({
      revs: optional(list(word(), "A revision")),
      verify: flag("Require exactly one revision"),
      quiet: flag("With --verify: exit code 1, and no message, if it names nothing"),
    }),
    output: value(Parsed, { verdict: ({ values }) => (values.length === 0 ? "noMatch" : undefined) }),
    run: (repo, { revs = [], verify, quiet }, session) =>
      Effect.gen(function* () {
        if (revs.length === 0) return yield* invalid("Give a revision or a flag; see `vcs rev-parse --help`.")
        if (verify && revs.filter((word) => !isSwitch(word)).length !== 1) {
          return yield* invalid("--verify takes exactly one revision.")
        }
        const values = yield* Effect.catchIf(
          valuesOf(repo, session, revs),
          (error) =>
            verify === true &&
            quiet === true &&
            (hasReason("UnknownRevision")(error) || error._tag === "ArgumentRefused"),
          () => Effect.succeed([]),
        )
        return { values }
      }),
  }),
  onRepo({
    name: "repo_describe",
    description: "Name a commit after the nearest tag in its history, such as v1.2.0-3-g1a2b3c4.",
    access: "read",
    commandOnly: true,
    command: ["describe", "rev"],
    example: "--tags --match 'v*' --abbrev 0",
    input: Schema.Struct({
      rev,
      tags: flag("Take a lightweight tag even if an annotated one lies further back"),
      match: optional(list(word(), "A glob for the tag's name")),
      abbrev: optional(integer(0, "At least this many digits of the id; 0 gives the tag alone")),
      long: flag("Give the distance and the id for a tagged commit too"),
      exact_match: flag("Fail unless the commit itself has the tag"),
      always: flag("Give the short id if there is no tag"),
      dirty: flag("Add -dirty if a tracked file has changed"),
    }),
    output: value(Described),
    run: (repo, { rev, tags, match: pattern, abbrev, long, exact_match, always, dirty }) =>
      Effect.gen(function* () {
        if (dirty && rev !== undefined) return yield* invalid("--dirty is about the working copy; give no revision.")
        if (long && abbrev === 0) return yield* invalid("Give --long or --abbrev 0, not both.")
        const nearest = (annotatedOnly: boolean) =>
          Effect.map(repo.describe({ rev, pattern, annotatedOnly }), (it) => (exact_match && it?.distance ? null : it))
        // Where git would fail for want of an annotated tag, any will do: jj can make no other kind.
        const found = (yield* nearest(!tags)) ?? (tags || always ? null : yield* nearest(false))
        if (found === null && (exact_match || !always)) {
          const where = `${exact_match ? "is at" : "is in the history of"} ${quoted(rev ?? "HEAD")}`
          const which = pattern === undefined ? "No tag" : `No tag like ${pattern.map(quoted).join(" or ")}`
          return yield* repoError("NotFound", `${which} ${where}; fetch the tags and their history, or create one.`)
        }
        const id = abbrev === 0 ? repo.resolve(rev ?? "HEAD") : repo.shortId(rev, { length: abbrev })
        const name =
          found === null
            ? yield* id
            : abbrev === 0 || (found.distance === 0 && !long)
              ? found.tag
              : `${found.tag}-${found.distance}-g${yield* id}`
        const isDirty = dirty && (yield* repo.status({ untracked: false })).length > 0
        return { tag: found?.tag ?? null, distance: found?.distance ?? null, text: isDirty ? `${name}-dirty` : name }
      }),
  }),
]
