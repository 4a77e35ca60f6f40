import type { ReleaseSummary } from "../../../../forge/model.js"
import { List, Value } from "../../parts/Ask.js"
import { ExternalLink, Ref, Section, State, Time, Title } from "../../parts/basics.js"
import { href, type Params } from "../../route.js"
import { Post } from "./conversation.js"

const Marks = ({ tag, draft, prerelease }: ReleaseSummary) => (
  <>
    {draft && <State is="draft" />}
    {prerelease && <State is="prerelease" />}
    <Ref name={tag} />
  </>
)

export const Releases = () => (
  <>
    <Title text="Releases" />
    <List
      tool="forge_release_list"
      empty={
        <>
          No releases yet. <code>vcs release create</code> publishes one.
        </>
      }
    >
      {(releases) => (
        <div class="card">
          {releases.map((release) => (
            <a key={release.tag} class="row" href={href("/forge/releases/view", { tag: release.tag })}>
              <strong class="grow">{release.title || release.tag}</strong>
              <Marks {...release} />
              <Time date={release.publishedAt} />
            </a>
          ))}
        </div>
      )}
    </List>
  </>
)

export const Release = ({ tag }: Params) => (
  <Value tool="forge_release_view" args={{ tag }}>
    {(release) => (
      <>
        <Title text={release.title || release.tag}>
          {release.url && <ExternalLink url={release.url}>On the forge</ExternalLink>}
        </Title>
        <Post author={release.author} date={release.publishedAt} body={release.notes}>
          <Marks {...release} />
        </Post>
        {release.assets.length > 0 && (
          <Section title="Assets">
            <div class="card">
              {release.assets.map(({ name, url }) => (
                <div key={url} class="row">
                  <ExternalLink url={url}>{name}</ExternalLink>
                </div>
              ))}
            </div>
          </Section>
        )}
      </>
    )}
  </Value>
)
