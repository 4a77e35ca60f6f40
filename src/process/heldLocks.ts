// A program that is started under a lock is told so. It may be a hook that wants the same lock, and would wait in vain.
import * as Context from "effect/Context"

/** The variable that names, with spaces between them, the locks that a process's ancestors hold. */
const HELD_LOCKS = "VCS_HELD_LOCKS"

/** The locks that this process's ancestors held when they started it. */
export const inheritedLocks = (): ReadonlyArray<string> => process.env[HELD_LOCKS]?.match(/\S+/g) ?? []

/** The locks that the current fiber holds. */
export class HeldLocks extends Context.Reference<HeldLocks>()("vcs-toolkit/HeldLocks", {
  defaultValue: (): ReadonlyArray<string> => [],
}) {}

/** The variables of a program that is started under these locks. */
export const lockVariables = (held: ReadonlyArray<string>): Readonly<Record<string, string>> =>
  held.length === 0 ? {} : { [HELD_LOCKS]: [...inheritedLocks(), ...held].join(" ") }
