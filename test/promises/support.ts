// The table that the Promise API is made from exists only in the bundle, so these tests use the built package.
import { onTestFinished } from "vitest"

export const api = await import(new URL("../../dist/promises/index.js", import.meta.url).href)

export const closing = (handle) => {
  onTestFinished(handle.close)
  return handle
}

/** A sandbox with one commit, and its repository. */
export const committed = async (backend = "git") => {
  const box = closing(await api.openSandbox({ backend }))
  const first = await box.commit({ a: "a\n" }, "First")
  return { box, first, repo: await box.open() }
}
