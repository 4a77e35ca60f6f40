// The extension of the Pi and OMP agents: the catalogue's operations as their tools, and checkpoints around all tools.

import { catalogue, instructions } from "../operations/catalogue.js"
import { isEnabled } from "../operations/gate.js"
import { joined } from "../render/text.js"
import { takeCheckpoints } from "./checkpoints.js"
import { makeConsent } from "./consent.js"
import type { Host } from "./host.js"
import { makeSessions } from "./sessions.js"
import { orThrow, toolOf } from "./tool.js"
import { flagsAreVariables, settingsFrom } from "./variables.js"

// Pi's way to a deferred tool. It is off until something needs it.
const SEARCH = "tool_search"

/** Starts no process. Throws if a variable is wrong, which the host reports as the reason for not loading. */
export default (host: Host, environment: NodeJS.ProcessEnv = process.env): void => {
  const settings = orThrow(settingsFrom(environment))
  const sessions = makeSessions(settings, environment)
  const shared = { settings, sessions, consent: makeConsent(host) }
  // Writes are listed even when they are not allowed, since the user may allow each.
  const listed = { ...settings, allowWrite: true }

  const operations = catalogue.filter((operation) => isEnabled(listed, operation))
  const registered = new Set(operations.map(({ name }) => name))
  for (const operation of operations) host.registerTool(toolOf(operation, shared))
  takeCheckpoints(host, shared)

  host.on("session_start", async () => {
    if (settings.toolsets === undefined && host.getAllTools().some(({ name }) => name === SEARCH)) {
      await host.setActiveTools([...new Set([...host.getActiveTools(), SEARCH])])
    }
  })

  host.on("before_agent_start", (prompt) => {
    const active = host.getActiveTools()
    if (!active.some((name) => registered.has(name))) return undefined
    const more = active.includes(SEARCH) && `${SEARCH} loads more repo_* and forge_* tools.`
    const text = joined(" ", instructions, more, flagsAreVariables)
    if (!("systemPromptOptions" in prompt)) return { systemPrompt: [...prompt.systemPrompt, text] }
    prompt.systemPromptOptions.sections.vcs = text
    return undefined
  })

  host.on("session_shutdown", sessions.close)
}
