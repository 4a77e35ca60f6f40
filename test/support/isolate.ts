// Runs before each test file: no test sees the developer's home, logins, tokens or proxies.
import { mkdtempSync } from "node:fs"
import { join } from "node:path"
import { inject } from "vitest"
import { offline, toolsPath } from "./tools.js"

// Node reads its extra certificates at every start, which can take as long as the rest of a `vcs` command.
const OUTSIDE = /^(GIT|JJ|GH|GITHUB|GLAB|GITLAB|GITEA|FORGES|XDG)_|_PROXY$|^NODE_EXTRA_CA_CERTS$/i
for (const name of Object.keys(process.env)) if (OUTSIDE.test(name)) delete process.env[name]

const TMPDIR = inject("scratch")
Object.assign(process.env, offline, { TMPDIR, HOME: mkdtempSync(join(TMPDIR, "home-")), PATH: toolsPath })
