import { NodeFileSystem } from "@effect/platform-node"
import { expect, it } from "@effect/vitest"
import { Effect, Layer, Redacted } from "effect"
import * as CredentialProvider from "../../src/credentials/CredentialProvider.js"
import { locate } from "../../src/forge/auth/locate.js"
import { http } from "../../src/forge/transport/ForgeTransport.js"
import * as Runner from "../../src/process/Runner.js"
import { ScriptedExecutor } from "../../src/testing/index.js"
import { scriptedHttp } from "../support/loopback.js"

const world = (env, script = []) => {
  const { seen, layer } = scriptedHttp()
  const processes = Layer.provideMerge(Runner.layer({ env }), ScriptedExecutor.layer(script))
  return { seen, layer: Layer.mergeAll(layer, processes, NodeFileSystem.layer) }
}
const user = { method: "GET", path: ["user"] }
const gh = (host, stdout = "") => ({
  argv: ["gh", "auth", "token", "--hostname", host],
  stdout,
  exitCode: stdout ? 0 : 1,
})
const glab = (host) => ({ argv: ["glab", "config", "get", "token", "--host", host] })
const tea = { argv: ["tea", "login", "helper", "get"], missing: true }
const names = ["GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITLAB_TOKEN", "GITEA_TOKEN"]
const tokens = Object.fromEntries(names.map((name) => [name, `${name}-value`]))
const hub = { FORGES_GITHUB_BASE_URL: "https://hub.test" }

it.scoped.each([
  ["github", undefined, {}, [], "GH_TOKEN"],
  ["github", undefined, { GH_TOKEN: " " }, [], "GITHUB_TOKEN"],
  ["github", undefined, hub, [], "GH_ENTERPRISE_TOKEN"],
  ["github", undefined, { ...hub, GH_ENTERPRISE_TOKEN: "" }, [gh("hub.test", "login-value\n")], "gh login"],
  ["github", undefined, { ...hub, GH_ENTERPRISE_TOKEN: "" }, [gh("hub.test")], "GH_TOKEN"],
  ["github", undefined, { GH_HOST: "hub.test" }, [], "GH_ENTERPRISE_TOKEN"],
  ["github", undefined, { GH_HOST: "hub.test", GH_ENTERPRISE_TOKEN: "" }, [gh("hub.test")], null],
  ["github", "other.test", hub, [gh("other.test")], null],
  ["github", "http://hub.test", hub, [], null],
  ["github", "other.ghe.com", {}, [gh("other.ghe.com")], null],
  ["github", "pages.github.com", {}, [], null],
  ["gitlab", undefined, {}, [], "GITLAB_TOKEN"],
  ["gitlab", "lab.test", { GITLAB_HOST: "lab.test" }, [], "GITLAB_TOKEN"],
  ["gitlab", "gitlab.com", { GITLAB_HOST: "lab.test" }, [glab("gitlab.com")], null],
  ["gitlab", "lab.test", { GITLAB_HOST: "lab.test", FORGES_GITLAB_BASE_URL: "other.test" }, [glab("lab.test")], null],
  ["gitlab", "lab.test", {}, [glab("lab.test")], null],
  ["gitea", undefined, {}, [], "GITEA_TOKEN"],
  ["gitea", "codeberg.org", {}, [tea], null],
  ["gitea", undefined, { FORGES_GITEA_BASE_URL: "https://codeberg.org/api/v1" }, [], "GITEA_TOKEN"],
])("%s at %s with %j", ([platform, baseUrl, env, script, source]) => {
  const { seen, layer } = world({ ...tokens, ...env }, script)
  return Effect.gen(function* () {
    const transport = yield* http({ platform, baseUrl })
    yield* transport.send(user)
    expect(yield* transport.credentialSource).toBe(source)
    expect(seen[0].authorization).toBe(source === null ? undefined : `Bearer ${source.split(" ").at(-1)}-value`)
    for (const { env } of yield* ScriptedExecutor.calls) expect(names.filter((name) => name in env)).toEqual([])
  }).pipe(Effect.provide(layer))
})

it.scoped("an explicit token beats the provider, which beats the environment and can stop a request", () => {
  const { seen, layer } = world(tokens)
  const provider = CredentialProvider.layer(({ service, protocol, host }) =>
    service === "github"
      ? Effect.succeed({ secret: Redacted.make(`${protocol}-${host}`) })
      : new CredentialProvider.CredentialError({ message: "The vault is locked." }),
  )
  return Effect.gen(function* () {
    yield* (yield* http({ platform: "github", token: Redacted.make("explicit\r\n") })).send(user)
    yield* (yield* http({ platform: "github" })).send(user)
    expect((yield* Effect.flip((yield* http({ platform: "gitlab" })).send(user)))._tag).toBe("CredentialError")
    const { message } = yield* Effect.flip((yield* http({ platform: "github", token: "two\nlines" })).send(user))
    expect(message).toBe("The token (token option) holds a space or a character that no token has; copy it again.")
    expect(seen.map(({ authorization }) => authorization)).toEqual(["Bearer explicit", "Bearer https-github.com"])
  }).pipe(Effect.provide(Layer.merge(layer, provider)))
})

it.scoped("looks once, when first needed, and again only when told to forget; with no token nothing is written", () => {
  const { seen, layer } = world({}, [gh("github.com"), gh("github.com", "fresh")])
  return Effect.gen(function* () {
    const transport = yield* http({ platform: "github" })
    expect(yield* ScriptedExecutor.calls).toEqual([])
    yield* Effect.all([transport.send(user), transport.send(user)], { concurrency: "unbounded" })
    for (const request of [{ ...user, method: "DELETE" }, { graphql: "{ viewer { login } }" }]) {
      const { reason, message } = yield* Effect.flip(transport.send(request))
      expect([reason, message]).toEqual(["Unauthenticated", expect.stringContaining("gh auth login")])
    }
    yield* transport.forgetCredential
    yield* transport.send({ ...user, method: "DELETE" })
    expect(seen.map(({ authorization }) => authorization)).toEqual([undefined, undefined, "Bearer fresh"])
  }).pipe(Effect.provide(layer))
})

it.scoped("a CI job's token goes to its own server, for releases and packages alone", () => {
  const job = { CI_SERVER_URL: "https://lab.test", CI_JOB_TOKEN: "job" }
  const { seen, layer } = world(job, [glab("lab.test"), glab("gitlab.com")])
  const get = (...path) => ({ method: "GET", path: ["projects", "a/b", ...path] })
  return Effect.gen(function* () {
    expect(yield* locate("https://lab.test/a/b.git")).toMatchObject({ platform: "gitlab" })
    const own = yield* http({ platform: "gitlab", baseUrl: "lab.test" })
    yield* Effect.forEach([get("releases"), get("packages", "generic"), get("issues")], own.send)
    yield* (yield* http({ platform: "gitlab" })).send(get("releases"))
    expect(seen.map(({ authorization }) => authorization)).toEqual(["Bearer job", "Bearer job", undefined, undefined])
    expect(yield* own.gitToken).toBeNull()
  }).pipe(Effect.provide(layer))
})
