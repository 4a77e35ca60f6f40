import { inject } from "vitest"
import { giteaClient } from "./gitea.js"

/**
 * The run's Gitea, which starts when a test first asks for it. Other files use it at the same time, so names must be
 * unique. Each set of `options` is a server of its own.
 */
export const sharedGitea = async (options: { program?: string; ini?: string } = {}) => {
  const response = await fetch(inject("giteaStarter"), { method: "POST", body: JSON.stringify(options) })
  if (!response.ok) throw new Error(await response.text())
  return giteaClient(await response.json())
}
