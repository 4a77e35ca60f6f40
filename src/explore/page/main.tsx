import { render } from "preact"
import { App } from "./App.js"
import { loadTools } from "./client.js"
import { listenToKeys } from "./keys.js"

render(<App />, document.body)
listenToKeys()
void loadTools()
