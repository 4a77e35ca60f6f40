// Decides whether git may do something in a repository, and in which environment. jj's own git goes through here too.
import { join } from "node:path"
import { isNonEmptyArray, isNonEmptyReadonlyArray } from "effect/Array"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { ProcessError } from "../process/ProcessError.js"
import type { Environment } from "../process/Runner.js"
import type { Traits } from "./commands.js"
import { mayPushLocally } from "./destinations.js"
import {
  canonical,
  fileRefusal,
  ignoredSettingNotice,
  printable,
  refusal,
  type Setting,
  settingRefusal,
} from "./findings.js"
import { planHooks } from "./hookPlan.js"
import { findWorkspace, gitStore } from "./jjScan.js"
import { allowedProtocols, isCheckedOut, isOn, overlaps, overrides, type Passed, type Verdict } from "./judge.js"
import { gitDirsBelow, repositoriesIn, submodules } from "./nested.js"
import { gitVariables, protocols } from "./policy.js"
import type { Plan, Profile } from "./profile.js"
import type { Place } from "./scan.js"

export interface Request extends Traits {
  /** The command's name, for messages. */
  readonly command: string
  readonly cwd: string
  readonly options: ReadonlyArray<string>
  readonly env: Environment | undefined
  /** Where a push goes, when the command says. */
  readonly remote?: string | undefined
}

interface Permit {
  readonly env: Environment
  readonly notices: ReadonlyArray<string>
  readonly place: Place
  readonly verdict: Verdict
  readonly explain?: Plan["explain"]
}

/** Options that show git the user's settings and no repository. */
export const NO_REPOSITORY: ReadonlyArray<string> = ["--git-dir=/dev/null"]

const passedConfig = /^GIT_CONFIG_(COUNT|KEY_\d+|VALUE_\d+)$/

/** A caller's own config, such as credentials, is left out, so that it does not make each scan a new one. */
export const placeOf = (
  profile: Profile,
  { cwd, options, env = {} }: Pick<Request, "cwd" | "options" | "env">,
): Place => ({
  cwd,
  options,
  env: {
    ...profile.scrub,
    ...Object.fromEntries(Object.entries(env).filter(([name]) => !passedConfig.test(name))),
    GIT_CONFIG: undefined,
  },
})

/** A repository on either backend, as a `Repo` describes it. */
interface Checkout {
  readonly root: string
  /** Null on jj. */
  readonly git: { readonly gitDir: string; readonly bare: boolean } | null
}

/** The verdict on the git repository behind a checkout, apart from any one command. */
export const verdictOn = (profile: Profile, { root, git }: Checkout): Effect.Effect<Verdict, ProcessError> =>
  Effect.gen(function* () {
    const workspace = git === null ? yield* findWorkspace(profile, root) : null
    const gitDir = workspace === null ? git?.gitDir : yield* gitStore(profile, workspace)
    const env = { GIT_DIR: gitDir, GIT_WORK_TREE: git?.bare ? undefined : root, GIT_INDEX_FILE: undefined }
    return yield* profile.verdict(placeOf(profile, { cwd: root, options: [], env }))
  })

const nestedRepositories = (
  profile: Profile,
  place: Place,
  verdict: Verdict,
  { kinds, command, looksAgain, staysOut }: Request,
) =>
  Effect.gen(function* () {
    const { layout } = verdict
    // A push can check that each submodule's commits have been pushed.
    if (layout === null || staysOut || !overlaps(kinds, ["inspect", "merge", "submodule", "push"])) return []
    const below = (dir: string) => gitDirsBelow(profile, place, dir)
    // Removing or moving a worktree runs `git status` there, under its own config.worktree. git names the directory
    // itself, so core.worktree, which each worktree of a submodule inherits, has no say.
    const worktrees = command === "git worktree" ? yield* below(join(layout.commonDir, "worktrees")) : []
    return [
      ...(yield* submodules(profile, place, verdict)),
      ...(looksAgain && layout.workTree ? yield* repositoriesIn(profile, place, layout.workTree) : []),
      ...(kinds.includes("submodule") ? yield* below(join(layout.gitDir, "modules")) : []),
      ...worktrees.map((each) => ({ ...each, breaches: each.breaches.filter(({ key }) => key !== "core.worktree") })),
    ]
  })

const refusalOf = ({ fs }: Profile, { command, kinds }: Request, verdict: Verdict, nested: ReadonlyArray<Verdict>) => {
  // Unless it recurses, a command only compares a submodule's files. A filter overridden for that would be off here too.
  const inNested = kinds.includes("submodule")
    ? kinds
    : kinds.filter((kind) => /read|inspect|stage|checkout/.test(kind))
  const workTree = verdict.layout?.workTree
  for (const each of [verdict, ...nested]) {
    const breaches = each.breaches.filter(({ rule }) => overlaps(rule.refuse, each === verdict ? kinds : inNested))
    const owner = each === verdict ? undefined : `the repository at ${printable(each.layout?.gitDir ?? "")}`
    if (isNonEmptyArray(breaches)) return settingRefusal(command, breaches, owner)
    if (!workTree || each.layout === null || !kinds.includes("checkout")) continue
    const configs = [join(each.layout.commonDir, "config"), join(each.layout.gitDir, "config.worktree")]
    const exposed = configs.find((file) => isCheckedOut(fs, workTree, file))
    if (exposed !== undefined) return fileRefusal(command, exposed, "is config that a checkout could replace")
  }
  return undefined
}

// Through the environment, since `-c` splits a driver's name at "=".
const withConfig = (
  merged: Environment,
  settings: (passed: ReadonlyArray<Passed>) => ReadonlyArray<Passed>,
): Environment => {
  const count = Number(merged.GIT_CONFIG_COUNT) || 0
  const passed = Array.from({ length: count }, (_, n) => ({
    key: canonical(String(merged[`GIT_CONFIG_KEY_${n}`])),
    value: merged[`GIT_CONFIG_VALUE_${n}`],
  }))
  const added = settings(passed)
  const env: Record<string, Passed["value"]> = { GIT_CONFIG_COUNT: String(count + added.length) }
  added.forEach(({ key, value }, n) => {
    env[`GIT_CONFIG_KEY_${count + n}`] = key
    env[`GIT_CONFIG_VALUE_${count + n}`] = value
  })
  return env
}

const isPartial = ({ entries }: Verdict): boolean =>
  entries.some(({ key }) => /\.(promisor|partialclone(filter)?)$/.test(key))

/** Names the cause where git fails over the protocols that the profile gave it. */
const explainer =
  (command: string, lacking: ReadonlyArray<Setting>, isOurList: boolean) =>
  (error: ProcessError): ProcessError => {
    if (error._tag !== "ProcessExit") return error
    if (
      isNonEmptyReadonlyArray(lacking) &&
      /lazy fetch|promisor remote|transport '.*' not allowed/.test(error.stderr)
    ) {
      return settingRefusal(`The fetch that ${command} needs`, lacking)
    }
    // Plain git forbids ext too, and nobody should be told to allow it.
    const name = /transport '(?!ext')([\w+.-]+)' not allowed/.exec(error.stderr)?.[1]
    if (!isOurList || name === undefined || protocols.includes(name)) return error
    const key = `protocol.${name}.allow`
    const remedy = `if you trust it, set ${key} to user in your global git config, or pass --trust-repo`
    return refusal(command, key, `the remote needs the program git-remote-${name}`, remedy)
  }

/** Whether a checkout takes the submodules along by a setting. It may, once they have passed the scan. */
const recursesBySetting = ({ fs }: Profile, { command }: Request, { entries, layout }: Verdict): boolean =>
  /^git (checkout|switch)$/.test(command) &&
  isOn(entries, "submodule.recurse") &&
  layout?.workTree != null &&
  [join(layout.workTree, ".gitmodules"), join(layout.gitDir, "modules")].some(fs.existsSync)

export const permit = (profile: Profile, asked: Request): Effect.Effect<Permit, ProcessError, Scope.Scope> =>
  Effect.gen(function* () {
    const place = placeOf(profile, asked)
    const verdict = yield* profile.verdict(place)
    const recurses = recursesBySetting(profile, asked, verdict)
    const request: Request = recurses ? { ...asked, kinds: [...asked.kinds, "submodule"], looksAgain: true } : asked
    const { kinds, command } = request
    const nested = refusalOf(profile, request, verdict, [])
      ? []
      : yield* nestedRepositories(profile, place, verdict, request)
    const refused = refusalOf(profile, request, verdict, nested)
    if (refused !== undefined) return yield* refused

    const base = { ...profile.scrub, ...gitVariables, ...request.env }
    // `git config` starts nothing, and would report the pins as if they were the repository's settings.
    if (command === "git config") return { env: base, notices: [], place, verdict }

    const merged = { ...profile.runner.environment, ...base }
    const hooks = yield* planHooks(profile, verdict, command, request.hooks)
    const breaches = [verdict, ...nested]
      .flatMap((each) => each.breaches)
      .filter(({ rule }) => !(hooks.obeyed && rule.hooks))
    const notices = breaches.flatMap((breach) =>
      breach.rule.notice && overlaps(breach.rule.affects, kinds) && !breach.key.endsWith(".smudge")
        ? ignoredSettingNotice(breach, breach.rule.notice)
        : [],
    )

    // A partial clone fetches, and git-lfs downloads, in the middle of commands that look local.
    const transport = [verdict, ...nested.filter(isPartial)]
      .flatMap((each) => each.breaches)
      .filter(({ rule }) => rule.refuse?.includes("fetch"))
    const [cutOff] = transport
    if (cutOff && kinds.includes("checkout") && profile.fs.existsSync(join(verdict.layout?.commonDir ?? "", "lfs"))) {
      notices.push(ignoredSettingNotice(cutOff, "any LFS files were checked out as pointers"))
    }

    const listed = typeof merged.GIT_ALLOW_PROTOCOL === "string" ? merged.GIT_ALLOW_PROTOCOL : undefined
    // Listing `file` would lift git's own block on cloning a submodule from a local path. A fetch clones none.
    const local = kinds.includes("push")
      ? !kinds.includes("submodule") &&
        (yield* mayPushLocally(profile, place, verdict, { command, remote: request.remote }))
      : !kinds.includes("submodule") || command === "git fetch" || listed !== undefined
    const allowed = allowedProtocols(verdict, profile.trust, listed).filter((name) => local || name !== "file")

    const pins = verdict.pins.filter(({ key }) => !(hooks.obeyed && key === "core.hookspath"))
    if (recurses) pins.push({ key: "submodule.recurse", value: "true" })
    if (verdict.layout?.workTree) pins.push({ key: "safe.barerepository", value: "explicit" })
    if (hooks.relay !== undefined) pins.push({ key: "core.hookspath", value: hooks.relay })

    const env = {
      ...base,
      ...withConfig(merged, (passed) => [...overrides(breaches, verdict.obeyed, passed), ...pins]),
      GIT_ALLOW_PROTOCOL: cutOff ? "none" : allowed.join(":"),
      ...(cutOff && { GIT_NO_LAZY_FETCH: "1", GIT_LFS_SKIP_SMUDGE: "1" }),
    }
    const explain = explainer(command, cutOff && isPartial(verdict) ? transport : [], !cutOff && listed === undefined)
    return { env, notices: [...notices, ...hooks.notices], place, verdict, explain }
  })
