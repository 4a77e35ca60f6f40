// Where Windows and macOS differ from Linux. No other file asks which system this is.
import { statSync } from "node:fs"
import { devNull, hostname } from "node:os"
import { basename, delimiter, isAbsolute, join } from "node:path"

/** The variables of an environment. */
export type Variables = Readonly<Record<string, string | undefined>>

export const isWindows = process.platform === "win32"

/** Whether one file can have several spellings, as on the usual file systems of Windows and macOS. */
export const ignoresCase = isWindows || process.platform === "darwin"

/** The bit of a mode that tells whether git takes a file for executable. Windows has none. */
export const EXECUTABLE_BIT = isWindows ? 0 : 0o100

/** A `core.hooksPath` that holds no hooks. On Windows, git-lfs would make "/dev/null" among the repository's files. */
export const NO_HOOKS: string = devNull

const stat = (path: string) => {
  try {
    return statSync(path)
  } catch {
    return undefined
  }
}

/** Variables under the names that they are looked up by. Windows ignores their case, and spells one `Path`. */
export const byName = <A>(variables: Readonly<Record<string, A>>): Readonly<Record<string, A>> =>
  isWindows
    ? Object.fromEntries(Object.entries(variables).map(([name, value]) => [name.toUpperCase(), value]))
    : variables

/** A program's bare name, from that or from its path. */
export const programName = (program: string): string =>
  basename(ignoresCase ? program.toLowerCase() : program).replace(/\.exe$/, "")

/**
 * What to start for a program. Windows looks for a bare name in the working directory first, where a repository may
 * have put a `git.exe`, so there it is always a path: one that cannot exist, if the program is not on PATH.
 */
export const programPath = (program: string, { PATH = "" }: Variables): string => {
  if (!isWindows || basename(program) !== program) return program
  const file = /\.(exe|com)$/i.test(program) ? program : `${program}.exe`
  const found = PATH.replaceAll('"', "")
    .split(delimiter)
    .filter((dir) => /^([a-z]:|[\\/])[\\/]/i.test(dir))
    .map((dir) => join(dir, file))
    .find((path) => stat(path)?.isFile())
  return found ?? join(process.execPath, file)
}

/** The same for what others start by name: the executor's `taskkill`, and the children of git, jj and gh. */
export const skipWorkingDirectory = (): void => {
  if (isWindows) process.env.NoDefaultCurrentDirectoryInExePath = "1"
}

/** The names under which git finds an event's hook. */
export const hookNames = (event: string): ReadonlyArray<string> => (isWindows ? [event, `${event}.exe`] : [event])

/** The directory that git means by `~`. */
export const gitHome = ({ HOME, HOMEDRIVE = "", HOMEPATH, USERPROFILE }: Variables): string | undefined => {
  if (!isWindows || HOME !== undefined) return HOME
  return HOMEPATH !== undefined && stat(HOMEDRIVE + HOMEPATH)?.isDirectory() ? HOMEDRIVE + HOMEPATH : USERPROFILE
}

/** One of the user's files for git: `config`, `attributes` or `ignore`. */
export const gitUserFile = (env: Variables, name: string): string =>
  join(env.XDG_CONFIG_HOME || join(gitHome(env) ?? "/", ".config"), "git", name)

/** Each place where git looks for the user's settings. */
export const gitUserConfigs = (env: Variables): ReadonlyArray<string> => [
  env.GIT_CONFIG_GLOBAL ?? join(gitHome(env) ?? "/", ".gitconfig"),
  gitUserFile(env, "config"),
  ...(isWindows && env.APPDATA ? [join(env.APPDATA, "Git", "config")] : []),
]

/** The user's home, and the directory of a program's settings, as jj and we find them. */
export const userDirectories = (
  env: Variables,
  program: string,
): { readonly home: string; readonly config: string } => {
  const home = (isWindows ? env.USERPROFILE : env.HOME) || "/"
  const named = (isWindows ? env.APPDATA : env.XDG_CONFIG_HOME) ?? ""
  // A relative one would start in the repository.
  const base = isAbsolute(named)
    ? named
    : join(isAbsolute(home) ? home : "/", isWindows ? "AppData/Roaming" : ".config")
  return { home, config: join(base, program) }
}

/** The directory in which a desktop editor, such as VS Code, keeps the user's settings. */
export const editorDirectory = (env: Variables, editor: string): string => {
  const { home, config } = userDirectories(env, editor)
  return process.platform === "darwin" ? join(home, "Library/Application Support", editor) : config
}

/** The files that a shell would try for a command, in order. */
export const commandFiles = (command: string, { PATH = "" }: Variables): ReadonlyArray<string> =>
  PATH.split(delimiter)
    .filter(isAbsolute)
    .flatMap((dir) => (isWindows ? [".exe", ".cmd"] : [""]).map((ending) => join(dir, command + ending)))

/** Where a program keeps the user's private data: the place that the variables name, and then the usual one. */
export const stateDirectories = (env: Variables, program: string): ReadonlyArray<string> => {
  const home = (isWindows ? env.USERPROFILE : env.HOME) ?? ""
  const bases = isWindows
    ? [env.LOCALAPPDATA, join(home, "AppData/Local")]
    : [env.XDG_STATE_HOME, join(home, ".local/state")]
  return [...new Set(bases.flatMap((base) => (base !== undefined && isAbsolute(base) ? join(base, program) : [])))]
}

/** The variables that make git and jj keep the user's settings under `home`. */
export const homeVariables = (home: string): Variables => ({
  HOME: home,
  XDG_CONFIG_HOME: join(home, ".config"),
  ...(isWindows ? { USERPROFILE: home, APPDATA: join(home, ".config"), LOCALAPPDATA: join(home, ".local") } : {}),
})

/** Tells this machine from others that share a disk with it. A Mac takes its host name from each network it joins. */
export const machineName = (): string => {
  const setUp = process.platform === "darwin" ? stat("/private/var/db/.AppleSetupDone") : undefined
  return setUp === undefined ? hostname() : `${setUp.ino} ${setUp.birthtimeMs}`
}
