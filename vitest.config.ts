import { availableParallelism } from "node:os"
import { defineConfig } from "vitest/config"
import { BaseSequencer, type TestSpecification } from "vitest/node"

/** Suites that need no build and no forge server, and start few processes. */
const quick = [
  "test/{diff,mcp,operations,process,render}/**/*.test.ts",
  "test/testing/Scripted*.test.ts",
  "test/cli/!(batch|expand|gitVariables|skill).test.ts",
  "test/forge/{github,gitlab,transport}/!(contract).test.ts",
  "test/forge/!(Forge).test.ts",
  "test/**/*scripted.test.ts",
]

const project = (name: string, include: Array<string>, exclude: Array<string> = []) => ({
  test: { name, include, exclude, setupFiles: ["test/support/isolate.ts"], testTimeout: 300_000, hookTimeout: 120_000 },
})

/** What `npm test` and `npm run test:matrix` run; see test/support/matrix.ts. */
const names: Record<string, RegExp> = {
  main: process.env.VCS_TEST_MATRIX ? /^(?!.*\[long\])/s : /^(?!.*\[(matrix|long)\])/s,
  matrix: /^(?!.*\[long\]).*\[matrix\]/s,
}

// Without times from an earlier run, vitest starts the largest files first, and some of the slowest are tiny.
const longAndLonger = [
  /test\/(e2e|forge\/gitea|parity|faults)\//,
  /test\/(hardened\/catalogue|faults\/interruption|stack\/gitea)\./,
]
const lengthOf = ({ moduleId }: TestSpecification) => longAndLonger.findLastIndex((files) => files.test(moduleId))

class LongFirst extends BaseSequencer {
  override async sort(files: Array<TestSpecification>) {
    return (await super.sort(files)).sort((a, b) => lengthOf(b) - lengthOf(a))
  }
}

// Tests often wait for a child process or a timer, so even two cores keep four workers busy.
const workers = Math.max(4, availableParallelism())

export default defineConfig(({ mode }) => ({
  test: {
    projects: [project("quick", quick), project("slow", ["test/**/*.test.ts"], quick)],
    testNamePattern: names[mode],
    sequence: { sequencer: LongFirst },
    globalSetup: ["test/support/global-setup.ts"],
    // Files share a worker, and so its templates and its copy of Effect, which takes a second to load.
    isolate: false,
    maxWorkers: workers,
    // With fewer, the pool retires idle workers, and now and then that fails the run with "Terminating worker thread".
    minWorkers: workers,
  },
}))
