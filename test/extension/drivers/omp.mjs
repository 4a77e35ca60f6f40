// The same as pi.mjs, in OMP, on Bun.
import { text } from "node:stream/consumers"

const { prefix, calls, replies, width, approvalMode = "yolo" } = JSON.parse(await text(process.stdin))
// Once loaded, OMP resolves its own packages to stand-ins for Pi's, so every path is found first.
const paths = ["pi-tui", "pi-ai/providers/mock", "pi-coding-agent", "pi-coding-agent/modes/runtime-init"].map((name) =>
  Bun.resolveSync(`@oh-my-pi/${name}`, prefix),
)
const modules = []
for (const path of paths) modules.push(await import(path))
const [tui, { createMockModel, registerMockApi }, omp, { initializeExtensions }] = modules
const cwd = process.cwd()

registerMockApi()
const turns = calls.map(([name, args]) => ({ content: [{ type: "toolCall", name, arguments: args }] }))
const model = createMockModel({ responses: [...turns, { content: ["Done."] }, { content: ["Done again."] }] })
const authStorage = await omp.discoverAuthStorage()
authStorage.setRuntimeApiKey(model.provider, "none")
const { session, extensionsResult } = await omp.createAgentSession({
  cwd,
  model,
  authStorage,
  // Made here, since one that OMP makes goes looking for models.
  modelRegistry: new omp.ModelRegistry(authStorage),
  settings: await omp.Settings.init({ inMemory: true, cwd, overrides: { "tools.approvalMode": approvalMode } }),
  sessionManager: omp.SessionManager.inMemory(cwd),
  enableMCP: false,
  enableLsp: false,
  skipPythonPreflight: true,
})

const errors = [...extensionsResult.errors]
const asked = []
const confirm = async (title, message) => replies[asked.push(`${title}\n${message}`) - 1]
const select = async (title, [yes, no]) => ((await confirm(title, "")) ? yes : no)
await initializeExtensions(session, {
  uiContext: replies && { confirm, select, setWidget() {} },
  reportRuntimeError: (error) => errors.push(error),
})
await session.prompt("Go.")
await session.prompt("Again.")
const inPrompt = model.calls[0].context.tools.map(({ name }) => name)
const prompt = JSON.stringify(model.calls.at(-1).context.systemPrompt)

await omp.initTheme()
const results = session.messages
  .filter(({ role }) => role === "toolResult")
  .map((result, n) => {
    const [name, args] = calls[n]
    const ui = { requestRender() {}, requestComponentRender() {} }
    const shown = new omp.ToolExecutionComponent(name, args, {}, session.getToolByName(name), ui, cwd)
    shown.updateResult(result)
    const collapsed = [...shown.render(width)]
    shown.setExpanded(true)
    const expanded = [...shown.render(width)]
    const widest = Math.max(...[...collapsed, ...expanded].map((row) => tui.visibleWidth(row)))
    const said = result.content.map((part) => part.text).join("\n")
    return { text: said, isError: result.isError, collapsed, expanded, widest }
  })
const tools = session.getAllToolNames()
await session.dispose()
await Bun.write(Bun.stdout, JSON.stringify({ errors, tools, inPrompt, prompt, asked, results }))
process.exit()
