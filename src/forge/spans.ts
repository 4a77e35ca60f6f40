// The spans of a forge's methods.
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import { type Call, inSpan, streamInSpan, subjectIn, withArguments, withSpans } from "../process/spans.js"
import type { Listing } from "./listing.js"
import type { Forge, ForgeHost } from "./service.js"

type Place = Pick<ForgeHost, "platform"> & Partial<Pick<Forge, "repository">>

const named = subjectIn({
  path: ["files.view", "templates.view"],
  rev: ["commits.view"],
  from: ["commits.compare"],
  source: ["pulls.forBranch"],
  target: ["pulls.intoBranch"],
  id: ["ci.jobs", "ci.log", "ci.rerun"],
  tag: ["releases.create", "releases.delete", "releases.edit", "releases.upload", "releases.view"],
  kind: ["refs.list"],
  name: ["users.view"],
  feature: ["supports"],
})

const subject = (method: string, argument: unknown) => (typeof argument === "number" ? "number" : named(method))

const callOn = ({ platform, repository }: Place, name: string): Call => ({
  name,
  attributes: {
    "vcs.platform": platform,
    ...(repository && { "vcs.repository": `${repository.owner}/${repository.name}` }),
  },
})

const isListing = (value: unknown): value is Listing<unknown> =>
  Predicate.hasProperty(value, "stream") && Predicate.hasProperty(value, "page")

/** Each way to read a list is a span of the method that gave it. */
const tracedListing = <A>({ stream, page, pages }: Listing<A>, call: Call): Listing<A> => ({
  stream: streamInSpan(call)(stream),
  page: (window) => inSpan(withArguments(call, window ?? {}))(page(window)),
  pages:
    pages &&
    Effect.map(inSpan(call)(pages), ({ read, bookmarks }) => ({
      bookmarks,
      read: (cursor) => inSpan(withArguments(call, { page: cursor.page }))(read(cursor)),
    })),
})

/** The same server or repository, with each method a span. */
export const tracedForge = <Service extends Place>(service: Service): Service =>
  withSpans(service, callOn(service, "Forge"), {
    subject,
    other: (value, call) => (isListing(value) ? tracedListing(value, call) : undefined),
  })

/** The span of a function that takes a forge, such as `Forge.overview`. */
export const inForgeSpan = (forge: Place, name: string, args: object) =>
  inSpan(withArguments(callOn(forge, name), args))
