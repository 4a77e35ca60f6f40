// A push to a local path runs that repository's hooks and config on this machine, and no pin reaches that far.

import { isAbsolute } from "node:path"
import { unescape as percentDecoded } from "node:querystring"
import * as Effect from "effect/Effect"
import { pathFrom } from "../files/paths.js"
import type { ProcessError } from "../process/ProcessError.js"
import { isWindows } from "../process/platform.js"
import { canonical, printable, refusal, type Setting, trustFlag } from "./findings.js"
import { receivingHooks } from "./hooks.js"
import { isUsers, lastValue, type Verdict } from "./judge.js"
import { atGitDir } from "./nested.js"
import type { Profile } from "./profile.js"
import { type Place, UNDECODABLE } from "./scan.js"

const receiving = [
  "pre-receive",
  "update",
  "proc-receive",
  "post-receive",
  "post-update",
  "reference-transaction",
  "push-to-checkout",
  "pre-auto-gc",
]

const everyRemote = ({ entries }: Verdict): ReadonlyArray<string> =>
  entries.flatMap(({ key, value }) =>
    /^(remote\.pushdefault|branch\..*\.(push)?remote)$/s.test(key)
      ? value
      : (/^remote\.(.*)\.(push)?url$/s.exec(key)?.[1] ?? []),
  )

const urlsOf = (profile: Profile, place: Place, { entries }: Verdict, remote: string) =>
  Effect.map(profile.scanner.ask(place, "remote", "get-url", "--push", "--all", "--", remote), (output) => {
    if (output.exitCode === 0) return output.stdout.slice(0, -1).split("\n")
    const rewritten = entries.flatMap(({ key, value }) => {
      const base = /^url\.(.*)\.(push)?insteadof$/s.exec(key)?.[1]
      return base !== undefined && remote.startsWith(value) ? base + remote.slice(value.length) : []
    })
    return [remote, ...rewritten]
  })

const localPath = (url: string): string | null => {
  // Git for Windows reads `file:///C:/a` as a drive's path, `file://host/a` as a share, and `C:a` as no host's.
  if (isWindows && url.startsWith("file://"))
    return percentDecoded(url.replace(/^file:(\/\/\/?(?=[a-z]:)|\/\/(?=\/))?/i, ""))
  if (isWindows && /^[a-z]:/i.test(url)) return url
  if (url.startsWith("file://")) return percentDecoded(url.replace(/^file:\/\/[^/]*/, ""))
  return isAbsolute(url) || !/^[^/]*:/.test(url) ? url : null
}

/** What would run in a repository that receives a push, if anything. */
const hazardIn = (profile: Profile, far: Verdict): Effect.Effect<string | undefined, ProcessError> => {
  const setting = far.breaches.find((breach) => !isUsers(breach))?.key
  if (setting !== undefined) return Effect.succeed(`sets ${printable(setting)}`)
  if (lastValue(far.entries, "receive.denycurrentbranch")?.toLowerCase() === "updateinstead") {
    return Effect.succeed("checks out what it receives")
  }
  return Effect.map(receivingHooks(profile, far, receiving), ([hook]) => hook && `has the hook ${printable(hook)}`)
}

const hazardAt = (profile: Profile, place: Place, base: string, path: string) =>
  Effect.gen(function* () {
    if (/^(~|[a-z]:(?![\\/]))/i.test(path) || path.includes(UNDECODABLE)) return "its path cannot be checked"
    // git tries each of these endings.
    for (const gitDir of ["/.git", "", ".git/.git", ".git"]
      .map((ending) => pathFrom(base, path) + ending)
      .filter(profile.fs.existsSync)) {
      const hazard = yield* hazardIn(profile, yield* atGitDir(profile, place, gitDir))
      if (hazard !== undefined) return hazard
    }
    return undefined
  }).pipe(Effect.catchTag("Untrusted", () => Effect.succeed("its settings cannot be checked")))

/** The setting that would trust a local repository, and what stands against pushing to it, if anything. */
interface Destination extends Setting {
  readonly hazard: string | undefined
}

/** Where on this machine a push to `remote`, or to any remote, goes. */
export const localDestinations = (
  profile: Profile,
  place: Place,
  verdict: Verdict,
  remote?: string,
): Effect.Effect<ReadonlyArray<Destination>, ProcessError> =>
  Effect.gen(function* () {
    // `get-url` gives one URL to a line, so one with a line break would be checked in pieces.
    if (verdict.entries.some(({ key, value }) => /^remote\..*url$/s.test(key) && value.includes("\n"))) return []
    const trusted = (profile.trust.config ?? []).filter(({ key }) => /^remote\..*\.(push)?url$/s.test(canonical(key)))
    const destinations: Array<Destination> = []
    for (const name of new Set(remote === undefined ? everyRemote(verdict) : [remote])) {
      for (const url of yield* urlsOf(profile, place, verdict, name)) {
        const path = localPath(url)?.replace(/(?<=[^/]|^\/)\/+$/, "")
        if (path === undefined) continue
        const hazard = trusted.some(({ value }) => value === url)
          ? undefined
          : yield* hazardAt(profile, place, verdict.layout?.workTree ?? place.cwd, path)
        destinations.push({ key: `remote.${name}.url`, value: url, hazard })
      }
    }
    return destinations
  })

/** Whether a push may use the `file` protocol: only when it has local destinations and each is harmless or trusted. */
export const mayPushLocally = (
  profile: Profile,
  place: Place,
  verdict: Verdict,
  { command, remote }: { readonly command: string; readonly remote: string | undefined },
): Effect.Effect<boolean, ProcessError> =>
  Effect.flatMap(localDestinations(profile, place, verdict, remote), (destinations) => {
    const refused = destinations.find(({ hazard }) => hazard !== undefined)
    if (refused === undefined) return Effect.succeed(destinations.length > 0)
    return refusal(
      command,
      refused.key,
      `the remote at ${printable(refused.value)} is on this machine and ${refused.hazard}`,
      `if you trust that repository, pass ${trustFlag(refused)}`,
    )
  })
