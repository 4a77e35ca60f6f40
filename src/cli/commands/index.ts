// Loaded only when the command that was asked for is not a repository operation.
import { operations } from "../../operations/catalogue.js"
import { forgeViews } from "../../render/forge.js"
import { repoViews } from "../../render/render.js"
import type { Subcommand } from "../Subcommand.js"
import { completions } from "./completions.js"
import { clone, init } from "./create.js"
import { doctor } from "./doctor.js"
import { hook } from "./hook.js"
import { commandOf } from "./operation.js"
import { explore, mcp, watch } from "./serve.js"
import { setup } from "./setup.js"
import { trust } from "./trust.js"

/** Every subcommand. */
export const commands: ReadonlyArray<Subcommand> = [
  ...operations.map((operation) => commandOf(operation, [...repoViews, ...forgeViews])),
  init,
  clone,
  watch,
  hook,
  explore,
  setup,
  doctor,
  trust,
  mcp,
  completions(() => commands),
]
