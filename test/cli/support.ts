// `vcs` in this process, on streams that a test can read.
import { Readable, Writable } from "node:stream"
import { Effect } from "effect"
import { parseWithAliases } from "../../src/cli/aliases.js"
import { readLine } from "../../src/cli/argv.js"
import { commands } from "../../src/cli/commands/index.js"
import { dispatch } from "../../src/cli/dispatch.js"
import { exitCode } from "../../src/cli/main.js"
import { syntaxOf } from "../../src/cli/routes.js"
import { Process } from "../../src/cli/terminal.js"

const sink = (traits = {}) => {
  const pieces = []
  const stream = new Writable({
    write: (piece, _, done) => {
      pieces.push(piece)
      done()
    },
  })
  return Object.assign(stream, traits, { bytes: () => Buffer.concat(pieces) })
}

/** Runs `vcs` in a sandbox. With `rows`, stdout is a terminal of that height. */
export const vcsWith = (box, { stdin = "", rows = undefined, env = {} }, ...args) =>
  Effect.gen(function* () {
    const stdout = sink(rows && { isTTY: true, rows, columns: 80, hasColors: ({ NO_COLOR }) => !NO_COLOR })
    const stderr = sink()
    const code = yield* exitCode("vcs", dispatch(args)).pipe(
      Effect.provideService(Process, {
        stdin: Readable.from([Buffer.from(stdin)]),
        stdout,
        stderr,
        env: { ...box.env, ...env },
        cwd: () => box.dir,
      }),
      Effect.provide(box.layer),
    )
    return { code, bytes: stdout.bytes(), stdout: stdout.bytes().toString(), stderr: stderr.bytes().toString() }
  })

export const vcs = (box, ...args) => vcsWith(box, {}, ...args)

/** What the command with these words reads from its arguments. Nothing is run. */
export const valuesOf = (words, args) => {
  const route = { words, command: commands.find((command) => command.words === words) }
  return Effect.flatMap(readLine(syntaxOf(route), args), (line) => parseWithAliases(route, syntaxOf(route), line))
}

/** The words of a command line, with quotes as a shell reads them. */
export const split = (line) => [...line.matchAll(/"([^"]*)"|'([^']*)'|(\S+)/g)].map(([, a, b, c]) => a ?? b ?? c)

/** What a command line prints, which must succeed. */
export const ok = (box, line) =>
  Effect.flatMap(vcs(box, ...split(line)), ({ code, stdout, stderr }) =>
    code === 0 ? Effect.succeed(stdout) : Effect.dieMessage(`vcs ${line} ended with ${code}: ${stderr}${stdout}`),
  )

export const json = (box, line) => Effect.map(ok(box, `--json ${line}`), JSON.parse)
