// The address after `#` holds all that a view needs, so that reloading and Back work.
import { computed, signal } from "@preact/signals"
import type { Call } from "../protocol.js"

export type Params = Readonly<Record<string, string | undefined>>

const hash = signal(location.hash)
addEventListener("hashchange", () => {
  hash.value = location.hash
})

export const route = computed(() => {
  const [, path, query] = /^#?([^?]*)\??(.*)$/s.exec(hash.value) ?? []
  const params: Params = Object.fromEntries(new URLSearchParams(query))
  return { hash: hash.value, path: path || "/", params }
})

/** The arguments that say which repository is meant. They pass from link to link, and into every call that takes them. */
export const target = computed((): Params => {
  const { worktree, platform, repo } = route.value.params
  return { worktree, platform, repo }
})

type LinkParams = Readonly<Record<string, string | number | null | undefined>>

export const href = (path: string, params: LinkParams = {}): string => {
  const given = Object.entries({ ...target.value, ...params }).flatMap(([name, value]) =>
    (value ?? "") === "" ? [] : [[name, String(value)]],
  )
  return given.length === 0 ? `#${path}` : `#${path}?${new URLSearchParams(given)}`
}

/** The present view, with some parameters changed. */
export const hrefWith = (params: LinkParams): string => href(route.value.path, { ...route.value.params, ...params })

/** The view that runs a call as it is. */
export const toolLink = ({ name, arguments: args }: Call): string =>
  href("/tools", { name, args: JSON.stringify(args) })

export const go = (link: string): void => location.assign(link)

/** A parameter as a number. Other text is passed on, for the server to say what is wrong with it. */
export const integer = (text: string | undefined): number | string | undefined =>
  /^\d+$/.test(text ?? "") ? Number(text) : text
