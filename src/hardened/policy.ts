// The whole policy, as data. A setting is overridden where that only changes presentation, and refused where it would
// change stored bytes, a signature or who connects to a remote.
import { NO_HOOKS } from "../process/platform.js"

/** What a command does, as far as the policy cares. One command can be of several kinds. */
export type Kind =
  /** Reads objects and refs. Every command does. */
  | "read"
  /** Compares the working tree with the index or a commit. */
  | "inspect"
  /** Stores files from the working tree. */
  | "stage"
  /** Writes files to the working tree. */
  | "checkout"
  /** Merges the contents of files. */
  | "merge"
  /** Makes a commit or a tag. */
  | "commit"
  | "fetch"
  | "push"
  /** Works inside submodules. */
  | "submodule"
  /** Is not a command that the profile knows. */
  | "other"

export const everyKind: ReadonlyArray<Kind> = [
  "read",
  "inspect",
  "stage",
  "checkout",
  "merge",
  "commit",
  "fetch",
  "push",
  "submodule",
  "other",
]

export interface Rule {
  /** Matches a key whose section and name are in lower case. */
  readonly key: RegExp
  /** Values that start nothing of the repository's choosing. */
  readonly harmless?: RegExp
  /** The kinds of command that do not run. */
  readonly refuse?: ReadonlyArray<Kind>
  /** What every other command sees in its place, unless the user has a value of their own. */
  readonly override?: string
  /** Set beside the override: another name in the same section, and its value. */
  readonly sibling?: readonly [name: string, value: string]
  /** The kinds of command that the override matters to. Default: all. */
  readonly affects?: ReadonlyArray<Kind>
  /** What the override does to the answer of those commands, when it is worth a notice. */
  readonly notice?: string
  /** Holds for the user's own settings too. */
  readonly anyScope?: true
  /** Names hooks, and so is obeyed where they run. */
  readonly hooks?: true
}

const network: ReadonlyArray<Kind> = ["fetch", "push"]
const signing: ReadonlyArray<Kind> = ["commit", "push"]
const off = /^(false|no|off|0|)$/i
const on = /^(true|yes|on|1)$/i
const unfiltered = "an unchanged file may show as modified"

export const builtInStrategy = /^(ort|recursive|resolve|octopus|ours|subtree)$/
export const credentialHelper = /^credential\.(.*\.)?helper$/s
export const include = /^include(if\..*)?\.path$/s
export const hookCommand = /^hook\.(.*)\.command$/s

// biome-ignore format: one row for each setting
export const gitRules: ReadonlyArray<Rule> = [
  // Hooks. The user's own share their fate, since they mostly run the repository's scripts.
  { key: /^core\.hookspath$/, override: NO_HOOKS, hooks: true },
  { key: hookCommand, sibling: ["enabled", "false"], anyScope: true, hooks: true },
  { key: /^core\.fsmonitor$/, harmless: off, override: "false" },

  // Content. The harmless filters are what `git lfs install --local` writes.
  { key: /^filter\..*\.(clean|smudge|process)$/s, harmless: /^git-lfs (clean|smudge|filter-process)( --skip)?( --)?( %f)?$/, refuse: ["stage", "checkout"], override: "", sibling: ["required", "false"], affects: ["inspect"], notice: unfiltered },
  { key: /^lfs\.extension\./i, refuse: ["inspect", "stage", "checkout"], override: "false" },
  { key: /^diff\..*\.textconv$/s, override: "cat" },
  { key: /^diff\.(external|.*\.command)$/s, override: "" },
  { key: /^interactive\.difffilter$/, override: "cat", affects: ["stage", "checkout"] },

  // Merging. An empty driver crashes git 2.39. A line break in the format adds steps, such as `exec`, to a rebase.
  { key: /^merge\..*\.driver$/s, harmless: /^(true|false)$/, refuse: ["merge"], override: "false" },
  { key: /^pull\.(twohead|octopus)$/, harmless: builtInStrategy, refuse: ["merge"] },
  { key: /^branch\..*\.mergeoptions$/s, harmless: /^( *--(no-)?(ff|ff-only|squash|commit|edit|log|stat|signoff))* *$/, refuse: ["merge"] },
  { key: /^rebase\.instructionformat$/, override: "%s", affects: ["merge"] },

  // Signatures and messages.
  { key: /^gpg\.(openpgp\.)?program$/, harmless: /^gpg2?$/, refuse: signing, override: "gpg" },
  { key: /^gpg\.x509\.program$/, harmless: /^gpgsm$/, refuse: signing, override: "gpgsm" },
  { key: /^gpg\.ssh\.program$/, harmless: /^ssh-keygen$/, refuse: signing, override: "ssh-keygen" },
  { key: /^gpg\.(.*\.)?(program|defaultkeycommand)$/s, refuse: signing, override: "false" },
  { key: /^trailer\..*\.(cmd|command)$/s, refuse: ["commit"] },
  { key: /^(core|sequence)\.editor$/, override: ":", affects: ["commit"] },
  { key: /^(core\.pager|pager\..*)$/s, override: "cat" },

  // Remotes. While one of these is refused, no command may fetch lazily and git-lfs downloads nothing.
  { key: credentialHelper, override: "", affects: network, notice: "only your own credential helpers were asked" },
  { key: /^core\.askpass$/, override: "", affects: network },
  { key: /^credential\.(.*\.)?protectprotocol$/s, harmless: on, override: "true", affects: network },
  { key: /^core\.alternaterefscommand$/, override: "true", affects: network },
  { key: /^core\.(sshcommand|gitproxy)$/, refuse: network },
  { key: /^remote\..*\.(uploadpack|receivepack)$/s, harmless: /^git[- ](upload|receive)-pack$/, refuse: network },
  { key: /^remote\..*\.(vcs|proxy)$/s, refuse: network },
  { key: /^http\.(.*\.)?sslverify$/s, harmless: on, refuse: network },
  { key: /^http\.(.*\.)?(proxy\w*|ssl\w*|schannel\w*|pinnedpubkey|curloptresolve|cookiefile|delegation)$/s, refuse: network },
  // git-lfs finds this key anywhere in a longer one.
  { key: /lfs\.customtransfer\./i, refuse: network },

  // Where things are. An included file can change, or begin to apply, in the middle of a checkout.
  { key: include, refuse: ["checkout"] },
  { key: /^mailmap\.file$/, override: "" },
  { key: /^core\.worktree$/, refuse: everyKind },
  { key: /^submodule\..*\.update$/s, harmless: /^(checkout|rebase|merge|none)$/, refuse: ["submodule"] },
  { key: /^submodule\..*\.gitdir$/s, harmless: /^\.git\/modules\/[\w%-]+$/, refuse: ["submodule"] },

  // Only commands that the profile does not know read these. An alias cannot replace a built-in command.
  { key: /^(alias|difftool|mergetool|guitool|browser|man|instaweb|sendemail|imap|tar)\./, refuse: ["other"] },
  { key: /^((diff|merge)\.(gui)?tool|(web|help)\.browser|gc\.recentobjectshook|maintenance\.repo)$/, refuse: ["other"] },
]

/** Set for every git command, so that they hold even if the config changes after the scan. */
export const gitPins: Readonly<Record<string, string>> = {
  "core.hookspath": NO_HOOKS,
  "core.fsmonitor": "false",
  "core.alternaterefscommand": "true",
  "maintenance.auto": "false",
  "gc.auto": "0",
  "log.showsignature": "false",
  "commit.verbose": "false",
  "diff.submodule": "short",
  "status.submodulesummary": "false",
  "submodule.recurse": "false",
  "fetch.recursesubmodules": "no",
  "push.recursesubmodules": "no",
}

/** Allowed unless the user's own settings forbid them. The user's settings can add others; the repository's cannot. */
export const protocols: ReadonlyArray<string> = ["https", "http", "ssh", "git", "file"]

/** Inherited variables that aim git elsewhere, outrank the pins, hide config from the scan or print credentials. */
export const scrubbed =
  /^GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|NAMESPACE|CONFIG|CONFIG_PARAMETERS|CURL_VERBOSE|TRACE.*)$/

export const gitVariables: Readonly<Record<string, string>> = {
  GIT_EDITOR: ":",
  GIT_SEQUENCE_EDITOR: ":",
  GIT_PAGER: "cat",
  GIT_TERMINAL_PROMPT: "0",
  GIT_OPTIONAL_LOCKS: "0",
}

export interface JjRule {
  readonly key: string
  /** A TOML value. Default: the user's own, or else jj's. */
  readonly pin?: string
  readonly refuse?: ReadonlyArray<Kind>
}

/** Each of these is pinned for every jj command, because a scan cannot see what is scoped by `--when.commands`. */
export const jjRules: ReadonlyArray<JjRule> = [
  { key: "signing.backends.gpg.program", refuse: signing },
  { key: "signing.backends.gpgsm.program", refuse: signing },
  { key: "signing.backends.ssh.program", refuse: signing },
  { key: "git.executable-path" },
  { key: "fsmonitor.backend" },
  { key: "fsmonitor.watchman.register-snapshot-trigger" },
  { key: "ui.paginate", pin: '"never"' },
  { key: "ui.editor", pin: '"true"' },
  { key: "ui.diff-formatter", pin: '":git"' },
  { key: "ui.diff-editor", pin: '":builtin"' },
  { key: "ui.merge-editor", pin: '":builtin"' },
]
