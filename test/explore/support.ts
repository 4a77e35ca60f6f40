// The built `vcs explore`, and a real Chromium that can reach nothing else.
import { spawn } from "node:child_process"
import { once } from "node:events"
import { existsSync } from "node:fs"
import { delimiter, join } from "node:path"
import { createInterface } from "node:readline"
import { Effect } from "effect"
import { chromium } from "playwright-core"
import { vcsBin } from "../support/commands.js"

/** Serves a sandbox for the life of the scope. */
export const explore = (box, flags = ["--no-open"]) =>
  Effect.acquireRelease(
    Effect.promise(async () => {
      const child = spawn(process.execPath, [vcsBin, "explore", "--json", ...flags], { cwd: box.dir, env: box.env })
      child.stderr.pipe(process.stderr)
      const exited = once(child, "exit")
      const failed = exited.then(([code]) => Promise.reject(new Error(`vcs explore ended with ${code}`)))
      const [line] = await Promise.race([once(createInterface(child.stdout), "line"), failed])
      const { url } = JSON.parse(line)
      const stop = () => {
        child.kill("SIGINT")
        return exited
      }
      return { url, origin: new URL(url).origin, token: new URL(url).searchParams.get("token"), stop }
    }),
    ({ stop }) => Effect.promise(stop),
  )

const executablePath =
  process.env.VCS_TEST_CHROMIUM ??
  process.env.PATH.split(delimiter)
    .map((dir) => join(dir, "chromium"))
    .find(existsSync)

export const hasChromium = executablePath !== undefined
if (!hasChromium && process.env.CI) throw new Error("Chromium is missing: install it, or set VCS_TEST_CHROMIUM.")

const offline = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-domain-reliability",
  "--disable-breakpad",
  "--disable-sync",
  "--disable-quic",
  "--disable-gpu",
  "--no-first-run",
  "--no-pings",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]

/** Playwright gives it a new, empty profile. */
export const launchBrowser = () => chromium.launch({ executablePath, args: offline, timeout: 110_000 })

/** A page with storage of its own. `problems` collects its errors, and each request to another origin, which is stopped. */
export const newPage = async (browser, origin, options = {}) => {
  const context = await browser.newContext({
    viewport: { width: 1400, height: 860 },
    permissions: ["clipboard-read", "clipboard-write"],
    ...options,
  })
  context.setDefaultTimeout(90_000)
  const problems = []
  await context.route(
    (url) => url.origin !== origin,
    (route) => {
      problems.push(`A request for ${route.request().url()}`)
      return route.abort()
    },
  )
  const page = await context.newPage()
  page.on("pageerror", ({ message }) => problems.push(message))
  page.on("console", (message) => /Content Security|Trusted/i.test(message.text()) && problems.push(message.text()))
  return { page, problems, close: () => context.close() }
}

const looks = {
  light: { colorScheme: "light", width: 1400, height: 860 },
  dark: { colorScheme: "dark", width: 1400, height: 860 },
  narrow: { colorScheme: "light", width: 400, height: 860 },
}

/** With VCS_TEST_SCREENSHOTS set to a folder, saves the page there as it looks light, dark and narrow. */
export const screenshot = async (page, name) => {
  const folder = process.env.VCS_TEST_SCREENSHOTS
  if (folder === undefined) return
  await page.locator(".loading").first().waitFor({ state: "detached" })
  for (const [look, { colorScheme, ...size }] of Object.entries(looks).reverse()) {
    await page.emulateMedia({ colorScheme })
    await page.setViewportSize(size)
    await page.screenshot({ path: join(folder, `${name}-${look}.png`) })
  }
}
