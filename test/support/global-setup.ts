// Runs once, in vitest's own process: the run's temporary folder, and its Gitea.
import { spawnSync } from "node:child_process"
import { once } from "node:events"
import { chmodSync, existsSync, mkdtempSync, rmSync, statfsSync, writeFileSync } from "node:fs"
import { createServer } from "node:http"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { text } from "node:stream/consumers"
import { startGitea } from "./gitea.js"
import { hasTools } from "./tools.js"

const requireTools = () => {
  if (hasTools) return
  const advice = "install micromamba, mamba or conda and run `npm run tools`"
  if (process.env.CI) throw new Error(`The test tools are missing: ${advice}.`)
  console.log(
    `Skipping the suites for the current git, jj, git-lfs, Gitea, gh, glab, tea, zsh and agent hosts: ${advice}.`,
  )
}

const MEMORY = "/dev/shm"

/** jj and git sync each write, which is free in memory. A container's /dev/shm is often small, or runs no hooks. */
const inMemory = () => {
  if (process.env.TMPDIR || !existsSync(MEMORY)) return undefined
  const { bavail, bsize } = statfsSync(MEMORY)
  if (bavail * bsize < 2 ** 31) return undefined
  const probe = join(MEMORY, `vcs-probe-${process.pid}`)
  writeFileSync(probe, "#!/bin/sh\n", { mode: 0o755 })
  const { status } = spawnSync(probe)
  rmSync(probe)
  return status === 0 ? MEMORY : undefined
}

/** Workers cannot call this process, so they ask for a Gitea over loopback. See `sharedGitea`. */
const giteaStarter = async () => {
  const started = new Map()
  const server = createServer(async (request, response) => {
    const options = await text(request)
    if (!started.has(options)) started.set(options, startGitea(JSON.parse(options)))
    await started.get(options).then(
      (gitea) => response.end(JSON.stringify(gitea)),
      (error) => response.writeHead(500).end(String(error)),
    )
  })
  await once(server.listen(0, "127.0.0.1"), "listening")
  const stop = () => {
    server.close().closeAllConnections()
    return Promise.allSettled([...started.values()].map(async (gitea) => (await gitea).stop()))
  }
  return { url: `http://127.0.0.1:${server.address().port}`, stop }
}

export default async ({ provide }) => {
  requireTools()
  const scratch = mkdtempSync(join(inMemory() ?? tmpdir(), "vcs-"))
  // Under root, Gitea runs as another user.
  chmodSync(scratch, 0o711)
  process.env.TMPDIR = scratch
  // glibc would keep a worker's freed buffers, and starting a process takes longer with each megabyte of them.
  process.env.MALLOC_MMAP_THRESHOLD_ = "131072"
  const gitea = await giteaStarter()
  provide("scratch", scratch)
  provide("giteaStarter", gitea.url)
  return async () => {
    await gitea.stop()
    rmSync(scratch, { recursive: true, force: true, maxRetries: 10 })
  }
}
