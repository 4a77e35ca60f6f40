import { describe, expect, it } from "vitest"
import { unsupported } from "../../../src/forge/gitea/server.js"
import { hasTools } from "../../support/tools.js"
import { contract } from "../contract/contract.js"
import { operations } from "../contract/operations.js"
import { useGitea } from "./harness.js"

describe.skipIf(!hasTools)("the forge contract on a real Gitea", () => {
  const { harness } = useGitea()
  // Gitea needs minutes to make these lists. Without VCS_TEST_LONG they are paged on a server with small pages.
  const slow = ["pulls: pages a long list", "reviews: reads many, and a thread behind them"] as const
  const answered = contract(harness, { except: process.env.VCS_TEST_LONG ? [] : slow })

  it("covers every operation that Gitea offers, but for CI, whose workflows are Gitea's own", () => {
    const offered = operations.filter((name) => !name.startsWith("ci.") && !unsupported("1.25").includes(name))
    expect(offered.filter((name) => !answered.has(name))).toEqual([])
  })
})
