// Who may talk to the server, and what a browser may do with its answers.
import { createHash, randomBytes } from "node:crypto"
import type { Headers } from "@effect/platform/Headers"

export const newSecret = (): string => randomBytes(24).toString("base64url")

const digest = (text: string): string => createHash("sha256").update(text).digest("hex")

/** Compares digests, so that the time taken tells nothing of the secret. */
export const isSecret = (secret: string, given: string | null | undefined): boolean =>
  digest(given ?? "") === digest(secret)

/** Another `Host` is a site that has pointed its name at this machine, and another `Origin` is a site's script. */
export const isSameOrigin = ({ host, origin }: Headers, port: number): boolean =>
  ["127.0.0.1", "localhost"].some((name) => host === new URL(`http://${name}:${port}`).host) &&
  (origin === undefined || origin === `http://${host}`)

const policy = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  // With no policy allowed, the browser refuses to parse any string as HTML or script.
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
]

/** On every response. */
export const securityHeaders = {
  "content-security-policy": policy.join("; "),
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "same-origin",
  "x-content-type-options": "nosniff",
  "x-dns-prefetch-control": "off",
  "cache-control": "no-store",
}
