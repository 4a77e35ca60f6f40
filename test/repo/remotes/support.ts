// A branch that two people share.
import { Effect } from "effect"
import { cloned } from "../../parity/support.js"
import { sh } from "../../support/situations.js"

export const SLOTS = 40

/**
 * The file `f` is blocks that differ only in their first line, so one edit has the same patch id in each of them.
 * `put N TEXT` fills the middle line of a block, and `save MESSAGE` commits.
 */
const FUNCTIONS = `put() { awk -v n="$1" -v text="$2" 'NR == n * 8 + 5 { $0 = text } 1' f >f.new; mv f.new f; }
  save() { git add -A; git commit -q --allow-empty -m "$1"; }
  todo() { edit=$1; shift; GIT_SEQUENCE_EDITOR="sed -i.old '$edit'" GIT_EDITOR="\${WORDS:-true}" git rebase -qi "$@"; }`

const START = `for n in $(seq 0 ${SLOTS - 1}); do printf 'block %s\\na\\nb\\nc\\n.\\nd\\ne\\nf\\n' $n; done >f; git commit -qam blocks`

const COLLEAGUE = `export GIT_AUTHOR_NAME=Colleague GIT_AUTHOR_EMAIL=c@example.com
  export GIT_COMMITTER_NAME=Colleague GIT_COMMITTER_EMAIL=c@example.com`

/** I have pushed `topic` with the commits `one` and `two`. With `namesake`, the colleague has my name and address. */
export const sharedBranch = (layout, { namesake = false } = {}) =>
  Effect.gen(function* () {
    const world = yield* cloned(layout, START)
    const { box, repo, peer } = world
    const mine = (script) => sh(box, `${FUNCTIONS}\n${script}`)
    const commit = (slot, text) =>
      Effect.zipRight(mine(`put ${slot} '${text}'`), repo.commit({ paths: ["f"], message: text }))
    const on = (branch) => (script) =>
      sh(
        peer,
        `${FUNCTIONS}\n${namesake ? "" : COLLEAGUE}
         git fetch -q; git checkout -qfB ${branch} origin/${branch}\n${script}\ngit push -qf origin ${branch}`,
      )
    yield* repo.createBranch("topic", { checkout: true })
    yield* Effect.all([commit(0, "one"), commit(1, "two"), repo.push()])
    return {
      ...world,
      namesake,
      commit,
      mine,
      /** In a colocated workspace git's head is detached. */
      plainGit: (script) => mine(`${world.jj ? "git switch -q topic" : ":"}\n${script}`),
      theirs: on("topic"),
      onTrunk: on("main"),
      pull: repo.pull({ rebase: false }),
    }
  })
