// The built page in a real Chromium. The suites are in page/, and share one browser here.
import { Effect } from "effect"
import { afterAll, beforeAll, describe, expect } from "vitest"
import { hasTools } from "../support/tools.js"
import { forgeSuite } from "./page/forge.js"
import { repositorySuite } from "./page/repository.js"
import { statesSuite } from "./page/states.js"
import { explore, hasChromium, launchBrowser, newPage } from "./support.js"

describe.skipIf(!hasChromium || !hasTools)("the page of vcs explore", () => {
  let browser: Awaited<ReturnType<typeof launchBrowser>>
  beforeAll(async () => {
    browser = await launchBrowser()
  })
  afterAll(() => browser?.close())

  /** Serves a sandbox and hands `drive` a page on it, which must raise no error and ask no other host. */
  const visit = (box, drive) =>
    Effect.flatMap(explore(box), (server) =>
      Effect.promise(async () => {
        const { page, problems, close } = await newPage(browser, server.origin)
        try {
          await page.goto(server.url)
          await drive({
            page,
            server,
            main: page.getByRole("main"),
            open: (hash) => page.goto(`${server.url}#${hash}`),
          })
          expect(problems).toEqual([])
        } catch (error) {
          const text = await page.locator("body").innerText()
          throw new Error(`${error.stack}\n${problems.join("\n")}\nThe page said:\n${text.slice(0, 2000)}`)
        } finally {
          await close()
        }
      }),
    )

  repositorySuite(visit)
  forgeSuite(visit)
  statesSuite(visit)
})
