// Runs Pi's own agent loop on a scripted model that makes `calls`, and prints what the model and the user saw.
import { text } from "node:stream/consumers"

const { prefix, calls, replies, width } = JSON.parse(await text(process.stdin))
const load = (name) => import(`${prefix}/node_modules/@earendil-works/${name}/dist/index.js`)
const [pi, ai, tui] = await Promise.all(["pi-coding-agent", "pi-ai", "pi-tui"].map(load))
const cwd = process.cwd()

const faux = ai.fauxProvider()
const turns = calls.map(([name, args]) =>
  ai.fauxAssistantMessage(ai.fauxToolCall(name, args), { stopReason: "toolUse" }),
)
let prompt
faux.setResponses([
  ...turns,
  ai.fauxAssistantMessage("Done."),
  (context) => {
    prompt = JSON.stringify(context)
    return ai.fauxAssistantMessage("Done again.")
  },
])
const modelRuntime = await pi.ModelRuntime.create()
modelRuntime.registerNativeProvider(faux.provider)

const extensionFactories = [pi.createToolSearchExtension()]
const resourceLoader = new pi.DefaultResourceLoader({ cwd, agentDir: pi.getAgentDir(), extensionFactories })
await resourceLoader.reload()
const errors = [...resourceLoader.getExtensions().errors]
const sessionManager = pi.SessionManager.inMemory(cwd)
const { session } = await pi.createAgentSession({
  modelRuntime,
  model: faux.getModel(),
  resourceLoader,
  sessionManager,
})

const asked = []
const confirm = async (title, message) => replies[asked.push(`${title}\n${message}`) - 1]
await session.bindExtensions({ uiContext: replies && { confirm }, onError: (error) => errors.push(error) })
const inPrompt = session.getActiveToolNames()
await session.prompt("Go.")
await session.prompt("Again.")

pi.initTheme("dark")
const results = session.messages
  .filter(({ role }) => role === "toolResult")
  .map((result, n) => {
    const [name, args] = calls[n]
    const ui = { requestRender() {} }
    const shown = new pi.ToolExecutionComponent(
      name,
      result.toolCallId,
      args,
      {},
      session.getToolDefinition(name),
      ui,
      cwd,
    )
    shown.updateResult(result)
    const collapsed = shown.render(width)
    shown.setExpanded(true)
    const expanded = shown.render(width)
    const widest = Math.max(...[...collapsed, ...expanded].map(tui.visibleWidth))
    const said = result.content.map((part) => part.text).join("\n")
    return { text: said, isError: result.isError, collapsed, expanded, widest }
  })
const tools = session.getAllTools().map(({ name }) => name)
await session.extensionRunner.emit({ type: "session_shutdown", reason: "quit" })
session.dispose()
console.log(JSON.stringify({ errors, tools, inPrompt, prompt, asked, results }))
