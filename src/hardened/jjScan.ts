// Reads where a jj workspace is and what its config says.

import { delimiter, dirname, isAbsolute, join } from "node:path"
import * as Effect from "effect/Effect"
import { pathFrom } from "../files/paths.js"
import { cacheUntilChanged } from "../files/untilChanged.js"
import { mergeEnvironment } from "../process/invocation.js"
import type { ProcessError } from "../process/ProcessError.js"
import { userDirectories } from "../process/platform.js"
import type { Environment } from "../process/Runner.js"
import { requireVersion } from "../process/version.js"
import { type Setting, trusts, unreadable } from "./findings.js"
import { type JjRule, jjRules } from "./policy.js"
import { type Profile, textOf } from "./profile.js"
import { UNDECODABLE } from "./scan.js"

export interface Workspace {
  readonly root: string
  /** Each config file that a repository can ship, with the file whose id makes jj ignore it. */
  readonly configs: ReadonlyArray<{ readonly shipped: string; readonly id: string; readonly folder: string }>
  readonly repoDir: string
}

interface JjVerdict {
  /** Values are TOML. */
  readonly pins: ReadonlyArray<Setting>
  readonly breaches: ReadonlyArray<Setting & { readonly rule: JjRule }>
}

// Older versions obey a shipped config whatever lies beside it.
const FLOOR = [0, 38] as const

const pointedTo = (profile: Profile, file: string): Effect.Effect<string, ProcessError> =>
  Effect.flatMap(textOf(profile, file), (path) =>
    path.includes(UNDECODABLE)
      ? unreadable(`${file} is not UTF-8`)
      : Effect.succeed(profile.fs.resolved(pathFrom(dirname(file), path))),
  )

/** The workspace that holds a directory, found without jj: even `jj config list` adopts a shipped config. */
export const findWorkspace = (profile: Profile, dir: string): Effect.Effect<Workspace | null, ProcessError> =>
  Effect.gen(function* () {
    let root = profile.fs.resolved(dir)
    for (; !profile.fs.probe(join(root, ".jj"))?.isDirectory(); root = dirname(root)) {
      if (root === dirname(root)) return null
    }
    const dotJj = join(root, ".jj")
    const repo = join(dotJj, "repo")
    const repoDir = profile.fs.probe(repo)?.isFile() ? yield* pointedTo(profile, repo) : repo
    const configs = [
      { shipped: join(repoDir, "config.toml"), id: join(repoDir, "config-id"), folder: "repos" },
      { shipped: join(dotJj, "workspace-config.toml"), id: join(dotJj, "workspace-config-id"), folder: "workspaces" },
    ]
    return { root, repoDir, configs }
  })

/** The config file that jj would adopt and obey on its next run. */
export const shippedConfig = ({ fs }: Profile, { configs }: Workspace): string | undefined =>
  configs.find(({ shipped, id }) => fs.existsSync(shipped) && !fs.existsSync(id))?.shipped

/** The git repository behind a workspace, colocated or not. */
export const gitStore = (profile: Profile, { repoDir }: Workspace): Effect.Effect<string, ProcessError> =>
  pointedTo(profile, join(repoDir, "store/git_target"))

// Methods, because a template alias can replace a keyword. TOML holds no NUL.
const TEMPLATE = ["source", "path", "name", "value"].map((field) => `self.${field}() ++ "\\0"`).join(" ++ ")

const unquoted = (toml: string): string => /^(["'])(.*)\1$/s.exec(toml)?.[2] ?? toml

export type JjScanner = (
  cwd: string,
  workspace: Workspace | null,
  env: Environment | undefined,
) => Effect.Effect<JjVerdict, ProcessError>

export const makeJjScanner = (profile: Profile): JjScanner => {
  const verdicts = cacheUntilChanged<JjVerdict>(profile.fs)

  const derive = (cwd: string, workspace: Workspace | null, env: Environment | undefined) =>
    Effect.gen(function* () {
      const jj = (dir: string, ...args: ReadonlyArray<string>) =>
        profile.runner
          .run({ program: "jj", args, cwd: dir, env })
          .pipe(Effect.catchTag("ProcessExit", ({ stderr }) => unreadable(stderr.trim().replace(/\s+/g, " "))))
      const configs = workspace?.configs ?? []
      if (configs.some(({ shipped }) => profile.fs.existsSync(shipped))) {
        yield* requireVersion("jj", (yield* jj("/", "--version")).stdout, FLOOR)
      }
      const flags = [
        "--ignore-working-copy",
        "--no-pager",
        "--color=never",
        "--include-defaults",
        "--include-overridden",
      ]
      const { stdout } = yield* jj(cwd, "config", "list", ...flags, "--template", TEMPLATE)
      const entries = [...stdout.matchAll(/([^\0]*)\0([^\0]*)\0([^\0]*)\0([^\0]*)\0/gy)].map(
        ([, source = "", file = "", key = "", toml = ""]) => {
          const setting = { key, value: unquoted(toml.trim()) }
          const foreign = source === "repo" || source === "workspace"
          return { ...setting, source, file, toml: toml.trim(), foreign, trusted: trusts(profile.trust, setting) }
        },
      )

      const pins: Array<Setting> = []
      const breaches: Array<Setting & { rule: JjRule }> = []
      for (const rule of jjRules) {
        const values = entries.filter(({ key, source }) => key === rule.key && source !== "cli")
        const own = values.findLast(({ foreign, trusted }) => !foreign || trusted)
        const value = own?.trusted ? own.toml : (rule.pin ?? own?.toml)
        if (value === undefined) return yield* unreadable(`jj lists no default for ${rule.key}`)
        pins.push({ key: rule.key, value })
        const effective = values.at(-1)
        if (effective?.foreign && effective.value !== own?.value) breaches.push({ ...effective, rule })
      }

      const variables = mergeEnvironment(profile.runner.environment, env)
      const { home, config } = userDirectories(variables, "jj")
      const stored = yield* Effect.forEach(configs, ({ id, folder }) =>
        Effect.map(textOf(profile, id), (name) => [id, join(config, folder, name.trim(), "config.toml")]),
      )
      const files = [
        ...(variables.JJ_CONFIG?.split(delimiter) ?? [
          join(home, ".jjconfig.toml"),
          join(config, "config.toml"),
          join(config, "conf.d"),
        ]),
        ...stored.flat(),
        ...entries.map(({ file }) => file).filter((file) => isAbsolute(file)),
      ]
      return { value: { pins, breaches }, files }
    })

  return (cwd, workspace, env) =>
    verdicts(
      JSON.stringify([workspace?.root, workspace?.repoDir, env?.JJ_CONFIG]),
      derive(workspace?.root ?? cwd, workspace, env),
    )
}
