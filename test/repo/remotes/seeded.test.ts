// A colleague and I do random things to one branch, and no forced push of mine may lose a change of theirs.
// The judge knows nothing of commits' identities or of reflogs: it counts lines in the remote's `git log -p`.
import { describe, expect } from "@effect/vitest"
import { Effect, Either, Random } from "effect"
import * as Feedback from "../../../src/process/Feedback.js"
import { layouts } from "../../parity/support.js"
import { long } from "../../support/matrix.js"
import { real } from "../../support/repos.js"
import { sh } from "../../support/situations.js"
import { hasTools } from "../../support/tools.js"
import { SLOTS, sharedBranch } from "./support.js"

const ROUNDS = 5
const SEEDS = { git: 7, "colocated jj": 2, "plain jj": 2 }
const FACTOR = process.env.VCS_TEST_LONG ? 10 : 1

const oneOf = (items) => Effect.map(Random.nextIntBetween(0, items.length), (index) => items[index])

/** How often a history has each line of a message, and each changed line at its place. Of a merge, only its own changes. */
const factsOf = (box, revs) =>
  Effect.gen(function* () {
    const gitDir = `if [ -d .jj ]; then export GIT_DIR="$(jj --ignore-working-copy git root)"; fi`
    const log = yield* sh(box, `${gitDir}; git log -U0 --remerge-diff --format='%w(0,1,1)%B' ${revs.join(" ")} --`)
    const facts = new Map()
    let [file, line] = ["", ""]
    for (const row of log.split("\n")) {
      if (row.startsWith("diff ")) file = row.split(" ").at(-1)
      else if (row.startsWith("@@")) line = /\+(\d+)/.exec(row)[1]
      if (!/^([+-](?![+-])| (?!Merge|$))/.test(row)) continue
      const fact = row.startsWith(" ") ? `message${row}` : `${file}:${line} ${row}`
      facts.set(fact, (facts.get(fact) ?? 0) + 1)
    }
    return facts
  })

const count = (facts, fact) => facts.get(fact) ?? 0

const AMEND = "git commit -qa --amend --no-edit"
/** The block and the text of the line that the last commit filled. */
const LAST = `set -- $(git show -U0 --format= HEAD -- f | sed -n 's/^@@ -[0-9]* +\\([0-9]*\\) .*/\\1/p;s/^+\\([^+]\\)/\\1/p')
  test $# -ge 2; block=$(($1 / 8)); text=$2`

const theirMoves = {
  commit: (slot, word) => `put ${slot} ${word}; save ${word}`,
  amend: (slot, word) => `put ${slot} ${word}; ${AMEND}`,
  indent: () => `${LAST}; put $block "  $text"; ${AMEND}`,
  reword: (_, word) => `git commit -q --amend --allow-empty -m "$(git log -1 --format=%B)" -m ${word}`,
  elsewhere: (slot) => `${LAST}; put $block .; put ${slot} $text; ${AMEND}`,
  reapply: (slot, word) => `put ${slot} ${word}; save ${word}; git revert --no-edit HEAD; git cherry-pick HEAD~1`,
  empty: (_, word) => `save ${word}; save ${word}`,
  merge: (slot, word) =>
    `git checkout -q --detach HEAD~1; put ${slot} ${word}; save ${word}; side=$(git rev-parse HEAD); git checkout -q topic
     git merge -q --no-ff --no-commit $side; echo ${word} >${word}; save Merge`,
  rebase: () => "git rebase -q origin/main",
}

/** A move that stops on conflicts is given up. */
const settled = ({ repo }, move) =>
  Effect.zipRight(
    Effect.ignore(move),
    Effect.whenEffect(
      repo.abortInProgress,
      Effect.map(repo.snapshot, ({ operation }) => operation !== null),
    ),
  )

const orAbort = (command) => `${command} || git rebase --abort`

/** What a move in `chosen` takes out of my history, I have chosen to lose. No other move gives that right. */
const myMoves = (w, layout, { slot, word, back }) => {
  const { repo } = w
  const fetched = (move) => Effect.zipRight(repo.fetch(), move)
  const withGit = layout !== "plain jj"
  const others = {
    fetch: repo.fetch(),
    commit: w.commit(slot, word),
    pull: w.pull,
    pullRebase: repo.pull({ rebase: true }),
    pullAndRebase: Effect.zipRight(w.pull, Effect.zipRight(settled(w, Effect.void), repo.rebase("origin/main"))),
    pick: fetched(repo.cherryPick([`origin/topic~${back}`])),
    pickTwo: fetched(repo.cherryPick(["origin/topic~2", "origin/topic~1"])),
    rebase: fetched(repo.rebase("origin/main")),
    moveBack: repo.moveBranch("topic", "HEAD~1"),
    undo: repo.undo(),
    ...(withGit && {
      gitRebase: fetched(w.plainGit(orAbort("git rebase -q origin/main"))),
      gitPullAndRebase: w.plainGit(
        `git pull -q --no-rebase --no-edit origin topic || git merge --abort; git fetch -q; ${orAbort("git rebase -q origin/main")}`,
      ),
      gitPullRebase: w.plainGit(orAbort("git pull -q --rebase origin topic")),
    }),
  }
  const chosen = {
    reword: repo.amend({ rev: `HEAD~${back}`, message: word }),
    squash: repo.squash("HEAD", { message: word }),
    drop: repo.drop(`HEAD~${back}`),
    ...(withGit && { gitAmend: w.plainGit(`git commit -q --amend --allow-empty -m ${word}`) }),
    ...(layout !== "git" && { jjDescribe: w.mine(`jj describe -m ${word} topic`) }),
  }
  return { others, chosen }
}

/** Plays one seed, and gives the outcome of each forced push. `push` is the one to judge. */
const play = (layout, seed, push) =>
  Effect.gen(function* () {
    const w = yield* sharedBranch(layout, { namesake: seed % 3 === 2 })
    const onRemote = factsOf(w.origin, ["topic", "main"])
    const tip = Effect.map(w.repo.resolve("topic"), (id) => [id])
    const [owed, story, outcomes] = [new Map(), [], []]
    /** My choices, each with the tip that it replaced. */
    let choices = []
    let slots = 2
    const fresh = (who) => ({ slot: slots++ % SLOTS, word: `${who}${slots}` })

    const theirTurn = Effect.gen(function* () {
      const [name, { slot, word }, before] = [yield* oneOf(Object.keys(theirMoves)), fresh("theirs"), yield* onRemote]
      const tidy = sh(w.peer, "git rebase --abort || git cherry-pick --abort || git reset -q --hard")
      if (Either.isLeft(yield* Effect.either(w.theirs(theirMoves[name](slot, word))))) return yield* tidy
      story.push(`they ${name} ${word}`)
      for (const [fact, times] of yield* onRemote) if (times > count(before, fact)) owed.set(fact, times)
    })

    const myTurn = (isLast) =>
      Effect.gen(function* () {
        const back = yield* Random.nextIntBetween(0, 2)
        const { others, chosen } = myMoves(w, layout, { ...fresh("mine"), back })
        // Only a round that ends in a rewrite needs force.
        const rewrites = (name) => name in chosen || /^(rebase|gitRebase|.*AndRebase)$/.test(name)
        const name = yield* oneOf(Object.keys({ ...others, ...chosen }).filter((it) => !isLast || rewrites(it)))
        const [from] = yield* tip
        yield* settled(w, others[name] ?? chosen[name])
        const [to] = yield* tip
        story.push(`I ${name} ${back}: ${from.slice(0, 8)} to ${to.slice(0, 8)}`)
        if (name in chosen) {
          choices.push({ from, before: yield* factsOf(w.box, [from]), after: yield* factsOf(w.box, [to]) })
        } else if (name === "undo" && from !== to) choices = choices.filter((choice) => choice.from !== to)
      })

    for (let round = 0; round < ROUNDS; round++) {
      if ((yield* Random.next) < 0.6) {
        const { slot, word } = fresh("trunk")
        yield* w.onTrunk(`put ${slot} ${word}; save ${word}`)
      }
      if ((yield* Random.next) < 0.8) yield* theirTurn
      yield* Effect.repeatN(myTurn(false), yield* Random.nextIntBetween(0, 2))
      yield* myTurn(true)

      const before = yield* onRemote
      const outcome = yield* push(w)
      const after = yield* onRemote
      const given = (fact) =>
        choices.reduce((n, it) => n + Math.max(0, count(it.before, fact) - count(it.after, fact)), 0)
      const lost = [...owed]
        .filter(([fact, times]) => count(after, fact) + given(fact) < Math.min(times, count(before, fact)))
        .map(([fact]) => fact)
      story.push(`push: ${outcome}`)
      outcomes.push({ outcome, lost, seed, story: [...story] })
      if (outcome === "refused" && (yield* Random.next) < 0.7) {
        yield* Effect.zipRight(w.repo.fetch(), w.repo.moveBranch("topic", "origin/topic"))
        story.push("I take the remote's branch")
      }
    }
    return outcomes
  }).pipe(Effect.withRandom(Random.make(`${layout} ${seed}`)), Effect.scoped, Feedback.collectNotices)

const ours = ({ repo }) =>
  repo.forcePush({ branch: "topic" }).pipe(
    Effect.map(({ outcome }) => outcome),
    Effect.catchIf(
      ({ message }) => message.includes("would be lost"),
      () => Effect.succeed("refused"),
    ),
  )

/** A check that trusts equal patch ids. */
const byPatchId = ({ mine }) =>
  mine(`git fetch -q
    if git cherry topic origin/topic origin/main | grep -q '^+'; then echo refused
    else git push -qf origin topic; echo forced; fi`)

describe.skipIf(!hasTools)("forced pushes to a shared branch", () => {
  for (const layout of Object.keys(layouts)) {
    const seeds = Array.from({ length: SEEDS[layout] * FACTOR }, (_, seed) => seed)
    real(
      long(`lose nothing of a colleague's, on ${layout}`, layout !== "git"),
      function* () {
        const pushes = (yield* Effect.forEach(seeds, (seed) => play(layout, seed, ours))).flatMap(({ value }) => value)
        expect(pushes.filter(({ lost }) => lost.length > 0)).toEqual([])
        for (const wanted of ["forced", "refused"]) {
          expect(pushes.filter(({ outcome }) => outcome === wanted).length).toBeGreaterThan(pushes.length / 6)
        }
      },
      300_000 * FACTOR,
    )
  }

  real("would lose something under a check by patch ids", function* () {
    const loses = (seed) =>
      Effect.map(play("git", seed, byPatchId), ({ value }) => value.some(({ lost }) => lost.length > 0))
    expect(yield* Effect.exists(Array(SEEDS.git).keys(), loses)).toBe(true)
  })
})
