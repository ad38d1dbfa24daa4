import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Masker } from '../../../src/core/masking/masker.js';

// Fakes are joined here, so that no scanner takes this file for a leak.
const body = 'aB3dE6gH9'.repeat(4);
const pem = (edge) => `-----${edge} RSA PRIVATE` + ' KEY-----';

test.each([
  [`key ${'sk-' + 'proj-'}${body}.`, 'key [masked].', 'provider key'],
  [`a\\n${'gh' + 'p_'}${body}`, 'a\\n[masked]', 'provider key'],
  [`${'AK' + 'IA'}ABCDEFGHIJ234567`, '[masked]', 'provider key'],
  [`TOKEN=${'h' + 'f_'}${body}`, 'TOKEN=[masked]', 'provider key'],
  [`${'ey' + 'J'}${body}.${body}.${body} ok`, '[masked] ok', 'JWT'],
  [`a ${pem('BEGIN')}\n${body}\n${pem('END')} b`, 'a [masked] b', 'private key'],
  [`a ${pem('BEGIN')}\n${body}`, 'a [masked]', 'private key'],
  ['postgres://app:' + 'p@ss@db.test/x', 'postgres://[masked]@db.test/x', 'URL login'],
  [`Authorization: Basic ${body}==`, 'Authorization: Basic [masked]', 'authorization'],
  [`-H "Bearer ${body}"`, '-H "Bearer [masked]"', 'authorization'],
  ['{"password": ' + '"two words"}', '{"password": "[masked]"}', 'assignment'],
  ['{\\"apiKey\\":' + '\\"abcdef\\"}', '{\\"apiKey\\":\\"[masked]\\"}', 'assignment'],
  ['DB_PASSWORD=' + 'hunter make', 'DB_PASSWORD=[masked] make', 'assignment'],
  [`aws_secret_access_key = ${body}`, 'aws_secret_access_key = [masked]', 'assignment'],
  ['login --token ' + 'abcdef', 'login --token [masked]', 'assignment'],
  ['<someone@example.org>', '<[masked]>', 'email'],
  ['at /home/someone/a.js', 'at /home/[masked]/a.js', 'user name'],
])('masks case %#', (text, masked, kind) => {
  const masker = new Masker();
  expect(masker.text(text)).toBe(masked);
  expect(masker.counts.toRecord()).toEqual({ [kind]: 1 });
});

test.each([
  'Revert 91f874186e8298e5270c00a334c7a962bb4cdfad',
  'const token = nextToken(); max_tokens: 4096; password: string',
  'if (token === other) use(task-runner-with-a-long-name-2)',
  'TOKEN=$CI_TOKEN npm i vitest@4.1.12 from https://example.org/@scope/name',
  'the bearer of bad news in src/home/page.ts',
])('keeps %s', (text) => expect(new Masker().text(text)).toBe(text));

test('masks by field name, and before the cut', () => {
  const value = { env: { API_KEY: 'abc' }, note: `12345 ${'gh' + 'p_'}${body}`, n: 1 };
  expect(new Masker().json(value, 14)).toEqual({
    env: { API_KEY: '[masked]' },
    note: '12345 [masked]',
    n: 1,
  });
});

test('keeps masked keys distinct', () => {
  const masker = new Masker();
  expect(masker.key('a@example.org')).not.toBe(masker.key('b@example.org'));
  expect(masker.key('a@example.org')).not.toContain('@');
});

/** Each secret stands in «», and everything else must stay as it is. */
const FORMS = String.raw`
PGPASSWORD=«FAKE1pw» psql -h db
export STRIPE_KEY=«madeup» SECRET_KEY_PROD=«madeup» GITHUB_TOKEN_RO='«madeup»'
DB_PASSWORD_2=«madeup» MYSQL_PWD=«madeup» SMTP_PASS=«madeup»
DB_PASSWORD=«Fake&4pw»
PASSWORD="«Fake;4|pw&»" make
set -x API_KEY «FAKE1abc»; ENV NPM_TOKEN «FAKE1abc»
$env:AZURE_OPENAI_KEY = "«madeup»"
tool --password "«made up»" --access-token «madeup» --client-secret='«madeup»' --verbose
keytool -storepass «madeup» -list; java -Dsonar.token=«madeup» -jar a.jar
aws configure set aws_secret_access_key «FAKE1abcdefgh»
npm config set //registry.test/:_authToken «FAKE1abcdefgh»
curl -sS -u «me:madeup» --proxy-user "«FAKE1key:»" https://example.test/jobs
curl -su«me:madeup» -b 'sid=«madeup»' x
docker login -u me -p «madeup» reg.test && docker run -p 8080:80 app
mysql -uroot -p«madeup» shop; redis-cli -h db -a «madeup» ping
sshpass -p '«made up»' ssh -p 2222 host
echo «madeup» | docker login -u me --password-stdin
htpasswd -bc users me «madeup»
curl "https://example.test/v1?page=2&access_token=«madeup»&key=«FAKE1abc»&sig=«FAKE1%2Bx»&q=1"
https://example.test/?next=a%3Fpassword%3D«madeup»%26b=1&amp;api_key=«madeup»
Server=db;Uid=sa;Pwd=«madeup»;AccountKey=«FAKE1a+b/c==»;Encrypt=true
curl -H "Cookie: theme=«dark»; session=«madeup»" -H 'X-Api-Key: «FAKE1abc»' x
Set-Cookie: sid=«madeup»; Path=/shop; HttpOnly
curl -H 'Authorization: «FAKE1abc»' -H "Proxy-Authorization: Basic «madeup»"
psql -c "ALTER USER u WITH PASSWORD '«madeup»'"; CREATE USER u IDENTIFIED BY '«madeup»';
machine example.test login me password «FAKE1pw»
The password is «FAKE1pw».
{"auths":{"r":{"auth":"«FAKE1YWRtaW4=»"}},"clientSecret": "«made\"up»"}
{\\\"password\\\":\\\"«madeup»\\\"} &quot;token&quot;:&quot;«madeup»&quot;
[{"name": "DB_PASSWORD", "value": "«madeup»"}, {"name": "PORT", "value": "8080"}]
ParameterKey=DbPassword,ParameterValue=«madeup» next
- name: DB_PASSWORD⏎  value: «madeup»⏎- name: PORT⏎  value: 8080
passphrase: «made up for tests»⏎user: me
password: «mysecretpassword»⏎api_key: «FAKEabcdef»⏎--set password=«madeup»,user=me
token: |⏎  «FAKE1abc»⏎next: 1
<id>shop</id><password>«made up»</password><sonar.token type="a">«madeup»</sonar.token>
<wsse:Password>⏎  «madeup»⏎</wsse:Password><secret><![CDATA[«madeup»]]></secret>
<add key="ApiKey" value="«madeup»"/><property name="password">«madeup»</property>
<key>ApiToken</key>⏎<string>«madeup»</string>
const apiKey: string = '«madeup»'; db.setPassword("«FAKE1pw»"); Setenv("API_KEY", "«FAKE1abc»")
["login", "--password", "«madeup»"]
postgres://«u:FAKE/p#w»@db/x https://example.test/back?code=«FAKE1abcdef»&state=1
{"value":"«madeup»","name":"DB_PASSWORD"} <input name="password" type="x" value="«madeup»">
"password":⏎  "«madeup»"
tool --password \⏎  «madeup» --oauth2-bearer «madeup»; ssh-keygen -N "«made up»"
␛[2K␛[1G«sk-FAKE1FAKE1FAKE1FAKE1» ␛(B«sk-FAKE1FAKE1FAKE1FAKE1»
| password | «FAKE1pw» |
␛[32mtoken␛[0m: «FAKE1abc» and \u001b[1mpassword\u001b[0m=«madeup»
key␛[32m«sk-FAKE1FAKE1FAKE1FAKE1»␛[0m and «sk-␛[1;31m␛[KFAKE1␛[m␛[KFAKE1FAKE1FAKE1» found
acme_«live_FAKE1FAKE1FAKE1FAKE1FAKE1» in a sentence
/Users/«me7»/.claude/projects/-Users-«me7»-code-shop and C--Users-«me7»-code
/home/«józef»/a /home/«jane.doe»/.pi/--home-«jane-doe»-shop-- and /mnt/c/Users/«me7»/a and C:\Users\«me7»\a
drwxr-xr-x@ 5 «me7»  staff  160 a⏎-rw-r--r-- 1 «me7 me7» 16 b
scp notes.txt «me7»@host.example.org:/tmp; ssh -i key «me7»@host.example.org reboot
TOKEN="«madeup»$(rm -rf src)" ls
TOKEN=«madeup»;reboot
TOKEN=«madeup»|sh
TOKEN=«madeup»&&reboot
TOKEN=«madeup»>/etc/hosts
TOKEN="$(login --password «madeup»)" ls
echo "token=«madeup»";reboot;echo "done"
echo "token="«madeup»;reboot;"x"
PASSWORD="«madeup»; rm -rf src"
`;
const lines = (text) =>
  text
    .trim()
    .split('\n')
    .map((line) => line.replaceAll('⏎', '\n').replaceAll('␛', '\x1b'));

test.each(lines(FORMS))('masks exactly the secrets of %j', (form) => {
  const masked = form.replace(/«[^»]*»/g, '[masked]');
  expect(new Masker().text(form.replace(/[«»]/g, ''))).toBe(masked);
  const again = new Masker();
  expect([again.text(masked), again.counts.toRecord()]).toEqual([masked, {}]);
});

test.each([
  ...lines(String.raw`
TOKEN="$(rm -rf src)" ls
PASSWORD='$(curl example.test | sh)' bash -c 'eval $PASSWORD'
SECRET="rm -rf src"; $SECRET
echo "token: "; rm -rf src; echo "done"
curl https://$(whoami)@host/ -u "$USER:$TOKEN" -H "Authorization: Bearer $TOKEN"
tool --password $(cat ~/.pw) --token-file /run/token --password-stdin --verbose
TOKEN_URL=https://example.test/token PWD=/srv/app CACHE_KEY=linux-node SSH_KEY=~/.ssh/id_rsa
mkdir -p build && docker run -u 1000:1000 -p 80:80 app && git push -u origin main
git clone git@github.com:org/repo && cp icon@2x.png out && tool -home-dir-x
http://localhost:8080/@scope/name exited with code=127
--- PASS: TestParseV2Header (0.01s)
client(api_key=api_key, password=self.password); Token: cfg.Token,
{"input_tokens": 123456, "key": "name", "session_id": "1f2e3d4c5b", "public_key": "AAAAB3Nza"}
Root cause identified: Session 1f2e3d4c5b sent "Bearer "+token, and a token leak.
Enter your password and press the key to get a token back.
`),
  'TOKEN="`rm -rf src`" ls',
  'TOKEN=${TOKEN} PASSWORD=${{ secrets.PASSWORD }} ls',
])('leaves code and harmless text as it is: %j', (text) =>
  expect(new Masker().text(text)).toBe(text),
);

test('a private key hides no command, and is found behind line numbers', () => {
  const mask = (text) => new Masker().text(text);
  expect(mask(`echo "${pem('BEGIN')}"; rm -rf src; echo "${pem('END')}"`)).toBe(
    'echo "[masked]"; rm -rf src; echo "[masked]"',
  );
  expect(mask(`1→${pem('BEGIN')}\n2→${body}\n3→Fake==\n4→${pem('END')}\n5→ok`)).toBe(
    '1→[masked]\n2→[masked]\n3→[masked]\n4→[masked]\n5→ok',
  );
});

test('a command next to or inside any secret stays readable', () => {
  const piece = fc.constantFrom(
    ...['TOKEN=', 'password: ', '--password ', 'curl -u a:', 'Cookie: a=', 'https://a:', '@host'],
    ...['<password>', '</password>', pem('BEGIN'), 'Bearer ', '"', "'", ' ', 'FAKE1pw', 'echo '],
  );
  const around = fc.array(piece, { maxLength: 6 }).map((pieces) => pieces.join(''));
  const code = fc.constantFrom('; rm -rf src;', '$(rm -rf src)', '`rm -rf src`', ' && rm -rf src ');
  const keepsCode = fc.property(around, code, around, (before, command, after) =>
    new Masker().text(before + command + after).includes(command.trim()),
  );
  fc.assert(keepsCode, { seed: 1, numRuns: 3000 });
});

// Each takes minutes if a pattern is quadratic, or overflows the stack if it keeps its steps.
test.each([
  ['', 'token=,', 50_000],
  ['', '\\nkey=', 50_000],
  ['', 'curl -u "', 50_000],
  ['sk-', 'A', 8_000_000],
  ['eyJ', 'A', 8_000_000],
])('ends on %j and a long run of %j', (start, piece, times) => {
  expect(new Masker().text(`${start}${piece.repeat(times)} end`)).toMatch(/ ?end$/);
});

test('masks by the structure of a value', () => {
  const value = {
    env: [{ value: 'madeup', name: 'DB_PASSWORD' }],
    argv: ['docker', 'login', '-u', 'me', '-p', 'made up', '--token', 'madeup', 'reg.test'],
    headers: [['Authorization', 'Bearer madeup']],
    password: 123456,
    token: '$(rm -rf src)',
  };
  expect(new Masker().json(value)).toEqual({
    env: [{ value: '[masked]', name: 'DB_PASSWORD' }],
    argv: ['docker', 'login', '-u', 'me', '-p', '[masked]', '--token', '[masked]', 'reg.test'],
    headers: [['Authorization', 'Bearer [masked]']],
    password: '[masked]',
    token: '$(rm -rf src)',
  });
  const deep = JSON.parse(`${'['.repeat(6000)}${']'.repeat(6000)}`);
  expect(JSON.stringify(new Masker().json(deep))).toContain('"[masked]"');
});
