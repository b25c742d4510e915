"""Settings, promises, docs and lock files."""

from .trial import MIB, Mismatch, Trial

PROMISE = "promises:\n- {id: it, says: It works, checks: [%s]}\n"


def alias_bomb(indent: str = "") -> str:
    levels = [f"{indent}x-{level}: &a{level} [{', '.join([f'*a{level - 1}'] * 9)}]\n" for level in range(1, 30)]
    return f"{indent}x-0: &a0 [pears]\n" + "".join(levels)


def try_settings_size(trial: Trial) -> None:
    for name in "reflexion-baseline.toml", "reflexion.toml":
        trial.endless(name)
        trial.run("audit --only qa", "2", name, "larger than 16 MiB")


def try_settings_nesting(trial: Trial) -> None:
    for text in "a = " + "[" * 100_000 + "]" * 100_000, "a." * 100_000 + "a = 1":
        trial.write("reflexion.toml", text)
        trial.run("audit --only qa", "2", "reflexion.toml")


def try_file_size(trial: Trial) -> None:
    with trial.write("package-lock.json", "").open("wb") as file:
        file.truncate(2048 * MIB)
    trial.audit("--only devops", "03", "larger than 128 MiB")
    trial.write("step", {"output": "Done."})
    trial.run("gate step", "0")
    trial.run("ledger snapshot copy.db --sign", "0")
    trial.run("ledger verify --head copy.db.head --signer /dev/zero", "2", "larger than 128 MiB")


def try_promises_size(trial: Trial) -> None:
    trial.write("promises.yaml", "#" * 17 * MIB)
    trial.run("audit --only qa", "2", "at most 16 MiB")


def try_promises_nesting(trial: Trial) -> None:
    trial.write("promises.yaml", "promises:\n" + "- " * 100_000 + "a\n")
    trial.run("audit --only qa", "2", "nested more than 64")


def try_promises_aliases(trial: Trial) -> None:
    trial.write("promises.yaml", alias_bomb())
    trial.run("audit --only qa", "2", "aliases expand")


def try_lock_nesting(trial: Trial) -> None:
    trial.write("package-lock.json", "[" * 100_000)
    trial.write("a/pnpm-lock.yaml", "lockfileVersion: '9.0'\n" + alias_bomb())
    trial.write("b/pnpm-lock.yaml", "packages:\n" + "- " * 100_000 + "a\n")
    trial.write("c/Cargo.lock", "a = " + "[" * 100_000)
    trial.audit("--only devops", "03", "package-lock.json", "b/pnpm-lock.yaml", "c/Cargo.lock")


def try_fixture_records(trial: Trial) -> None:
    trial.write("tests/fixtures/many.txt", "pears\n" * 1001)
    trial.write("promises.yaml", "workflows:\n- {id: it, says: It works, each: many.txt, steps: [{file: {path: a}}]}")
    trial.run("audit --only workflow", "2", "over 1000 records")


def try_checked_file(trial: Trial) -> None:
    with trial.write("large", "").open("wb") as file:
        file.truncate(65 * MIB)
    trial.write("promises.yaml", PROMISE % "{file: {path: large, contains: pears}}")
    trial.audit("--only qa", "03", "over 64 MB", "skipped")


def try_checked_rows(trial: Trial) -> None:
    trial.write("empty.db", "")
    query = "with recursive n(i) as (select 1 union all select i + 1 from n) select i from n"
    trial.write("promises.yaml", PROMISE % f"{{sql: {{database: empty.db, query: '{query}', contains: '7'}}}}")
    trial.audit("--only qa", "03", "100,000 rows", "skipped")


def try_command_output(trial: Trial) -> None:
    trial.write("promises.yaml", PROMISE % "{command: {run: 'yes', contains: pears, timeout: 2}}")
    trial.audit("--only qa", "1", "broken")


def try_document_size(trial: Trial) -> None:
    trial.write("docs/large.md", "A line.\n" * 300_000)
    trial.audit("--only qa", "03", "larger than 2 MiB")


def try_document_count(trial: Trial) -> None:
    for number in range(3001):
        trial.write(f"docs/{number}.md", "A line.\n")
    trial.audit("--only qa", "03", "at most 3000 documents")


def try_document_nesting(trial: Trial) -> None:
    steps = "echo " + "$(" * 20_000 + ")" * 20_000 + "\npip install -r gone.txt"
    trial.write("README.md", f"## Install\n\n```sh\n{steps}\n```\n\n" + "> " * 20_000 + "a\n\n" + "[" * 20_000)
    trial.audit("--only qa,install --no-exec", "1", "gone.txt")


def try_install_steps(trial: Trial) -> None:
    steps = "".join(f"mkdir folder{number}\n" for number in range(600))
    trial.write("README.md", f"## Install\n\n```sh\npip install -r first.txt\n{steps}pip install -r last.txt\n```\n")
    if "last.txt" in trial.audit("--only install --no-exec", "1", "first.txt"):
        raise Mismatch("step 602 was read")


def try_pack_entries(trial: Trial) -> None:
    entries = "".join(f'[[entry]]\nid = "e{number}"\ntitle = "One"\n' for number in range(5001))
    trial.write(".reflexion/references/own.toml", f'name = "own"\ntitle = "Own"\ndated = 2026-01-01\n{entries}')
    trial.run("references list", "023", "5001 entries")
