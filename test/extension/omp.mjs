// Runs hosts.test.ts in the real OMP, which is too large (1.4 GB) to install for every test run.
// Give a directory to keep the installation there and use it again.
import { withInstalled } from "./install.mjs"

withInstalled(["@oh-my-pi/pi-coding-agent@18.2.3", "bun@1.5.0"], (prefix) => {
  process.env.OMP_PREFIX = prefix
  return ["npx", "vitest", "run", "test/extension/hosts.test.ts", "--testNamePattern=OMP"]
})
