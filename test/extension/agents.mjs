// Runs agents.test.ts, in which the real Codex and Gemini CLI call our hooks. They are too large to install for every
// test run. It needs Linux, with `unshare` and `ip`: the hosts get an empty environment, and no network but loopback.
// Give a directory to keep the installation there and use it again.
import { withInstalled } from "./install.mjs"

const ISOLATED = 'ip link set lo up && exec env -i PATH="$PATH" AGENTS_PREFIX="$0" "$@"'
const test = ["node_modules/.bin/vitest", "run", "test/extension/agents.test.ts"]

withInstalled(["@openai/codex@0.177.4", "@google/gemini-cli@0.72.0"], (prefix) => [
  ...["unshare", "--map-root-user", "--net", "sh", "-c", ISOLATED, prefix],
  ...test,
])
