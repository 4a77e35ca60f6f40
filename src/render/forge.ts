import { ciViews } from "./forge/ci.js"
import { conversationViews } from "./forge/conversations.js"
import { projectViews } from "./forge/project.js"
import { pullViews } from "./forge/pulls.js"
import { reviewViews } from "./forge/reviews.js"
import { stackViews } from "./forge/stack.js"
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
