// Which kinds a command is of. Whatever is not listed here is of every kind.
import { everyKind, type Kind } from "./policy.js"

export interface Traits {
  readonly kinds: ReadonlyArray<Kind>
  /** The hooks that plain git would run. */
  readonly hooks: ReadonlyArray<string>
  /** It may run `git status` after it has changed the index, and so in a repository that was no submodule before. */
  readonly looksAgain?: boolean
  /** It starts nothing in a submodule, of which it reads the head at most. */
  readonly staysOut?: boolean
}

type Args = ReadonlyArray<string>
type Table = ReadonlyArray<readonly [names: string, traits: Traits | ((args: Args) => Traits)]>

const is = (kinds: ReadonlyArray<Kind>, ...hooks: Args): Traits => ({ kinds: ["read", ...kinds], hooks })
const has = (args: Args, pattern: RegExp): boolean => args.some((arg) => pattern.test(arg))
const ids = (args: Args): number => args.filter((arg) => /^[0-9a-f]{40,64}$/.test(arg)).length
const verb = (args: Args): string => args.find((arg) => !arg.startsWith("-")) ?? ""

const takesNoWord = /^(-z|--.*=.*|--no-(?!index).*|--(patch|raw|numstat|ignore-all-space|find-renames)|--)$/s

// Two words before `--` are two revisions, unless a flag takes one of them.
const comparesCommits = (args: Args): boolean =>
  args.at(-1) === "--" &&
  args.filter((arg) => !arg.startsWith("-")).length === 2 &&
  args.every((arg) => !arg.startsWith("-") || takesNoWord.test(arg))

const REF = "reference-transaction"
const INDEX = "post-index-change"
const MESSAGE = ["prepare-commit-msg", "commit-msg"]

/** The hooks whose failure stops a command before it has happened. */
export const vetoes: ReadonlyArray<string> = [
  "pre-commit",
  "pre-merge-commit",
  ...MESSAGE,
  "pre-rebase",
  "pre-push",
  "applypatch-msg",
  "pre-applypatch",
  REF,
]

/** Every hook that one of the commands below runs. */
export const everyHook: ReadonlyArray<string> = [
  ...vetoes,
  ...["commit", "checkout", "merge", "rewrite", "applypatch"].map((event) => `post-${event}`),
  INDEX,
]

const unknown: Traits = { kinds: everyKind, hooks: [], looksAgain: true }
const read = is([])
const inspect = is(["inspect"])
const ref = is([], REF)
const stage = is(["inspect", "stage"], INDEX)
const overwrite = is(["inspect", "checkout"], INDEX)
const COMMIT = ["pre-commit", ...MESSAGE, "post-commit"]
const commit = is(["inspect", "stage", "commit"], ...COMMIT, "post-rewrite", REF, INDEX)
const fetch = is(["fetch"], REF)

const again = (traits: Traits): Traits => ({ ...traits, looksAgain: true })

const alsoRunning = (traits: Traits, ...hooks: Args): Traits => ({ ...traits, hooks: [...traits.hooks, ...hooks] })

const mergeHooks = (args: Args): Args => {
  if (has(args, /^--continue$/)) return COMMIT
  return has(args, /^--(ff-only|no-commit|squash)$/) ? ["post-merge"] : ["pre-merge-commit", ...MESSAGE, "post-merge"]
}
const pickHooks = (args: Args): Args => (has(args, /^--continue$/) ? COMMIT : ["prepare-commit-msg", "post-commit"])
const rebaseHooks = (args: Args): Args => [
  ...(has(args, /^--(continue|skip)$/) ? [] : ["pre-rebase"]),
  ...["prepare-commit-msg", "post-commit", "post-checkout", "post-rewrite"],
]

const integrate =
  (hooks: (args: Args) => Args) =>
  (args: Args): Traits => {
    if (args.length === 1 && has(args, /^--(abort|quit)$/)) return again(alsoRunning(overwrite, REF))
    const traits = is(["inspect", "stage", "checkout", "merge", "commit"], REF, INDEX, ...hooks(args))
    return has(args, /^--no-autostash$/) && !has(args, /^(-i|--interactive)$/) ? traits : again(traits)
  }

const notes = (args: Args): Traits => {
  const [action = ""] = args.filter((arg) => !arg.startsWith("--ref="))
  if (/^(list|get-ref)$/.test(action)) return read
  // Without a text, `add` starts the editor. A conflict between two notes goes to a merge driver.
  if (action === "copy" || (action === "add" && args.at(-3) === "-C")) return ref
  return action === "merge" ? is(["merge"], REF) : unknown
}

// biome-ignore format: one row for each family
const git: Table = [
  // Before git 2.40, a hook that takes input is looked up and then started through an alias.
  ["rev-parse", (args) => (args.at(-1) === "hooks/post-rewrite" ? is([], "post-rewrite") : read)],
  ["rev-list log show shortlog whatchanged diff-tree range-diff ls-tree merge-base cherry name-rev", read],
  ["pack-objects unpack-objects index-pack", read],
  ["for-each-ref show-ref check-ref-format check-attr check-ignore check-mailmap", read],
  ["config var version count-objects patch-id stripspace merge-file mktree write-tree verify-commit verify-tag", read],
  ["fsmonitor--daemon", read],
  ["cat-file", (args) => (has(args, /^--filters/) ? inspect : read)],
  ["ls-files", (args) => (has(args, /^(-[a-z]*[md]|--mod|--del)/) ? inspect : read)],
  ["diff", (args) => (has(args, /^--(cached|staged)$/) || comparesCommits(args) ? read : inspect)],
  ["blame annotate", (args) => (ids(args) > 0 || has(args, /^HEAD$/) ? read : inspect)],
  ["diff-index", (args) => (has(args, /^--cached$/) ? read : inspect)],
  ["status diff-files describe grep clean rm mv", inspect],
  ["reflog", (args) => (/^(expire|delete|drop)$/.test(verb(args)) ? ref : read)],
  ["branch", (args) => (verb(args) === "" || has(args, /^(-l|--list)$/) ? read : ref)],
  ["update-ref", ref],
  ["symbolic-ref", (args) => (has(args, /^(-m|-d|--delete|refs\/.*)$/) ? ref : read)],
  ["notes", notes],
  ["hook", (args) => (args[0] === "run" ? is([], ...args.slice(1).filter((arg) => /^\w/.test(arg)).slice(0, 1)) : unknown)],
  ["tag", (args) => args.length === 0 || /^(-l|--list)$/.test(args[0] ?? "") ? read : /^(-d|--delete)$/.test(args[0] ?? "") ? ref : is(["commit"], REF)],
  ["commit-tree", is(["commit"])],
  ["hash-object", (args) => (has(args, /^--no-filters$/) ? read : stage)],
  ["add", (args) => (has(args, /^(-N|--intent-to-add)$/) ? inspect : stage)],
  ["update-index", stage],
  ["commit", (args) => (args.every((arg) => /^--(?!$|pathspec)/.test(arg)) ? commit : again(commit))],
  ["read-tree", (args) => (has(args, /^-[a-z]*u/) ? overwrite : inspect)],
  ["reset", (args) => alsoRunning(has(args, /^(--(h|me|k|pat)|-[a-z]*p)/) ? overwrite : inspect, REF)],
  ["checkout switch restore", (args) => is(["inspect", "checkout", ...(has(args, /^(-m|--merge|--conflict.*)$/) ? ["merge" as const] : [])], "post-checkout", REF, INDEX)],
  ["checkout-index sparse-checkout", overwrite],
  ["apply", is(["inspect", "stage", "checkout", "merge"], INDEX)],
  ["merge-tree", is(["merge"])],
  ["merge", integrate(mergeHooks)],
  ["rebase", integrate(rebaseHooks)],
  ["cherry-pick revert", integrate(pickHooks)],
  ["am", integrate(() => ["applypatch-msg", "pre-applypatch", "post-applypatch"])],
  ["stash", (args) => /^(list|show)$/.test(args[0] ?? "") ? read : /^(drop|clear)$/.test(args[0] ?? "") ? ref : again(is(["inspect", "stage", "checkout", "merge"], REF, INDEX))],
  ["bisect", (args) => (args[0] === "reset" ? again(overwrite) : unknown)],
  ["worktree", (args) => verb(args) === "add" ? is(["checkout"], "post-checkout", REF, INDEX) : /^(list|prune|lock|unlock)$/.test(verb(args)) ? read : inspect],
  ["remote", (args) => /^(rename|remove|rm)$/.test(verb(args)) ? ref : /^(|get-url|set-url|add)$/.test(verb(args)) && !has(args, /^(-f|--f)/) ? read : fetch],
  ["ls-remote", (args) => (has(args, /^--get-url$/) ? read : is(["fetch"]))],
  ["fetch", fetch],
  ["pull", again(is(["fetch", "inspect", "stage", "checkout", "merge", "commit"], ...mergeHooks([]), ...rebaseHooks([]), REF, INDEX))],
  ["push", is(["push"], "pre-push", REF)],
  ["lfs", (args) => (args[0] === "push" ? is(["push"]) : unknown)],
  ["submodule", (args) => (/^(|status)$/.test(verb(args)) ? inspect : is(everyKind.filter((kind) => kind !== "other" && kind !== "push"), "post-checkout"))],
  ["init", read],
  ["clone", is(["fetch"])],
]

// jj runs no hooks itself, but the git that it starts does. Any command that writes may sign what it rewrites.
const jjWrite = is(["commit"])
const jjGroup = (args: Args) => (/^(|list|l|log|show|diff|root|annotate|search)$/.test(verb(args)) ? read : jjWrite)

// biome-ignore format: one row for each family
const jj: Table = [
  ["log show diff interdiff evolog status root version help config", read],
  ["bookmark tag file operation op workspace sparse", jjGroup],
  ["resolve", (args) => (has(args, /^(-l|--list)$/) ? read : jjWrite)],
  ["abandon absorb commit describe diffedit duplicate edit metaedit new next parallelize prev rebase redo", jjWrite],
  ["restore revert sign simplify-parents split squash undo unsign", jjWrite],
  ["debug", (args) => (verb(args) === "reindex" ? read : unknown)],
  ["util", (args) => (verb(args) === "snapshot" ? read : unknown)],
  ["git", (args) => /^(fetch|clone)$/.test(verb(args)) ? fetch : verb(args) === "push" ? is(["push"], REF) : /^(root|remote|import|export|init)$/.test(verb(args)) ? read : unknown],
]

const lookUp = (table: Table) => {
  const rows = new Map(table.flatMap(([names, traits]) => names.split(" ").map((name) => [name, traits] as const)))
  return (name: string, args: Args): Traits => {
    const traits = rows.get(name) ?? unknown
    return typeof traits === "function" ? traits(args) : traits
  }
}

/** The arguments up to and with `--`. What follows is paths, whatever it looks like. */
export const beforePaths = (args: Args): Args => (args.includes("--") ? args.slice(0, args.indexOf("--") + 1) : args)

const gitTable = lookUp(git)
const jjTable = lookUp(jj)

const staysOut = (name: string, args: Args): boolean => {
  if (name === "read-tree") return args.length === 3 && args[0] === "--reset" && args[1] === "--no-recurse-submodules"
  if (name === "status") {
    const isPlain = (arg: string) => /^(--|-z|--porcelain=v2|--no-renames|--untracked-files=\w+)$/.test(arg)
    return args.filter((arg) => !isPlain(arg)).join(" ") === "--ignore-submodules=dirty"
  }
  return name === "update-index" || name === "checkout-index"
}

/** The traits of a git subcommand with its arguments. */
export const gitTraits = (name: string, args: Args, { privateIndex }: { readonly privateIndex: boolean }): Traits => {
  if (args[0] === "--help") return unknown
  // How a diff lists untracked files: in a copy of the index, and without reading them.
  if (name === "update-index" && privateIndex && args.join(" ") === "-z --index-info") return read
  const listed = gitTable(name, beforePaths(args))
  // Reads use private indexes too, and must start no hook.
  const traits = privateIndex ? { ...listed, hooks: listed.hooks.filter((hook) => hook !== INDEX) } : listed
  return has(beforePaths(args), /^--(recurs(?!.*=(no|check)$)|submodule(?!=short$))/)
    ? { ...traits, kinds: [...traits.kinds, "submodule"] }
    : { ...traits, staysOut: staysOut(name, beforePaths(args)) }
}

/** The traits of a jj subcommand with its arguments. A tool that is not built in is defined by config. */
export const jjTraits = (name: string, args: Args): Traits => {
  const options = beforePaths(args)
  const external = options.some((arg, at) =>
    arg === "--tool" ? !options[at + 1]?.startsWith(":") : /^--tool=[^:]/.test(arg),
  )
  return external ? unknown : jjTable(name, options)
}
