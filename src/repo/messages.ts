import { fromRaw } from "../git/rawPaths.js"
// How names appear in the messages of both backends.
export const quoted = (text: string): string => JSON.stringify(text)

/** The first few of some paths or names. */
export const listed = (items: ReadonlyArray<string>): string =>
  items.slice(0, 5).map(quoted).join(", ") + (items.length > 5 ? ` and ${items.length - 5} more` : "")

/** The same for raw paths. */
export const listedRaw = (paths: Iterable<string>): string => listed(Array.from(paths, fromRaw))

/** git's words when a remote asks for a credential and it has none to send. */
export const noCredential: RegExp = /could not read (?:Username|Password)|unable to get password/i

export const NO_CREDENTIAL = "The remote wants credentials, and git has none for it; log in to it and try again."

export const CREDENTIAL_REFUSED = "The remote wants credentials or refused the ones it got; log in to it and try again."

/** Whether a failure says that git had no credential to send, as opposed to one that was refused. */
export const lackedCredential = ({ message }: { readonly message: string }): boolean => message === NO_CREDENTIAL

/** The refusal of a merge under `merge.verifySignatures`. */
export const notSigned = (id: string): string =>
  `git's settings ask for a good signature on what is merged, and ${id.slice(0, 7)} has none; have it signed with a key that you trust.`
