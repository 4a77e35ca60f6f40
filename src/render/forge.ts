import { conversationViews } from "./forge/conversations.js"
import { projectViews } from "./forge/project.js"
import { ciViews, pullViews, reviewViews, stackViews } from "./forge/pulls.js"
import type { View } from "./view.js"

/** The views of a forge's models. */
export const forgeViews: ReadonlyArray<View> = [
  ciViews,
  conversationViews,
  projectViews,
  pullViews,
  reviewViews,
  stackViews,
].flat()
