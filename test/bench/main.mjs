// `npm run bench [-- ROW…]`: prints the table of docs/performance.md. A wrong answer fails the run; a miss does not.
import { availableParallelism, cpus, loadavg, totalmem, type } from "node:os"
import { parseArgs } from "node:util"
import { checkpoints } from "./checkpoints.mjs"
import { calls, cli, start } from "./commands.mjs"
import { conflicts } from "./conflicts.mjs"
import { forge } from "./forge.mjs"
import { history } from "./history.mjs"
import { journal } from "./journal.mjs"
import { blame, content, diff, jj, log, monitor, names, reads, search, snapshot, status } from "./library.mjs"
import { table } from "./measure.mjs"
import { burst, pages, scale } from "./scale.mjs"
import { script } from "./script.mjs"
import { bare, peers } from "./setup.mjs"

const rows = {
  reads,
  log,
  snapshot,
  status,
  monitor,
  blame,
  diff,
  search,
  content,
  names,
  pages,
  jj,
  start,
  calls,
  cli,
  script,
  forge,
  history,
  journal,
  checkpoints,
  conflicts,
  scale,
  burst,
}

const { positionals } = parseArgs({ allowPositionals: true })
const wanted = positionals.length > 0 ? positionals : Object.keys(rows)
const unknown = wanted.find((name) => !Object.hasOwn(rows, name))
if (unknown !== undefined) {
  console.error(`There is no row "${unknown}"; choose from ${Object.keys(rows).join(", ")}.`)
  process.exit(2)
}

const [load] = loadavg()
const lines = []
for (const name of wanted) {
  console.error(`Measuring ${name}`)
  lines.push(...(await rows[name]()))
}

const versionOf = async (program) => `${program} ${/\d+\.\d+\.\d+/.exec(await bare(program, ["--version"]))[0]}`
const versions = [
  `Node ${process.versions.node}`,
  ...(await Promise.all(["git", "jj", "gh"].map(versionOf))),
  ...Object.entries(peers).map((entry) => entry.join(" ")),
]
const machine = `${availableParallelism()} cores of ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB, ${type()}`
const judged = lines.filter(({ met }) => met !== null)
console.log(`${table(lines)}

${judged.filter(({ met }) => met).length} of ${judged.length} targets met. ${machine}, load ${load.toFixed(1)} at the start.
${versions.join(", ")}.`)
