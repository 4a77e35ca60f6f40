// Clients start a server outside the project, and name the project as a root.
import { fileURLToPath } from "node:url"
import * as Arr from "effect/Array"
import * as Option from "effect/Option"

/** A place that a client works in. */
export interface Root {
  readonly uri: string
}

/** The roots that are on this machine's disk. */
export const directoriesIn = (roots: ReadonlyArray<Root>): ReadonlyArray<string> =>
  Arr.filterMap(
    roots,
    Option.liftThrowable(({ uri }) => fileURLToPath(uri)),
  )

/** What both SDKs' servers have in common. */
interface Asker {
  readonly getClientCapabilities: () => { readonly roots?: unknown } | undefined
  readonly listRoots: (
    params: undefined,
    options: { readonly timeout: number },
  ) => Promise<{ readonly roots: ReadonlyArray<Root> }>
}

const PATIENCE_MILLIS = 5000

/** The roots of a client that can be sent requests, as before revision 2026-07-28. They are kept until `forget`. */
export const makeRoots = (server: Asker, needsRoots: (signal: AbortSignal) => Promise<boolean>) => {
  let known: Promise<ReadonlyArray<Root>> | undefined
  const forget = (): void => {
    known = undefined
  }
  // Without an answer the call goes on outside any repository, and the next one asks again.
  const ask = () =>
    server.listRoots(undefined, { timeout: PATIENCE_MILLIS }).then(
      ({ roots }) => roots,
      () => {
        forget()
        return []
      },
    )
  const get = async (signal: AbortSignal): Promise<ReadonlyArray<Root>> => {
    if (server.getClientCapabilities()?.roots === undefined || !(await needsRoots(signal))) return []
    known ??= ask()
    return known
  }
  return { get, forget }
}
