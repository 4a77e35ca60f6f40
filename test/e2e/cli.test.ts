import { describe, expect } from "@effect/vitest"
import { Sandbox } from "../../src/testing/index.js"
import { finish, vcs, vcsBin } from "../support/commands.js"
import { gitWith, live } from "../support/layouts.js"
import { hasTools } from "../support/tools.js"

const shell = (box, script) =>
  finish(box, "bash", ["-c", `vcs() { "${process.execPath}" "${vcsBin}" "$@"; }; ${script}`])

describe("vcs", () => {
  live("reads a message from stdin, and ends with the code of a failure", function* () {
    const box = yield* gitWith({ a: "a\n" })
    yield* box.write("a", "b\n")
    expect(yield* shell(box, "echo Piped | vcs commit -F - a >/dev/null && vcs show missing")).toMatchObject({
      code: 3,
      stdout: "",
      stderr: expect.stringMatching(/^vcs: .*missing.*\.\n$/),
    })
    expect(yield* box.git("log", "-1", "--format=%s")).toBe("Piped")
  })

  live("says when its directory has been removed", function* () {
    expect(yield* shell(yield* Sandbox.empty(), "mkdir d; cd d; rmdir ../d; vcs status")).toMatchObject({
      code: 3,
      stderr: "vcs: The current directory no longer exists; change to another.\n",
    })
  })

  live("exits quietly under head", function* () {
    const box = yield* gitWith({ big: "line\n".repeat(500_000) })
    expect(yield* shell(box, "set -o pipefail; vcs show big | head -1")).toMatchObject({
      code: 0,
      stdout: "line\n",
      stderr: "",
    })
  })

  if (process.platform === "linux")
    live("pages a long file on a real terminal, and ends when the reader leaves", function* () {
      const box = yield* gitWith({ big: "line\n".repeat(500_000) })
      const onTerminal = (pager) =>
        finish({ ...box, env: { ...box.env, PAGER: pager } }, "script", [
          "-qec",
          `stty rows 10 cols 80; "${process.execPath}" "${vcsBin}" show big --end-line ${pager === "absent" ? 20 : 500_000}`,
          "/dev/null",
        ])
      expect(yield* onTerminal("sed 's/^/paged /;2q'")).toMatchObject({ code: 0, stdout: "paged line\r\n".repeat(2) })
      expect((yield* onTerminal("absent")).stdout).toMatch(/absent.*not found\r\n(line\r\n){20}$/)
    })

  live("has completions that bash can use", function* () {
    const box = yield* gitWith({ "main.c": "" })
    yield* box.write("../script", (yield* vcs(box, "completions", "bash")).stdout)
    const typing = `source ../script; compopt() { :; }
      press() { COMP_WORDS=(vcs "$@"); COMP_CWORD=$#; _vcs vcs "\${COMP_WORDS[-1]}"; echo "\${COMPREPLY[@]}"; }
      press sna; press log --rev = ma; press diff ma; press status ma; complete -p vcs`
    expect((yield* shell(box, typing)).stdout).toBe("snapshot\nmain\nmain main.c\n\ncomplete -o default -F _vcs vcs\n")
  })

  describe.skipIf(!hasTools)("with zsh", () => {
    live("completes files, choices and branches from a script on $fpath", function* () {
      const box = yield* gitWith({ "notes.txt": "" })
      yield* box.write("_vcs", (yield* vcs(box, "completions", "zsh")).stdout)
      const standIn = `vcs() { if [[ $1 = completions ]]; then "${process.execPath}" "${vcsBin}" "$@"; else print -r -- "$*" >>typed; fi }`
      const typing = `
        zmodload zsh/zpty; zpty z zsh -fi
        zpty -w z 'fpath=($PWD $fpath); autoload -U compinit; compinit -uD; ${standIn}'
        zpty -w z $'vcs commit -m x not\\t'; zpty -w z $'vcs -C . pr mer\\t 7 sq\\t'; zpty -w z $'vcs switch ma\\t'
        zpty -w z exit; zpty -r z >/dev/null`
      yield* finish(box, "zsh", ["-fc", typing])
      expect(yield* box.read("typed")).toBe("commit -m x notes.txt\n-C . pr merge 7 squash\nswitch main\n")
    })
  })
})
