// The agents' hosts: the files that each reads, and what setup puts in them.
import { join } from "node:path"
import { editorDirectory, userDirectories, type Variables } from "../../process/platform.js"
import type { Path } from "./format.js"

export const hostNames = ["claude", "codex", "cursor", "gemini", "vscode"] as const
export type HostName = (typeof hostNames)[number]

/** Where a host looks for each part. */
export interface Places {
  readonly server: string
  readonly hooks: string
  readonly skills: string
}

export interface Host {
  readonly title: string
  /** Its commands. One on PATH shows that it is installed. */
  readonly programs: ReadonlyArray<string>
  /** From the repository's root. */
  readonly project: Places
  /** Absolute. Any of the `signs` shows that it is installed. */
  readonly user: (home: string, env: Variables) => Places & { readonly signs: ReadonlyArray<string> }
  /** The key that holds its servers. */
  readonly servers: string
  readonly server: (isProject: boolean) => Server
  /** Each event, with the tools that it is for. Undefined stands for all. */
  readonly events: Readonly<Record<string, string | undefined>>
  /** A hook's fields besides its command. Codex asks again when a hook changes, so these stay as they are. */
  readonly handler: Readonly<Record<string, unknown>>
  /** Whether an event lists groups of hooks, and not the hooks themselves. */
  readonly hasGroups: boolean
  /** The `version` that its file of hooks needs. */
  readonly version?: number
  /** A setting in that file with which it runs no hook. */
  readonly off?: readonly [Path, boolean]
  /** What is left for the user to do or know. */
  readonly next: (isProject: boolean) => string
}

export interface Server extends Readonly<Record<string, unknown>> {
  readonly command: string
  readonly args: ReadonlyArray<string>
}

// Only writes that stay on this machine. They are named, so that no later release widens what a user has set up.
const everydayWrites = [
  "repo_undo",
  "repo_redo",
  "repo_restore",
  "repo_commit",
  "repo_amend",
  "repo_checkout",
  "repo_create_branch",
  "repo_fetch",
  "repo_merge",
  "repo_rebase",
  "repo_resolve_conflict",
  "repo_continue_in_progress",
  "repo_abort_in_progress",
]
const localWrites = [
  ...everydayWrites,
  "repo_absorb",
  "repo_cherry_pick",
  "repo_move_branch",
  "repo_stash",
  "repo_unstash",
]

const server = (writes: ReadonlyArray<string>, ...flags: ReadonlyArray<string>): Server => ({
  command: "vcs-mcp",
  args: [...flags, "--toolsets", "core", "--allow-tools", writes.join(",")],
})

// An editor may start a server anywhere. In the user's own file there may be no workspace, and its roots decide.
const editorServer = (writes: ReadonlyArray<string>) => (isProject: boolean) => ({
  type: "stdio",
  // biome-ignore lint/suspicious/noTemplateCurlyInString: The editor fills it in.
  ...server(writes, ...(isProject ? ["--repo", "${workspaceFolder}"] : [])),
})

// Codex passes on few others. A token goes with the variables that name its server, or it would go to the public one.
const passedVariables = [
  ["GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN", "GH_HOST", "FORGES_GITHUB_BASE_URL"],
  ["GITLAB_TOKEN", "GITLAB_ACCESS_TOKEN", "GITLAB_HOST", "FORGES_GITLAB_BASE_URL"],
  ["GITEA_TOKEN", "GITEA_INSTANCE_URL", "FORGES_GITEA_BASE_URL"],
  ["HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY", "SSH_AUTH_SOCK", "XDG_CONFIG_HOME", "XDG_STATE_HOME"],
].flat()

const CLAUDE_WRITERS = "Bash|PowerShell|Monitor|Edit|MultiEdit|Write|NotebookEdit|ExitWorktree|mcp__.*"
const GEMINI_WRITERS = "run_shell_command|write_file|replace|mcp_.*|discovered_tool_.*"

const SHARED_SKILLS = ".agents/skills"

const everyTool = {
  SessionStart: undefined,
  UserPromptSubmit: undefined,
  PreToolUse: undefined,
  PostToolUse: undefined,
}

/** Each host, by the name that `vcs setup` and `vcs hook` take. */
export const hosts: Readonly<Record<HostName, Host>> = {
  claude: {
    title: "Claude Code",
    programs: ["claude"],
    project: { server: ".mcp.json", hooks: ".claude/settings.json", skills: ".claude/skills" },
    user: (home, { CLAUDE_CONFIG_DIR }) => {
      const dir = CLAUDE_CONFIG_DIR || join(home, ".claude")
      const server = join(CLAUDE_CONFIG_DIR || home, ".claude.json")
      return { server, hooks: join(dir, "settings.json"), skills: join(dir, "skills"), signs: [dir, server] }
    },
    servers: "mcpServers",
    server: () => server(localWrites),
    events: {
      ...everyTool,
      PreToolUse: CLAUDE_WRITERS,
      PostToolUse: CLAUDE_WRITERS,
      PostToolUseFailure: CLAUDE_WRITERS,
    },
    handler: { type: "command", timeout: 60 },
    hasGroups: true,
    off: [["disableAllHooks"], true],
    next: (isProject) => `Start a new session${isProject ? ", and approve the server when it asks" : ""}.`,
  },
  codex: {
    title: "Codex",
    programs: ["codex"],
    project: { server: ".codex/config.toml", hooks: ".codex/hooks.json", skills: SHARED_SKILLS },
    user: (home, { CODEX_HOME }) => {
      const dir = CODEX_HOME || join(home, ".codex")
      const skills = join(home, SHARED_SKILLS)
      return { server: join(dir, "config.toml"), hooks: join(dir, "hooks.json"), skills, signs: [dir] }
    },
    servers: "mcp_servers",
    server: () => ({ ...server(localWrites), env_vars: passedVariables, tool_timeout_sec: 600 }),
    events: everyTool,
    handler: { type: "command", timeout: 60 },
    hasGroups: true,
    next: (isProject) =>
      `Start a new session${isProject ? ", trust the project," : ""} and approve the hooks in /hooks. Until then Codex skips them.`,
  },
  cursor: {
    title: "Cursor",
    programs: ["cursor", "cursor-agent"],
    project: { server: ".cursor/mcp.json", hooks: ".cursor/hooks.json", skills: SHARED_SKILLS },
    user: (home) => ({
      server: join(home, ".cursor/mcp.json"),
      hooks: join(home, ".cursor/hooks.json"),
      skills: join(home, SHARED_SKILLS),
      signs: [join(home, ".cursor")],
    }),
    servers: "mcpServers",
    // Some versions send only the first 40 tools.
    server: editorServer(everydayWrites),
    events: {
      sessionStart: undefined,
      beforeSubmitPrompt: undefined,
      preToolUse: undefined,
      postToolUse: undefined,
      postToolUseFailure: undefined,
    },
    handler: { timeout: 60 },
    hasGroups: false,
    version: 1,
    next: () => "Start a new chat, and turn the server on in the settings if it is off.",
  },
  gemini: {
    title: "Gemini CLI",
    programs: ["gemini"],
    project: { server: ".gemini/settings.json", hooks: ".gemini/settings.json", skills: SHARED_SKILLS },
    user: (home, { GEMINI_CLI_HOME }) => {
      const base = GEMINI_CLI_HOME || home
      const settings = join(base, ".gemini/settings.json")
      return { server: settings, hooks: settings, skills: join(base, SHARED_SKILLS), signs: [join(base, ".gemini")] }
    },
    servers: "mcpServers",
    server: () => server(localWrites),
    events: { SessionStart: undefined, BeforeAgent: undefined, BeforeTool: GEMINI_WRITERS, AfterTool: GEMINI_WRITERS },
    handler: { type: "command", timeout: 60_000 },
    hasGroups: true,
    off: [["hooksConfig", "enabled"], false],
    next: () => "Start a new session, and trust the folder when it asks.",
  },
  vscode: {
    title: "VS Code",
    programs: ["code"],
    project: { server: ".vscode/mcp.json", hooks: ".github/hooks/vcs.json", skills: SHARED_SKILLS },
    user: (home, env) => ({
      server: join(editorDirectory(env, "Code"), "User/mcp.json"),
      hooks: join(home, ".copilot/hooks/vcs.json"),
      skills: join(home, SHARED_SKILLS),
      signs: [editorDirectory(env, "Code"), join(home, ".vscode"), join(home, ".vscode-server")],
    }),
    servers: "servers",
    server: editorServer(localWrites),
    events: everyTool,
    handler: { type: "command", timeout: 60 },
    hasGroups: false,
    next: (isProject) =>
      `Start a new chat, and trust the server when it asks.${isProject ? " Before you commit the hooks, install vcs for Copilot's cloud agent, which refuses a tool call whose hook cannot run." : ""}`,
  },
}

/** Where a host looks for the user's own parts. */
export const userPlaces = (name: HostName, env: Variables) =>
  hosts[name].user(userDirectories(env, "vcs-toolkit").home, env)

/** The command of a host's hooks. */
export const hookCommand = (name: HostName): string => `vcs hook ${name}`

/** What setup appends to each event's list. */
export const hooksOf = (name: HostName): ReadonlyArray<readonly [event: string, item: unknown]> => {
  const { events, handler, hasGroups } = hosts[name]
  const hook = { command: hookCommand(name), ...handler }
  return Object.entries(events).map(([event, matcher]) => [
    event,
    hasGroups ? { ...(matcher === undefined ? {} : { matcher }), hooks: [hook] } : hook,
  ])
}
