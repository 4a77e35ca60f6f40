// A real, throwaway Gitea on loopback.
import { execFile, execFileSync, spawn } from "node:child_process"
import { once } from "node:events"
import { chownSync, constants, copyFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { type AddressInfo, createServer } from "node:net"
import { tmpdir, userInfo } from "node:os"
import { join } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { promisify } from "node:util"
import { gits, toolsDir } from "./tools.js"

export type GiteaUser = "owner" | "reviewer"
export type GiteaServer = ReturnType<typeof giteaClient>

const settings = (dir: string, user: string, port: number) => `
RUN_USER = ${user}
RUN_MODE = prod
WORK_PATH = ${dir}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
DOMAIN = 127.0.0.1
ROOT_URL = http://127.0.0.1:${port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
PATH = ${join(dir, "gitea.db")}
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
DISABLE_WEBHOOKS = true
PASSWORD_HASH_ALGO = pbkdf2$1$16
[service]
DISABLE_REGISTRATION = true
[oauth2]
ENABLED = false
[openid]
ENABLE_OPENID_SIGNIN = false
[picture]
DISABLE_GRAVATAR = true
ENABLE_FEDERATED_AVATAR = false
[repository]
DISABLE_MIGRATIONS = true
DEFAULT_BRANCH = main
[git.config]
core.hooksPath = ${join(dir, "hooks")}
[mirror]
ENABLED = false
[cron.update_checker]
ENABLED = false
[log]
MODE = console
LEVEL = Warn
`

// Each of Gitea's hooks starts the whole program, which is most of what a repository or a pull request costs. They
// do nothing for Gitea's own pushes, and `update` only refuses pushes to refs/pull, so those starts are left out.
const writeHooks = (dir: string) => {
  mkdirSync(dir)
  for (const name of ["pre-receive", "post-receive"]) {
    const script = `#!/bin/sh\n[ "$GITEA_INTERNAL_PUSH" = true ] || exec "$GIT_DIR/hooks/${name}.d/gitea"\n`
    writeFileSync(join(dir, name), script, { mode: 0o755 })
  }
}

const freePort = async () => {
  const probe = createServer().listen(0, "127.0.0.1")
  await once(probe, "listening")
  const { port } = probe.address() as AddressInfo
  await once(probe.close(), "close")
  return port
}

// Gitea refuses to run as root.
const account = () => {
  if (process.getuid?.() !== 0) return { name: userInfo().username, ids: undefined }
  const id = (flag: string) => Number(execFileSync("id", [flag, "nobody"], { encoding: "utf8" }))
  return { name: "nobody", ids: { uid: id("-u"), gid: id("-g") } }
}

/** Talks to a server as its users. */
export const giteaClient = ({ url, tokens }: { url: string; tokens: Record<GiteaUser, string> }) => {
  /** Calls `/api/v1/PATH` and gives the parsed answer. Throws on any status but 2xx. */
  const api = async (method: string, path: string, body?: unknown, user: GiteaUser = "owner") => {
    const response = await fetch(`${url}/api/v1/${path}`, {
      method,
      headers: { authorization: `token ${tokens[user]}`, "content-type": "application/json" },
      body: body === undefined ? undefined : JSON.stringify(body),
    })
    const text = await response.text()
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`)
    return text === "" ? null : JSON.parse(text)
  }

  /** Makes `owner/NAME` with a README on `main`, where `reviewer` may write. */
  const createRepository = async (name: string, fields: Record<string, unknown> = {}) => {
    await api("POST", "user/repos", { name, auto_init: true, readme: "Default", ...fields })
    await api("PUT", `repos/owner/${name}/collaborators/reviewer`, { permission: "write" })
    return { owner: "owner", name, cloneUrl: `${url}/owner/${name}.git` }
  }

  return { url, tokens, api, createRepository }
}

/**
 * Starts a server with two users: `owner`, an admin, and `reviewer`. Tests use `sharedGitea`, unless they change the server.
 * `program`, or VCS_TEST_GITEA, names another Gitea or a Forgejo to try. `ini` adds settings.
 */
export const startGitea = async ({
  program = process.env.VCS_TEST_GITEA ?? join(toolsDir, "programs", "bin", "gitea"),
  ini = "",
} = {}) => {
  const { name, ids } = account()
  const dir = mkdtempSync(join(tmpdir(), "vcs-gitea-"))
  const port = await freePort()
  const url = `http://127.0.0.1:${port}`
  const config = join(dir, "app.ini")
  writeFileSync(config, `${settings(dir, name, port)}${ini}\n`)
  writeHooks(join(dir, "hooks"))
  if (ids) for (const path of [dir, config]) chownSync(path, ids.uid, ids.gid)

  // `nobody` may be unable to enter the checkout, so it gets a copy of the program, and the system's git.
  const gitea = ids ? join(dir, "gitea") : program
  if (ids) copyFileSync(program, gitea, constants.COPYFILE_FICLONE)
  const options = { ...ids, cwd: dir, env: { PATH: gits[0].env.PATH, HOME: dir, USER: name } }
  const base = ["--work-path", dir, "--config", config]
  const run = (...args: Array<string>) => promisify(execFile)(gitea, [...base, ...args], options)

  const addUser = async (user: GiteaUser, ...flags: Array<string>) => {
    const { stdout } = await run(
      ...["admin", "user", "create", "--username", user, "--email", `${user}@example.com`, "--random-password"],
      ...["--must-change-password=false", "--access-token", "--access-token-scopes", "all", ...flags],
    )
    const token = /\b[0-9a-f]{40}\b/.exec(stdout)?.[0]
    if (token === undefined) throw new Error(`Gitea printed no token for ${user}.`)
    return token
  }
  await run("migrate")
  const tokens = { owner: await addUser("owner", "--admin"), reviewer: await addUser("reviewer") }

  const server = spawn(gitea, [...base, "web"], { ...options, stdio: ["ignore", "pipe", "pipe"] })
  const exited = once(server, "exit")
  const kill = () => server.kill("SIGKILL")
  process.once("exit", kill)
  let log = ""
  for (const output of [server.stdout, server.stderr]) {
    output.on("data", (bytes) => {
      log = `${log}${bytes}`.slice(-4000)
    })
  }

  const stop = async () => {
    process.off("exit", kill)
    kill()
    await exited
    rmSync(dir, { recursive: true, force: true, maxRetries: 10 })
  }

  const client = giteaClient({ url, tokens })
  const deadline = Date.now() + 90_000
  while (!(await client.api("GET", "user").catch(() => null))) {
    if (server.exitCode !== null || Date.now() > deadline) {
      await stop()
      throw new Error(`Gitea did not start:\n${log}`)
    }
    await sleep(50)
  }

  return { ...client, stop }
}
