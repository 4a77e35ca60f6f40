import type { Environment } from "../process/Runner.js"

/** Settings as variables, after those that `inherited` has. Unlike `-c`, this keeps a name with `=` in one piece. */
export const settingsEnvironment = (
  inherited: Environment,
  settings: ReadonlyArray<readonly [key: string, value: string]>,
): Readonly<Record<string, string>> => {
  const first = Number(inherited.GIT_CONFIG_COUNT) || 0
  return Object.fromEntries(
    settings.flatMap(([key, value], index) => [
      [`GIT_CONFIG_KEY_${first + index}`, key],
      [`GIT_CONFIG_VALUE_${first + index}`, value],
      ["GIT_CONFIG_COUNT", String(first + settings.length)],
    ]),
  )
}
