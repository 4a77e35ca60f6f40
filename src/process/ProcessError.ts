/** How running a program can fail, and hints about why a command did. */
import * as Data from "effect/Data"
import { withoutCredentials } from "./invocation.js"

/** The program could not be started. */
export class ProgramMissing extends Data.TaggedError("ProgramMissing")<{
  readonly program: string
  /** The system's reason, when the program exists but did not start. */
  readonly detail?: string | undefined
}> {
  override get message(): string {
    return this.detail === undefined
      ? `${this.program} was not found; install it or add it to PATH.`
      : `${this.program} could not be started: ${this.detail}.`
  }
}

interface Refusal {
  /** What the value stands for, such as "revision". */
  readonly label: string
  readonly value: string
  /** Completes the sentence "The revision "x" …". */
  readonly problem: string
}

/** A value was refused before any process started. */
export class ArgumentRefused extends Data.TaggedError("ArgumentRefused")<Refusal> {
  // The value may be a URL that was given where a name belongs.
  constructor(refusal: Refusal) {
    super({ ...refusal, value: withoutCredentials(refusal.value) })
  }

  override get message(): string {
    const shown = this.value.length > 200 ? `${this.value.slice(0, 200)}…` : this.value
    return `The ${this.label} ${shown === "" ? "" : `${JSON.stringify(shown)} `}${this.problem}.`
  }
}

/** The program ended with an exit code that is not an answer, or was killed by a signal (`exitCode` null). */
export class ProcessExit extends Data.TaggedError("ProcessExit")<{
  /** The program and its subcommand, such as "git fetch". */
  readonly command: string
  readonly exitCode: number | null
  /** The signal that killed it, such as `SIGKILL`, if that is known. */
  readonly signal?: string
  readonly stdout: string
  readonly stderr: string
}> {
  override get message(): string {
    const told = (text: string) => text.split(/[\r\n]+/).filter((line) => line.trim() !== "" && !/^hint:/i.test(line))
    const complaints = told(this.stderr)
    const said = (complaints.length > 0 ? complaints : told(this.stdout))
      .slice(-8)
      .map((line) => line.replace(/^(fatal|error): /i, "").trim())
      .join("; ")
      .slice(-1500)
    const ending = this.exitCode === null ? "was killed by a signal" : `failed with exit code ${this.exitCode}`
    return said === "" ? `${this.command} ${ending} and printed nothing.` : `${this.command} ${ending}: ${said}`
  }
}

/** The program passed its deadline and was ended. */
export class ProcessTimeout extends Data.TaggedError("ProcessTimeout")<{
  readonly command: string
  readonly millis: number
}> {
  override get message(): string {
    return `${this.command} was stopped after ${this.millis / 1000} s; narrow the request or raise the timeout.`
  }
}

/** The program printed more than may be held in memory, and was ended. */
export class OutputTooLarge extends Data.TaggedError("OutputTooLarge")<{
  readonly command: string
  readonly limit: number
}> {
  override get message(): string {
    return `${this.command} printed more than ${this.limit} bytes; narrow the request.`
  }
}

/** The program's output did not have the expected form. */
export class UnparsableOutput extends Data.TaggedError("UnparsableOutput")<{
  readonly command: string
  readonly detail: string
}> {
  override get message(): string {
    return `The output of ${this.command} was not understood (${this.detail}); please report this.`
  }
}

/** The installed program is older than the oldest one that can do what was asked. */
export class UnsupportedVersion extends Data.TaggedError("UnsupportedVersion")<{
  readonly program: string
  readonly found: string
  readonly required: string
}> {
  override get message(): string {
    return `${this.program} ${this.found} is too old; install ${this.required} or later.`
  }
}

/** The hardened profile did not run a command. The message names the setting and the flag that trusts it. */
export class Untrusted extends Data.TaggedError("Untrusted")<{
  /** The setting or file at fault, or null when the configuration could not be read. */
  readonly setting: string | null
  readonly message: string
}> {}

/** Every way that running a program can fail. */
export type ProcessError =
  | ProgramMissing
  | ArgumentRefused
  | ProcessExit
  | ProcessTimeout
  | OutputTooLarge
  | UnparsableOutput
  | UnsupportedVersion
  | Untrusted

// The classifiers read text that a hook or a remote can write: use them for control flow, never for authorization.
const said =
  (pattern: RegExp) =>
  (error: ProcessError): boolean =>
    error._tag === "ProcessExit" && (pattern.test(error.stderr) || pattern.test(error.stdout))

/** The remote refused the credentials, or wanted some. */
export const isAuthentication: (error: ProcessError) => boolean = said(
  /Authentication failed|could not read (Username|Password)|unable to get password|Permission denied \((?!os error)|returned error: 40[13]|HTTP Basic: Access denied/i,
)

/** A network failure that may not happen again. */
export const isTransient: (error: ProcessError) => boolean = said(
  /Connection (reset|timed out)|Operation timed out|Temporary failure in name resolution|early EOF|Empty reply from server|returned error: (429|50[0234])|RPC failed; (curl|HTTP 50)|unexpected disconnect/i,
)

/** Another process holds one of git's lock files. */
export const isLockContention: (error: ProcessError) => boolean = said(
  /\.lock': File exists|could not lock config file (?:(?!could not lock).)*: File exists|cannot lock references|Unable to write index\./i,
)

/** A merge, rebase, cherry-pick or revert stopped on conflicts. */
export const isMergeConflict: (error: ProcessError) => boolean = said(/^CONFLICT \(|Automatic merge failed/m)

/** A commit had no changes to record. */
export const isNothingToCommit: (error: ProcessError) => boolean = said(
  /^(nothing to commit|nothing added to commit|no changes added to commit)/m,
)
