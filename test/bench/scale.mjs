// Answers under the default budget when the input is huge: the server's memory, and how its time grows.
import assert from "node:assert/strict"
import { ourServer } from "./client.mjs"
import { ms, race, within } from "./measure.mjs"
import { BLAMED, heavy, large, MEGABYTE, small, usual, withRefs } from "./repositories.mjs"
import { bare } from "./setup.mjs"

const BUDGET = 50_000
const MOST_RESIDENT = 200 * MEGABYTE

const heavies = () => [heavy(20), heavy(200)]
const projects = () => [usual(), large()]

const cutPatch = (path) => (text) => {
  const [file] = JSON.parse(text).items
  assert.equal(file.path, path)
  assert.match(file.patch, /\[truncated: showing \d+ of \d{8,9} bytes\]$/)
}
const cutFile = (text) => assert.match(text, /^0 filler[^[]*\[truncated: showing \d+ of 20{7,8} bytes\]$/)
const firstPage = (text) => assert(JSON.parse(text).nextOffset > 100)

// biome-ignore format: one row for each case
const cases = [
  ["diff of 200 MB", heavies, "repo_diff", { from: "HEAD~2", to: "HEAD~1" }, cutPatch("lines.txt"), ["diff", "HEAD~2", "HEAD~1"]],
  ["diff of one 200 MB line", heavies, "repo_diff", { from: "HEAD~1", to: "HEAD" }, cutPatch("line.txt"), ["diff", "HEAD~1", "HEAD"]],
  ["diff of a 200 MB untracked file", heavies, "repo_diff", {}, cutPatch("untracked.txt"), ["diff", "--no-index", "/dev/null", "untracked.txt"]],
  ["file of 200 MB", heavies, "repo_show_file", { path: "lines.txt" }, cutFile, ["show", "HEAD:lines.txt"]],
  ["log of 50,000 commits", projects, "repo_log", {}, firstPage, ["log"]],
  ["list of 50,000 files", projects, "repo_list_files", {}, firstPage, ["ls-tree", "-r", "--name-only", "HEAD"]],
  ["blame over 50,000 commits", projects, "repo_annotate", { path: BLAMED.path }, firstPage, ["blame", BLAMED.path]],
]

export const scale = async () => {
  const lines = []
  for (const [label, directories, tool, input, check, args] of cases) {
    let peak = 0
    const sides = (cwd) => {
      let server
      const ours = {
        // A new server's peak is this call's.
        before: async () => {
          server = await ourServer(cwd)
          await server.call("repo_current_branch")
        },
        run: () => server.call(tool, input),
        check: ({ text }) => {
          assert(Buffer.byteLength(text) <= BUDGET)
          check(text)
          peak = Math.max(peak, server.peakBytes())
        },
        after: () => server.close(),
      }
      const git = {
        run: () => bare("git", args, { cwd, keep: false, exitCode: args.includes("--no-index") ? 1 : 0 }),
        check: (size) => assert(size > BUDGET),
      }
      return [ours, git]
    }
    const [[oursTenth, gitTenth], [ours, git]] = directories().map(sides)
    const times = await race(
      { oursTenth, gitTenth, ours, git },
      { rounds: directories === heavies ? 3 : 15, warmUp: 0 },
    )
    const [growth, gitGrowth] = [times.ours / times.oursTenth, times.git / times.gitTenth]
    lines.push({
      work: `${label}, default budget`,
      ours: `${ms(times.ours)}, ${Math.round(peak / MEGABYTE)} MB`,
      against: `\`git ${args[0]}\`: ${ms(times.git)}`,
      ratio: `grows ${growth.toFixed(1)}×; git ${gitGrowth.toFixed(1)}×`,
      target: "under 200 MB; grows no faster",
      met: peak < MOST_RESIDENT && growth <= gitGrowth,
    })
  }
  return lines
}

/** The server's memory when a client sends its reads without waiting for the answers. */
export const burst = async () => {
  const reads = [
    ["repo_status", {}],
    ["repo_log", { limit: 20 }],
    ["repo_diff", {}],
    ["repo_branches", {}],
  ]
  const peakOf = async (count) => {
    const server = await ourServer(small())
    const answers = await Promise.all(Array.from({ length: count }, (_, n) => server.call(...reads[n % reads.length])))
    for (const { text } of answers) assert(JSON.parse(text).items.length > 0)
    const peak = Math.round(server.peakBytes() / MEGABYTE)
    await server.close()
    return peak
  }
  const [few, many] = [await peakOf(100), await peakOf(1000)]
  return [
    {
      work: "1,000 reads sent at once",
      ours: `${many} MB`,
      against: `100 reads: ${few} MB`,
      ratio: `${(many / few).toFixed(2)}×`,
      target: "under 250 MB",
      met: many < 250,
    },
  ]
}

/** Every page of a list of refs, from a new server. Linear means that ten times the refs take ten times as long. */
export const pages = async () => {
  const lines = []
  for (const kind of ["branches", "tags"]) {
    const side = (count) => {
      const cwd = withRefs(count)
      let server
      return {
        before: async () => {
          server = await ourServer(cwd)
          await server.call("repo_current_branch")
        },
        run: async () => {
          const names = new Set()
          let offset = 0
          while (offset !== null) {
            const page = JSON.parse((await server.call(`repo_${kind}`, { offset, limit: 100 })).text)
            for (const { name } of page.items) names.add(name)
            offset = page.nextOffset
          }
          return names
        },
        check: (names) => assert.equal(names.size, kind === "tags" ? count : count + 1),
        after: () => server.close(),
      }
    }
    const { tenth, whole } = await race({ tenth: side(1000), whole: side(10_000) }, { rounds: 5, warmUp: 0 })
    lines.push(within(`10,000 ${kind} in pages of 100`, whole, `1,000 ${kind}`, tenth, 10))
  }
  return lines
}
