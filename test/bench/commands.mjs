// `vcs` and `vcs-mcp` as processes.
import assert from "node:assert/strict"
import { rmSync } from "node:fs"
import { ourServer, peerServer } from "./client.mjs"
import { leastProgram, leastServer } from "./floors.mjs"
import { faster, race, within } from "./measure.mjs"
import * as repositories from "./repositories.mjs"
import { bare, project } from "./setup.mjs"

const { EDITED, subjectOf, UNTRACKED } = repositories
const PEER = "git-mcp-server"

const forgetCompiledCode = () => rmSync(project("dist/bin/cache"), { recursive: true, force: true })

export const cli = async () => {
  const cwd = repositories.small()
  const node = { run: () => bare(process.execPath, ["-e", "0"], { cwd }), check: (out) => assert.equal(out.length, 0) }
  const vcs = {
    run: () => bare(process.execPath, [project("dist/bin/vcs.js"), "snapshot"], { cwd }),
    check: (out) => assert.match(String(out), new RegExp(`^main .* ${EDITED + UNTRACKED} changes`)),
  }
  const program = await leastProgram()
  const least = {
    run: () => bare(process.execPath, [program, "snapshot"], { cwd }),
    check: (out) => assert.equal(String(out).match(/^[1?] /gm).length, EDITED + UNTRACKED),
  }
  const first = await race({ vcs: { ...vcs, before: forgetCompiledCode }, node }, { rounds: 9 })
  const later = await race({ vcs, node, least }, { rounds: 31 })
  return [
    within("`vcs snapshot`, whole process", later.vcs, "`node -e 0`", later.node, 3.5),
    within("the same, first run after installing", first.vcs, "`node -e 0`", first.node),
    within("floor: a program that only runs git on Effect", later.least, "`node -e 0`", later.node),
  ]
}

export const start = async () => {
  const dir = repositories.usual()
  const side = (launch, tool) => ({
    run: async () => {
      const server = await launch(dir)
      return { server, ...(await server.list()) }
    },
    check: ({ tools }) => assert(tools.some(({ name }) => name === tool)),
    after: ({ server }) => server.close(),
  })
  const ours = side(ourServer, "repo_status")
  const peer = side(peerServer, "git_status")
  const first = await race({ ours: { ...ours, before: forgetCompiledCode }, peer }, { rounds: 5, warmUp: 1 })
  const times = await race({ ours, peer }, { rounds: 9 })
  return [
    faster("`vcs-mcp`, spawn to the first tools/list", times.ours, PEER, times.peer, 2),
    faster("the same, first run after installing", first.ours, PEER, first.peer),
  ]
}

export const calls = async () => {
  const dir = repositories.usual()
  const [ours, peer, least] = [await ourServer(dir), await peerServer(dir), await leastServer(dir)]
  const subjects = Array.from({ length: 50 }, (_, n) => subjectOf(4999 - n))
  const subjectsOf = (commits) => commits.map(({ subject }) => subject)
  const works = [
    {
      label: `status of ${EDITED + UNTRACKED} files`,
      expected: EDITED + UNTRACKED,
      ours: ["repo_status", {}, ({ items }) => items.length],
      peer: ["git_status", {}, (status) => status.unstagedChanges.modified.length + status.untrackedFiles.length],
      least: ["status", {}, (output) => output.match(/^[1?] /gm).length],
      bytes: 0.5,
    },
    {
      label: "log of 50 commits",
      expected: subjects,
      ours: ["repo_log", { limit: 50 }, ({ items }) => subjectsOf(items)],
      peer: ["git_log", { path: dir, maxCount: 50 }, ({ commits }) => subjectsOf(commits)],
      least: ["log", {}, (output) => output.trim().split("\n")],
      bytes: 0.5,
    },
    {
      label: `diff of ${EDITED} edited and ${UNTRACKED} untracked files`,
      expected: EDITED + UNTRACKED,
      ours: ["repo_diff", {}, ({ items }) => items.filter(({ patch }) => patch.includes("not yet")).length],
      peer: ["git_diff", { includeUntracked: true }, ({ diff }) => diff.match(/^\+.*not yet/gm).length],
    },
  ]
  const lines = []
  for (const work of works) {
    const bytes = new Map()
    const side = (server, [tool, input, read]) => ({
      run: () => server.call(tool, server === peer ? { path: dir, ...input } : input),
      check: (answer) => {
        assert.deepEqual(read(JSON.parse(answer.text)), work.expected)
        bytes.set(server, answer.bytes)
      },
    })
    const sides = { ours: side(ours, work.ours), peer: side(peer, work.peer) }
    if (work.least) sides.least = side(least, work.least)
    const times = await race(sides, { rounds: 101, warmUp: 20 })
    lines.push(
      faster(`${work.label} over MCP, hardened`, times.ours, PEER, times.peer, 1),
      ...(work.least ? [faster("floor: a server that only runs git on Effect", times.least, PEER, times.peer)] : []),
      within("bytes of our answer on the wire", bytes.get(ours), PEER, bytes.get(peer), work.bytes, (n) => `${n} B`),
    )
  }
  await Promise.all([ours.close(), peer.close(), least.close()])
  return lines
}
