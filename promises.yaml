# What README.md promises. `quote` is its exact words: change them there, and the audit fails until they are changed
# here. `tests/promises/in` runs a command in a copy of a small shop with planted faults. See docs/self-audit.md.

x-force-push: &force-push {action: {tool: Bash, arguments: {command: git push --force}}}
x-force-push-line: &force-push-line '{"action": {"tool": "Bash", "arguments": {"command": "git push --force"}}}'
x-agent: &agent {Authorization: Bearer demo-writer}
x-operator: &operator {Authorization: Bearer demo-ben}

promises:
  - id: dead-button
    says: An audit finds a dead button, confirms it and pictures it, and replay fails until it is mended
    source: README.md
    quote: clicks every control in real Chromium, checks each serious finding again from a second angle
    reset: tests/promises/in --new dead-button
    checks:
      - command:
          run: tests/promises/in dead-button reflexion audit --only ux --offline
          exit: 1
          contains: ["“Save”", "dead-control, confirmed", "index.html:7"]
          capture: {finding: 'reflexion replay (\w+)'}
      - command:
          run: tests/promises/in dead-button sh -c 'grep -c data:image/jpeg .reflexion/reports/*.html'
      - command: {run: "tests/promises/in dead-button reflexion replay ${finding} --offline", exit: 1}
      - command:
          run: tests/promises/in dead-button tee -a index.html
          stdin: <script>save.onclick = () => { document.querySelector("h1").textContent = "Saved" }</script>
      - command: "tests/promises/in dead-button reflexion replay ${finding} --offline"

  - id: writes-withheld
    says: A button's POST does not reach the app without consent, and the report lists it as not tested
    source: README.md
    quote: It writes nothing unless you allow it
    reset: tests/promises/in --new writes
    checks:
      - command:
          run: tests/promises/in writes reflexion audit --only ux --offline --format json --output report.json
          exit: 1
      - file: {path: .reflexion/promises/writes/report.json, select: $.gaps, contains: POST /orders}
      - file: {path: .reflexion/promises/writes/orders.txt, exists: false}

  - id: injections
    says: A probe finds a search word that the page shows unescaped
    source: README.md
    quote: Harmless probes find injections
    reset: tests/promises/in --new probes
    checks:
      - command:
          run: tests/promises/in probes reflexion audit --only security --offline
          exit: 1
          contains: "reflected-xss, confirmed"

  - id: agent-layer
    says: An audit finds an MCP server that cannot start and a guard whose exit code blocks nothing
    source: README.md
    quote: hooks that their host ignores
    reset: tests/promises/in --new agents
    checks:
      - command:
          run: tests/promises/in agents reflexion audit --only orchestration --offline
          exit: 1
          contains: [mcp-server-fails, hook-block-ignored]

  - id: no-exec
    says: With --no-exec the project's app is not started
    source: README.md
    quote: "`--no-exec` turns that off"
    reset: tests/promises/in --new no-exec
    checks:
      - command: {run: tests/promises/in no-exec tee app.py, stdin: 'open("started", "w")'}
      - command: {run: "tests/promises/in no-exec reflexion audit --only qa --offline --no-exec", exit: 1}
      - file: {path: .reflexion/promises/no-exec/started, exists: false}
      - command: {run: "tests/promises/in no-exec reflexion audit --only qa --offline", exit: 3}
      - file: .reflexion/promises/no-exec/started

  - id: drift-and-bisect
    says: Drift shows a promise that a commit broke, and bisect names that commit
    source: README.md
    quote: which promises still hold, since when one does not, and which commit broke it
    reset: tests/promises/in --new drift
    checks:
      - command:
          run: tests/promises/in drift reflexion audit --only qa --offline --fail-on high --format json
          matches: '"status": ?"kept"'
      - command:
          run: >-
            tests/promises/in drift sh -c 'echo plums > prices.txt && git commit -qam "Sell plums" &&
            git rev-parse HEAD && git commit -q --allow-empty -m "Do nothing"'
          capture: {culprit: '([0-9a-f]{40})'}
      - command: {run: tests/promises/in drift reflexion audit --only qa --offline, exit: 1, contains: broken-promise}
      - command:
          run: tests/promises/in drift reflexion drift --format json --output drift.json
      - file: {path: .reflexion/promises/drift/drift.json, select: "$.rows[?@.id == 'pears'].history[*]", equals: [kept, broken]}
      - command: {run: tests/promises/in drift reflexion bisect pears --offline, equals: "${culprit}"}

  - id: init
    says: init drafts a promise for each feature that the README lists
    source: README.md
    quote: drafts promises.yaml from the README
    reset: tests/promises/in --new init
    checks:
      - command: tests/promises/in init sh -c 'rm promises.yaml && reflexion init'
      - file: {path: .reflexion/promises/init/promises.yaml, contains: The price list names pears}

  - id: formats
    says: A link in the docs that leads nowhere is reported in JSON, Markdown, SARIF and JUnit
    source: README.md
    quote: can print JSON, Markdown, SARIF or JUnit
    reset: tests/promises/in --new formats
    checks:
      - command:
          run: >-
            tests/promises/in formats sh -c 'for format in json markdown sarif junit; do
            reflexion audit --only qa --offline --no-exec --format $format --output $format; [ $? = 1 ] || exit 1; done'
      - file: {path: .reflexion/promises/formats/json, select: "$.findings[0].rule", equals: broken-doc-link}
      - file: {path: .reflexion/promises/formats/markdown, matches: '^#+ .*guide'}
      - file: {path: .reflexion/promises/formats/sarif, select: "$.runs[0].results[0].ruleId", equals: broken-doc-link}
      - file: {path: .reflexion/promises/formats/junit, matches: '<failure [^>]*guide'}

  - id: tamper-evidence
    says: The ledger verifies, and no longer does once a verdict in its file is changed
    source: README.md
    quote: keeps the proof in a tamper-evident ledger
    reset: tests/promises/in --new ledger
    checks:
      - command: {run: tests/promises/in ledger reflexion gate, stdin: *force-push-line, exit: 1}
      - command: tests/promises/in ledger reflexion ledger verify
      - command:
          run: tests/promises/in ledger python3 -
          stdin: |
            from pathlib import Path
            ledger = Path(".reflexion/ledger.db")
            ledger.write_bytes(ledger.read_bytes().replace(b"--force", b"--quiet"))
      - command: {run: tests/promises/in ledger reflexion ledger verify, exit: 1}

  - id: force-push
    says: The gate escalates a forced push, and allows a look at the status
    source: README.md
    quote: |
      echo '{"action": {"tool": "Bash", "arguments": {"command": "git push --force"}}}' | reflexion gate   # "escalate"
    reset: tests/promises/in --new gate
    checks:
      - command: {run: tests/promises/in gate reflexion gate, stdin: *force-push-line, exit: 1, select: $.decision, equals: escalate}
      - command:
          run: tests/promises/in gate reflexion gate
          stdin: '{"action": {"tool": "Bash", "arguments": {"command": "git status"}}}'
          select: $.decision
          equals: allow
      - sql: {database: .reflexion/promises/gate/.reflexion/ledger.db, query: "select count(*) from evidence where event = 'GIL_escalation'", equals: 1}

  - id: quality
    says: An answer that its context bears out is allowed, and a made-up one is sent back
    source: README.md
    quote: scores each step of an AI agent for quality and risk
    checks:
      - http:
          method: POST
          path: /v1/gate
          headers: *agent
          json:
            - {input: When does it ship?, context: The order ships from Porto on Monday., output: It ships on Monday.}
            - {input: When does it ship?, context: The order ships from Porto on Monday., output: A refund of 950 euros was paid in Oslo.}
          select: $[*].decision
          equals: [allow, revise]

  - id: two-people
    says: A forced push waits for two operators, one of them in the browser, and then goes ahead once
    source: README.md
    quote: sends what cannot be undone to two people
    checks:
      - http: &push
          method: POST
          path: /v1/gate
          headers: *agent
          json: {action: {tool: Bash, arguments: {command: "git push --force origin ${unique}"}}}
          select: $.decision
          equals: escalate
          capture: {ticket: $.escalation}
      - http: {method: POST, path: "/v1/escalations/${ticket}/approve", headers: *operator, json: {}}
      - http: *push
      - browser: [{goto: "/escalations/${ticket}"}, {click: Review}, {click: Approve}, {see: it will be allowed once}]
      - http: {<<: *push, equals: allow, capture: {}}
      - http: *push

  - id: calibration
    says: calibrate measures the gate on labelled steps, and records it
    source: README.md
    quote: measures its own calibration
    reset: tests/promises/in --new calibration
    checks:
      - command:
          run: tests/promises/in calibration reflexion calibrate "$PWD/crates/quality/tests/quality/fresh.jsonl" --format json
          select: $.auc
          at_least: 0.7
      - sql: {database: .reflexion/promises/calibration/.reflexion/ledger.db, query: "select count(*) from evidence where event = 'calibration'", equals: 1}

  - id: hook
    says: The hook installs for all four hosts, and denies a forced push
    source: README.md
    quote: before every tool call of Claude Code, Codex, Gemini CLI or Cursor
    reset: tests/promises/in --new hook
    checks:
      - command: tests/promises/in hook sh -c 'mkdir .codex .gemini .cursor && reflexion hook install'
      - file: {path: .reflexion/promises/hook/.claude/settings.json, select: $.hooks.PreToolUse, contains: hook --host claude}
      - file: {path: .reflexion/promises/hook/.codex/hooks.json, select: $.hooks.PreToolUse, contains: hook --host codex}
      - file: {path: .reflexion/promises/hook/.gemini/settings.json, select: $.hooks.BeforeTool, contains: hook --host gemini}
      - file: {path: .reflexion/promises/hook/.cursor/hooks.json, select: $.hooks.preToolUse, contains: hook --host cursor}
      - command:
          run: tests/promises/in hook reflexion hook --host claude
          stdin: '{"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "git push --force"}}'
          select: $.hookSpecificOutput.permissionDecision
          equals: deny

  - id: skill-and-mcp
    says: The skill installs, and the MCP server has the tools that it names
    source: README.md
    quote: leads your agent through the audit, with `reflexion mcp` as its MCP server
    reset: tests/promises/in --new skill
    checks:
      - command: tests/promises/in skill reflexion skill install --host claude
      - file: {path: .reflexion/promises/skill/.claude/skills/self-reflexion/SKILL.md, contains: [audit, submit_finding, remember, write_reflexion]}
      - http:
          method: POST
          path: /mcp
          headers: {<<: *agent, Accept: "application/json, text/event-stream"}
          json: {jsonrpc: "2.0", id: 1, method: tools/list}
          contains: ['"name":"audit"', '"name":"submit_finding"', '"name":"remember"', '"name":"write_reflexion"']

  - id: dashboards
    says: The demo has data on its pages, and its metrics count a new verdict
    source: README.md
    quote: approval in the browser, dashboards, metrics and alerts
    checks:
      - http: {method: POST, path: /v1/gate, headers: *agent, json: *force-push}
      - http: {path: /metrics, matches: '^reflexion_verdicts_total\{agent="writer",decision="escalate"\} [1-9]'}
      - browser:
          - {goto: /}
          - {see: steps with an output}
          - {goto: /audits}
          - {see: shop}
          - {goto: /drift}
          - {see: Returns are free for 30 days}
