import { existsSync } from "node:fs"
import { join } from "node:path"
import { expect } from "@effect/vitest"
import { gitWith, live } from "../support/layouts.js"
import { vcsWith } from "./support.js"

live(
  "only what is taller than the terminal goes to the pager, which the user chooses and the repository cannot",
  function* () {
    const box = yield* gitWith({ four: "1\n2\n3\n4\n", five: "1\n2\n3\n4\n5\n" })
    const paged = join(box.home, "paged")
    yield* box.git("config", "--global", "core.pager", `cat >${paged}; echo "LESS=$LESS" >>${paged}`)
    yield* box.git("config", "core.pager", `touch ${paged}-by-repository`)
    const run = (env, ...args) => vcsWith(box, { rows: 5, env: { LESS: "S", NO_COLOR: "", ...env } }, ...args)

    expect((yield* run({}, "show", "four")).stdout).toBe("1\n2\n3\n4\n")
    for (const [env, ...flags] of [[{}, "--no-pager"], [{}, "--json"], [{ GIT_PAGER: "" }], [{ GIT_PAGER: "cat" }]]) {
      expect((yield* run(env, "show", "five", ...flags)).stdout).toBe("1\n2\n3\n4\n5\n")
    }
    expect(existsSync(paged)).toBe(false)

    expect(yield* run({}, "show", "five")).toMatchObject({ code: 0, stdout: "", stderr: "" })
    expect(yield* box.read(paged)).toBe("1\n2\n3\n4\n5\nLESS=S\n")
    expect(existsSync(`${paged}-by-repository`)).toBe(false)

    yield* box.write("four", "1\n2\n3\nfour\n")
    yield* run({}, "diff")
    expect(yield* box.read(paged)).toContain("\x1b[31m-4\x1b[0m\n\x1b[32m+four\x1b[0m\n")
    yield* run({ NO_COLOR: "1" }, "diff")
    expect(yield* box.read(paged)).toContain("\n-4\n+four\n")
  },
)
