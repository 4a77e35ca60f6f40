// git's settings can make a push send tags and a fetch delete them, which the caller may not be allowed to do.
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Feedback from "../../process/Feedback.js"

type Power = "push" | "delete"

/** What those settings may do to tags. A server narrows it to what its user has allowed. */
export class TagPowers extends Context.Reference<TagPowers>()("vcs-toolkit/TagPowers", {
  defaultValue: (): Readonly<Record<Power, boolean>> => ({ push: true, delete: true }),
}) {}

/** Whether a setting is on and allowed. One that is not allowed gets a notice. */
export const mayObey = (key: string, power: Power, isOn: boolean): Effect.Effect<boolean> =>
  Effect.flatMap(TagPowers, (powers) =>
    !isOn || powers[power]
      ? Effect.succeed(isOn)
      : Effect.as(Feedback.notice(`${key} was not applied, since the user has not allowed repo_tag_${power}.`), false),
  )
