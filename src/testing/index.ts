/** Test doubles and sandboxes for programs built on this package. */
export * as Sandbox from "./Sandbox.js"
export * as ScriptedExecutor from "./ScriptedExecutor.js"
export * as ScriptedForge from "./ScriptedForge.js"
export * as ScriptedRepo from "./ScriptedRepo.js"
export * as ScriptedTransport from "./ScriptedTransport.js"
export type { Answer, Call } from "./steps.js"
