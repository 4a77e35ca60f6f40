import { describe, expect, it } from "@effect/vitest"
import { Effect, Layer } from "effect"
import { defaultBaseUrl, locate } from "../../src/forge/auth/locate.js"
import * as Runner from "../../src/process/Runner.js"
import { ScriptedExecutor } from "../../src/testing/index.js"

const located = (url, { env = {}, script = [], platform = undefined } = {}) =>
  locate(url, { platform }).pipe(
    Effect.map((at) => at && `${at.platform} ${at.baseUrl} ${at.repository.owner} ${at.repository.name}`),
    Effect.provide(Layer.provideMerge(Runner.layer({ env }), ScriptedExecutor.layer(script))),
  )

const noLogins = (host, teaLogins = []) => [
  { argv: ["gh", "auth", "token", "--hostname", host], exitCode: 1 },
  { argv: ["glab", "config", "get", "token", "--host", host], missing: true },
  { argv: ["tea", "login", "list", "--output", "json"], stdout: JSON.stringify(teaLogins) },
]
const ssh = (alias, hostname = alias) => ({ argv: ["ssh", "-G", alias], stdout: `user git\nhostname ${hostname}\n` })

describe("without a process", () => {
  it.effect.each([
    "https://github.com/Octo/my.repo",
    " HTTPS://GitHub.COM/Octo/my.repo.GIT/\r\n",
    "https://x-access-token:secret@www.github.com:443/Octo/my.repo.git",
    "http://github.com./Octo//my%2Erepo/",
    "git@github.com:Octo/my.repo.git",
    "GitHub.com:/Octo/my.repo",
    "ssh://git@ssh.github.com:443/Octo/my.repo.git",
    "git+ssh://git@github.com/Octo/my.repo.git",
    "git://github.com/Octo/my.repo.git",
  ])("reads %j", (url) => Effect.map(located(url), (at) => expect(at).toBe("github https://github.com Octo my.repo")))

  const env = {
    FORGES_GITHUB_BASE_URL: "https://Hub.test/api/v3/",
    FORGES_GITLAB_BASE_URL: "https://lab.test:8443/Sub/api/v4",
    GITEA_INSTANCE_URL: "http://[::1]:3000",
  }
  it.effect.each([
    ["git@gitlab.com:group/sub/deep/name.git", "gitlab https://gitlab.com group/sub/deep name"],
    ["https://codeberg.org/o/r", "gitea https://codeberg.org o r"],
    ["git@hub.test:o/r.git", "github https://hub.test o r"],
    ["https://lab.test:8443/sub/group/team/r.git", "gitlab https://lab.test:8443/Sub group/team r"],
    ["ssh://git@lab.test:2222/sub/r.git", "gitlab https://lab.test:8443/Sub sub r"],
    ["git@[::1]:o/r.git", "gitea http://[::1]:3000 o r"],
    ["https://lab.test:8443/elsewhere/group/r", null],
    ["https://github.com/o/r/pull/7", null],
    ["https://gitlab.com/o/r/-/issues", null],
    ["https://github.com/o", null],
    ["https://github.com/o/%zz", null],
    ["https://github.com\\@other.test/o/r", null],
    ["-oProxyCommand=x:o/r", null],
    ["/srv/github.com/o/r", null],
    ["../o/r:x", null],
    ["C:/repos/o/r", null],
    ["file:///github.com/o/r", null],
    ["hg::https://github.com/o/r", null],
    ["", null],
  ])("reads %j", ([url, expected]) => Effect.map(located(url, { env }), (at) => expect(at).toBe(expected)))

  it.effect("a known host keeps its kind", () =>
    Effect.map(located("https://github.com/o/r", { platform: "gitea" }), (at) => expect(at).toMatch(/^github /)),
  )

  it.effect("a mistyped variable is named when it may be the cause", () =>
    Effect.map(
      Effect.flip(located("https://x.test/o/r", { env: { FORGES_GITEA_BASE_URL: "htps://x.test" } })),
      (error) => expect(error.message).toContain("FORGES_GITEA_BASE_URL"),
    ),
  )
})

it.effect.each([
  ["https://github.com.other.test/o/r", "github.com.other.test"],
  ["https://notgitlab.com/o/r", "notgitlab.com"],
  ["https://github.com@other.test/o/r", "other.test"],
  ["https://other.test/github.com/r", "other.test"],
  ["https://github.com:8443/o/r", "github.com:8443"],
])("the lookalike %s is no forge", ([url, host]) =>
  Effect.map(located(url, { script: noLogins(host) }), (at) => expect(at).toBeNull()),
)

it.effect("follows an ssh alias, and the ssh host of a login", () =>
  Effect.gen(function* () {
    expect(yield* located("work:o/r", { script: [ssh("work", "github.com")] })).toBe("github https://github.com o r")
    const script = [ssh("ssh.test"), ...noLogins("ssh.test", [{ url: "https://tea.test/sub", ssh_host: "SSH.test" }])]
    expect(yield* located("git@ssh.test:o/r", { script })).toBe("gitea https://tea.test/sub o r")
  }),
)

it.effect.each([
  ["gitea", "http://x.test:3000/sub/o/r", "gitea http://x.test:3000/sub o r", noLogins("x.test:3000")],
  ["gitlab", "https://x.test/sub/o/r", "gitlab https://x.test sub/o r", noLogins("x.test")],
  ["github", "ssh://git@x.test:2222/o/r", "github https://x.test o r", [ssh("x.test"), ...noLogins("x.test")]],
])("%s names the kind of the unknown host in %s", ([platform, url, expected, script]) =>
  Effect.map(located(url, { platform, script }), (at) => expect(at).toBe(expected)),
)

const teaLogins = (...logins) => [noLogins("", logins)[2]]

it.effect.each([
  ["github", {}, [], "https://github.com"],
  ["github", { GH_HOST: "hub.test" }, [], "https://hub.test"],
  ["gitlab", { GITLAB_HOST: "lab.test", FORGES_GITLAB_BASE_URL: "first.test" }, [], "https://first.test"],
  ["gitlab", {}, [{ argv: ["glab", "config", "get", "host"], missing: true }], "https://gitlab.com"],
  ["gitea", {}, teaLogins(), "https://gitea.com"],
  ["gitea", {}, teaLogins({ url: "https://a.test" }, { url: "https://b.test", default: "true" }), "https://b.test"],
])("without a remote, %s with %j is the user's own server if there is one (%#)", ([platform, env, script, url]) =>
  defaultBaseUrl(platform).pipe(
    Effect.map((found) => expect(found).toBe(url)),
    Effect.provide(Layer.provideMerge(Runner.layer({ env }), ScriptedExecutor.layer(script))),
  ),
)
