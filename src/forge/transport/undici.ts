// The HttpClient that is used when the program provides none.

import { createSecureContext, rootCertificates } from "node:tls"
import type { FileSystem } from "@effect/platform/FileSystem"
import type { HttpClient } from "@effect/platform/HttpClient"
import { makeUndici } from "@effect/platform-node/NodeHttpClient"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { EnvHttpProxyAgent } from "undici"
import { currentFiles } from "../../files/Files.js"
import type { Server, Variables } from "../auth/server.js"
import { ForgeError } from "../ForgeError.js"

// Node reads NODE_EXTRA_CA_CERTS by itself, but not SSL_CERT_FILE, which is what gh, glab and tea trust.
// Like them, skip a file that cannot be read: the handshake then names the problem.
const tlsOptions = (environment: Variables) =>
  Effect.gen(function* () {
    const { SSL_CERT_FILE, NODE_EXTRA_CA_CERTS } = environment
    if (!SSL_CERT_FILE) return undefined
    const fs = yield* currentFiles
    const files = NODE_EXTRA_CA_CERTS ? [SSL_CERT_FILE, NODE_EXTRA_CA_CERTS] : [SSL_CERT_FILE]
    const extra = yield* Effect.allSuccesses(files.map((file) => fs.readFileString(file)))
    return { secureContext: createSecureContext({ ca: [...rootCertificates, ...extra] }) }
  })

export const makeClient = (
  server: Server,
  environment: Variables,
): Effect.Effect<HttpClient, ForgeError, FileSystem | Scope.Scope> =>
  Effect.gen(function* () {
    const variable = (name: string) => (environment[name.toLowerCase()] || environment[name] || "").trim()
    // curl and Go take a proxy without a scheme for http.
    const proxy = (name: string) => variable(name).replace(/^(?!$|\w+:\/\/)/, "http://")
    const tls = server.protocol === "https" ? yield* tlsOptions(environment) : undefined
    const agent = Effect.try({
      try: () =>
        new EnvHttpProxyAgent({
          httpProxy: proxy("HTTP_PROXY"),
          httpsProxy: proxy("HTTPS_PROXY"),
          // A proxy's loopback is not ours.
          noProxy: variable("NO_PROXY") === "*" ? "*" : `${variable("NO_PROXY")},localhost,127.0.0.1,[::1]`,
          // Many proxies allow CONNECT to port 443 alone.
          proxyTunnel: false,
          connect: tls,
          requestTls: tls,
          proxyTls: tls,
        }),
      catch: () =>
        new ForgeError({ reason: "Invalid", message: "HTTP_PROXY or HTTPS_PROXY is not a proxy's URL; correct it." }),
    })
    return makeUndici(yield* Effect.acquireRelease(agent, (open) => Effect.promise(() => open.destroy())))
  })
