// The scripted doubles, without their record, which is an Effect.
import * as Effect from "effect/Effect"
import type { NodeEffect } from "../operations/node.js"
import type { Repo } from "../repo/service.js"
import * as ScriptedForge from "../testing/ScriptedForge.js"
import * as ScriptedRepo from "../testing/ScriptedRepo.js"
import { type ReviewedForge, reviewed } from "./forge.js"

export const makeScriptedRepo = (...args: Parameters<typeof ScriptedRepo.make>): NodeEffect<Repo> =>
  Effect.map(ScriptedRepo.make(...args), ({ calls: _, ...repo }) => repo)

export const makeScriptedForge = (...args: Parameters<typeof ScriptedForge.make>): NodeEffect<ReviewedForge> =>
  Effect.map(ScriptedForge.make(...args), ({ calls: _, ...forge }) => reviewed(forge))
