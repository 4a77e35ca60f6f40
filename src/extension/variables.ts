// The extension has no command line: each flag of `vcs-mcp` is a variable, `--allow-write` being VCS_ALLOW_WRITE.
import * as Effect from "effect/Effect"
import { Platform } from "../forge/model.js"
import { catalogue } from "../operations/catalogue.js"
import { checkNames } from "../operations/gate.js"
import { invalid, type OperationError } from "../operations/OperationError.js"
import { readChoice, type Settings, transports, trustedSetting } from "../operations/settings.js"
import { hookChoices } from "../operations/trust/approvals.js"

export interface ExtensionSettings extends Settings {
  readonly logCommands: boolean
}

/** Tells the model how to read the flags that answers name. */
export const flagsAreVariables =
  "Where an answer names a flag, such as --trust-repo, the user sets its variable, VCS_TRUST_REPO, and restarts."

export const settingsFrom = (environment: NodeJS.ProcessEnv): Effect.Effect<ExtensionSettings, OperationError> => {
  const text = (name: string) => environment[name]?.trim() || undefined
  const split = (name: string, separator: string) =>
    text(name)
      ?.split(separator)
      .map((item) => item.trim())
      .filter(Boolean)

  const oneOf = <A extends string>(name: string, choices: ReadonlyArray<A>) => readChoice(name, text(name), choices)
  const isOn = (name: string) =>
    Effect.map(oneOf(name, ["1", "true", "0", "false"]), (given) => given === "1" || given === "true")
  const amount = (name: string) => {
    const given = text(name)
    if (given === undefined) return Effect.succeed(undefined)
    return /^\d+(\.\d+)?$/.test(given) ? Effect.succeed(Number(given)) : invalid(`${name} must be a number, 0 or more.`)
  }

  return Effect.gen(function* () {
    const outputBudget = yield* amount("VCS_OUTPUT_BUDGET")
    const [repo, ...otherRepos] = split("VCS_REPO", "\n") ?? []
    const settings: ExtensionSettings = {
      repo,
      otherRepos,
      forge: yield* oneOf("VCS_FORGE", Platform.literals),
      transport: yield* oneOf("VCS_TRANSPORT", transports),
      timeoutSeconds: yield* amount("VCS_TIMEOUT"),
      outputBudget: outputBudget && Math.ceil(outputBudget),
      // A value may hold commas, so each setting has a line.
      trustConfig: yield* Effect.forEach(split("VCS_TRUST_CONFIG", "\n") ?? [], trustedSetting).pipe(
        Effect.mapError(() => invalid("VCS_TRUST_CONFIG takes a KEY=VALUE on each line, such as core.sshCommand=ssh.")),
      ),
      hooks: yield* oneOf("VCS_HOOKS", hookChoices),
      trustRepo: yield* isOn("VCS_TRUST_REPO"),
      allowWrite: yield* isOn("VCS_ALLOW_WRITE"),
      allowTools: split("VCS_ALLOW_TOOLS", ","),
      allowRepos: split("VCS_ALLOW_REPOS", ","),
      toolsets: split("VCS_TOOLSETS", ","),
      logCommands: yield* isOn("VCS_LOG_COMMANDS"),
    }
    yield* checkNames(settings, catalogue)
    return settings
  })
}
