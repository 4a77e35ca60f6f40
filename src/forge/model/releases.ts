import * as Schema from "effect/Schema"
import type { ForgeEffect } from "../ForgeEffect.js"
import type { Listing } from "../listing.js"
import { Flag, MaybeText, Text } from "./fields.js"

/** A release in a list. */
export const ReleaseSummary = Schema.Struct({
  tag: Text,
  title: MaybeText,
  draft: Flag,
  prerelease: Flag,
  author: MaybeText,
  publishedAt: MaybeText,
  url: MaybeText,
})
export type ReleaseSummary = typeof ReleaseSummary.Type

/** A release. */
export const Release = Schema.Struct({
  ...ReleaseSummary.fields,
  notes: Text,
  assets: Schema.Array(Schema.Struct({ name: Text, url: Text })),
  /** Of a draft: the branch or commit at which publishing makes a tag that does not exist yet. */
  target: Schema.optional(Text),
})
export type Release = typeof Release.Type

/** The fields of a release that can be set. */
export interface ReleaseFields {
  readonly title?: string | undefined
  readonly notes?: string | undefined
  readonly draft?: boolean | undefined
  readonly prerelease?: boolean | undefined
}

/** Releases, by tag. */
export interface Releases {
  readonly list: Listing<ReleaseSummary>
  readonly view: (tag: string) => ForgeEffect<Release>
  /** A tag that does not exist yet is made at the commit that `target` now names. Default: the default branch. */
  readonly create: (
    tag: string,
    options?: ReleaseFields & { readonly target?: string | undefined },
  ) => ForgeEffect<Release>
  /** Changes the given fields. `draft: false` publishes. */
  readonly edit: (tag: string, fields: ReleaseFields) => ForgeEffect<Release>
  /** Attaches files from the disk under their own names, one after another. It never replaces an asset. */
  readonly upload: (tag: string, files: ReadonlyArray<string>) => ForgeEffect<Release>
  /** Keeps the tag, and returns the release as it was. */
  readonly delete: (tag: string) => ForgeEffect<Release>
}
