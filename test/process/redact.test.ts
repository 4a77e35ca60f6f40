import { describe, expect, it } from "vitest"
import { redactCommand } from "../../src/process/redact.js"

const lines = (text: string) => text.trim().split(/\n\s*/)

describe("redactCommand", () => {
  it("removes the secret, marked «so», and keeps the rest", () => {
    const commands = lines(String.raw`
      API_TOKEN=«hunter2» npm publish
      export DB_PASS=«'two words'» && rm -rf build
      PGPASSWORD=«"a \"b\" c"» psql; MYSQL_PWD=«x» mysql
      PASSWORD=«'it'\''s'» ./run
      $env:STRIPE_KEY = «"abc"»
      bash -c "SECRET=«abc» make" && ls
      bash -c "SECRET=«\"a b\"» make"
      docker run -e AWS_SECRET_ACCESS_KEY=«a/b+c» --env=apiKey=«abc» image
      tool --password «hunter2» --token=«abc» --client-secret «"a b"» --verbose
      keytool -storepass «changeit» -list
      curl -u «me:hunter2» https://example.com
      curl -sSu«me:hunter2» --user «'me:a b'» https://example.com
      mysql -u root -p«hunter2» shop && mkdir -p out
      sshpass -p «hunter2» ssh host
      docker login -u me -p «hunter2» registry
      redis-cli -a «hunter2» flushall
      curl -H "Authorization: «Basic bWU6cHc=»" -H 'X-Api-Key:«abc»' -H "Accept: text/plain" example.com
      git -c http.extraHeader="PRIVATE-TOKEN: «abc»" fetch
      curl -d '{"user":"me","password":«"a b"»,"api_key": «12345»}' example.com
      curl -d "{\"accessToken\":«\"abc\"»}" example.com
      curl "https://example.com/?page=2&api_key=«abc»&x=1"
      aws configure set aws_secret_access_key «abc»
      npm config set //registry.example.com/:_authToken «abc»
      gh secret set DEPLOY --body «abc»
      echo «"COLOUR=red; x"» >> config/.env.local && git clean -fdx
      printf «'%s\n' abc» | tee -a ~/.npmrc
      echo «abc» | docker login --password-stdin
      echo «abc» | sudo -S rm x
      cat > .env <<< «abc»
      sed -i «'s/a/b/'» .env
      psql -c "ALTER USER me PASSWORD «'abc'»"
      deploy «ghp_${"a".repeat(36)}» «glpat-${"a1".repeat(10)}» «sk-ant-api03-${"a".repeat(20)}» «AKIA${"A".repeat(16)}»
      deploy «eyJhbGciOiJub25lIn0.eyJhIjoxfQ.abc» now
      deploy «q8Zr/T2mXv+9LbK4wNc7YhD1sFg6JpA3eUo5RiWx» «9f86d081884c7d659a2feaa0c55ad015»
    `)
    for (const command of commands) {
      expect.soft(redactCommand(command.replace(/[«»]/g, ""), {})).toBe(command.replace(/«.*?»/g, "<redacted>"))
    }
  })

  it("removes passwords in URLs, here-documents, private keys and the environment's secrets", () => {
    expect(redactCommand("psql postgres://me:p@ss@db/shop redis://:a/b@cache", {})).toBe(
      "psql postgres://db/shop redis://cache",
    )
    expect(redactCommand("cat > a <<'EOF'\nplain\nEOF", {})).toBe("cat > a <<'EOF'\n<redacted>")
    expect(redactCommand('add "-----BEGIN RSA PRIVATE KEY-----\nabc"', {})).toBe('add "<redacted>')
    const environment = { MY_TOKEN: "opensesame", USE_TOKEN: "true", PWD: "/srv/app", SSH_AUTH_SOCK: "/srv/app" }
    expect(redactCommand("run opensesame true /srv/app", environment)).toBe("run <redacted> true /srv/app")
  })

  it("leaves ordinary commands as they are", () => {
    const commands = lines(`
      git reset --hard 9c1e5b7a0d4f4c2e8b6a3d5f7e9a1c3b5d7f9e0a && git clean -fdx
      git checkout ${"9c1e5b7a".repeat(8)} -- src/auth/token.ts
      jj abandon kmkuslswpqwqzrltnvxoyrupmnsqoltw
      git push -u origin feature/PROJ-1234-add-OAuth2-to-the-API
      git push -u origin main:main; git stash -u; git add -p src; git log -p
      GIT_AUTHOR_NAME=Ann NODE_ENV=test npx jest --passWithNoTests --author ann --max-tokens 5
      git commit -am "fix: refresh the token when it expires"
      rm -rf /tmp/build-Xa9Qz1/src/components/UserProfileSettingsPanel.test.tsx .env
      mkdir -p out && sort -u --key=2 a.txt | tee b.txt
      echo hello > notes.txt; echo done
      echo "login works" && cat .env
      docker run -u 1000:1000 -p 8080:80 image
      TOKEN=$GITHUB_TOKEN tool --token-file a.txt --no-password x
      curl -H "Authorization: Bearer $TOKEN" http://localhost:3000/@me
      grep -rn password src/ && git clone git@example.com:a/b.git
      cat logs/3f2504e0-4f89-11d3-9a0c-0305e82c3301.json
      Edit src/secrets/password.ts
    `)
    for (const command of commands) expect.soft(redactCommand(command, {})).toBe(command)
  })
})
