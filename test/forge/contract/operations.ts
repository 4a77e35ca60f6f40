import { Effect } from "effect"
import * as Gitea from "../../../src/forge/gitea/Gitea.js"

const { auth, repository, platform, capabilities, ...groups } = Gitea.host({
  platform: "gitea",
  send: () => Effect.never,
  lacks: Effect.never,
}).at({})

/** Every operation of a `Forge` that sends a request, as `group.method`. */
export const operations = Object.entries(groups)
  .flatMap(([group, methods]) => Object.keys(methods).map((method) => `${group}.${method}`))
  .filter((name) => name !== "pulls.headRef")
