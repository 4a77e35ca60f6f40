import * as Effect from "effect/Effect"
import type { Git } from "../../git/Git.js"
import { remoteName } from "../../git/refName.js"
import { withoutCredentials } from "../../process/redact.js"
import type { Answer } from "../common.js"

/** Both backends keep their remotes in git's settings. */
export const configuredUrl = (client: Pick<Git, "getConfig">, remote: string): Answer<string | null> =>
  remoteName(remote).pipe(
    Effect.flatMap((name) => client.getConfig(`remote.${name}.url`)),
    Effect.map((url) => (url === null ? null : withoutCredentials(url))),
  )
