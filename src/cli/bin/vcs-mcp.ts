import { mcp } from "../commands/serve.js"
import { runCommand } from "../dispatch.js"
import { main } from "../main.js"

main("vcs-mcp", runCommand(mcp, "vcs-mcp", process.argv.slice(2)))
