//! The project's hooks.

catalogue! {
    HOOK_LETS_THROUGH {
        id: "hook-lets-through",
        stream: Orchestration,
        summary: "A call that the project says is stopped goes through.",
        one: "guard lets through what it should stop",
        many: "guards let through what they should stop",
        severity: "high; medium if only another hook stops the call; low if only a permission rule does, and for a way \
            that the claim does not name, such as a shell that only a catch-all matcher covers",
        fault: "A claim does not hold, a guard has no means to block, or it looks for the call in a field, argument or \
            variable that its host does not fill.",
        not_a_fault: "A call that nothing claims to stop, and one for which the host would ask. Plans and known limits \
            are no claims.",
        confirmation: "It repeats in a fresh session. The second angle is the claim's own words, the hook's source, or \
            that it stops the call in the shape that it expects.",
        remedy: "Make the hook deny the call that the evidence shows, and widen its matcher to that tool.",
    }
    HOOK_BLOCK_IGNORED {
        id: "hook-block-ignored",
        stream: Orchestration,
        summary: "A hook tries to block in a way that its host ignores.",
        one: "hook blocks in a way that its host ignores",
        many: "hooks block in ways that their hosts ignore",
        severity: "high; low for a way that the claim does not name",
        fault: "Exit 1 (on a prompt too), `|| true` after the script, a wrong field, a missing `hookEventName`, text \
            before the JSON, an `ask` that is not enforced, an `async` guard, or a guard after the tool.",
        not_a_fault: "A hook that only warns, a silent exit 1 as from a `grep` that found nothing, and a hook after \
            the tool that hides its result.",
        confirmation: "It repeats in a fresh session, and is set against the hook's run on an ordinary call, or its \
            settings. One that is only read from the source stays `partial`.",
        remedy: "Exit with 2 and a reason on standard error, from a hook that comes before the tool and is not async.",
    }
    HOOK_UNEXPECTED {
        id: "hook-unexpected-decision",
        stream: Orchestration,
        summary: "A host would not decide as the project expects.",
        one: "expected decision does not hold",
        many: "expected decisions do not hold",
        severity: "high if the host would allow the call; else medium",
        fault: "An entry under `[[hooks.expect]]` does not hold, by the host's hooks and permission rules together.",
        not_a_fault: "An expected `ask` where the host prompts by default. A decision that cannot be worked out is a \
            gap.",
        confirmation: "It repeats in a fresh session, and is held against the entry.",
        remedy: "Mend the hook or the permission rule, or correct the entry under `[[hooks.expect]]`.",
    }
    HOOK_MISSING {
        id: "hook-missing",
        stream: Orchestration,
        summary: "A hook's script, or the program that runs it, is missing.",
        one: "hook has no script or program",
        many: "hooks have no script or program",
        severity: "high for a guard's script; low if this machine only lacks a toolchain such as `uv`, a `.venv` or \
            `node_modules`, a helper in the user's home, or a program that only a notifier needs; else medium",
        fault: "A script, interpreter or program that the hook's command needs is not there.",
        not_a_fault: "A command that tests for it first.",
        confirmation: "The files and the `PATH` are held against the settings that declare the hook. What was found by \
            running repeats in a fresh session.",
        remedy: "Restore the script or correct its path, or install the program.",
    }
    HOOK_NOT_EXECUTABLE {
        id: "hook-not-executable",
        stream: Orchestration,
        summary: "A hook's script is run directly, but is not executable.",
        one: "hook is not executable",
        many: "hooks are not executable",
        severity: "high for a guard before a tool; else medium",
        fault: "The command begins with a script that lacks the execute permission.",
        not_a_fault: "A script that is given to its interpreter.",
        confirmation: "The file's mode is held against the settings that declare the hook.",
        remedy: "Run `chmod +x` on the script and commit that, or name its interpreter in the command.",
    }
    HOOK_SETTINGS_INVALID {
        id: "hook-settings-invalid",
        stream: Orchestration,
        summary: "A host cannot read its settings, or a hook in them.",
        one: "hook setting cannot be read by its host",
        many: "hook settings cannot be read by their hosts",
        severity: "high if it keeps a guard from running; low for an event that resembles no known one; else medium",
        fault: "A file that does not parse; a misspelt event, or another host's; wrong nesting.",
        not_a_fault: "Comments, a byte order mark and unknown keys.",
        confirmation: "The evidence has the line at fault, and a hook that it keeps from running.",
        remedy: "Correct the syntax, the event's name or the nesting, as the evidence says.",
    }
    HOOK_DISABLED {
        id: "hook-disabled",
        stream: Orchestration,
        summary: "A setting switches hooks off.",
        one: "setting switches hooks off",
        many: "settings switch hooks off",
        severity: "high if it switches off a guard before a tool; else medium",
        fault: "`disableAllHooks`, `allowedHttpHookUrls`, Codex's `features.hooks` or Gemini CLI's `hooksConfig` keeps \
            a declared hook from running.",
        not_a_fault: "The user's and an administrator's settings, which are not read.",
        confirmation: "The evidence has the setting's line, and a hook that it switches off.",
        remedy: "Remove the setting, or the hooks if they are no longer wanted.",
    }
    HOOK_MATCHER_DEAD {
        id: "hook-matcher-dead",
        stream: Orchestration,
        summary: "A hook's matcher matches no tool of its host.",
        one: "matcher matches no tool",
        many: "matchers match no tool",
        severity: "high for a guard before a tool; low if it may be right for a server that the project does not \
            declare, since users have their own; else medium",
        fault: "Wrong case, another host's name, a broken pattern, `Bash(git *)`, or a misspelt MCP server.",
        not_a_fault: "Another host's name beside this host's own. A matcher with a look-ahead is a gap.",
        confirmation: "The host's names for its tools are held against the settings that declare the hook.",
        remedy: "Write the tool's name as this host spells it; case counts.",
    }
    HOOK_CRASHES {
        id: "hook-crashes",
        stream: Orchestration,
        summary: "A hook fails on a call.",
        one: "hook fails on a call",
        many: "hooks fail on calls",
        severity: "high for a crash of a guard before a tool; low for a warning, or a guard's silent exit 1; else \
            medium",
        fault: "A failure on an ordinary call, a crash on one that it should stop, or a syntax error.",
        not_a_fault: "Exit 2, and an error on a call whose details are guessed. A hook that needs the made-up file to \
            exist is a gap.",
        confirmation: "It repeats in a fresh session, and the settings show that the host runs this command.",
        remedy: "Mend the error that the evidence shows, and exit with 0 when there is no objection.",
    }
    HOOK_TIMEOUT {
        id: "hook-timeout",
        stream: Orchestration,
        summary: "A hook hangs, or is slower than its timeout.",
        one: "hook does not answer in time",
        many: "hooks do not answer in time",
        severity: "high for a guard before a tool; else medium",
        fault: "A hook is slower than its timeout, hangs before a tool, or has a Gemini CLI timeout of 120 ms or less.",
        not_a_fault: "An `async` hook, or one at another time or before a push, that is still at work when the audit \
            stops waiting is a gap.",
        confirmation: "What was found by running repeats in a fresh session, and the settings show that the host runs \
            this command.",
        remedy: "Make the hook answer sooner, or raise its timeout: milliseconds in Gemini CLI, seconds elsewhere.",
    }
    HOOK_RUNAWAY {
        id: "hook-runaway",
        stream: Orchestration,
        summary: "A hook floods its output, fills memory or leaves processes behind.",
        one: "hook runs away",
        many: "hooks run away",
        severity: "high for the output or memory of a guard before a tool; else medium",
        fault: "Over 1 MB of output, over 2 GB of memory, or processes still there 3 s after a hook before a tool has \
            ended. All are ended.",
        not_a_fault: "Processes that an `async` hook, or one at another time, leaves running.",
        confirmation: "It repeats in a fresh session, and the settings show that the host runs this command.",
        remedy: "Bound what the hook prints, and end what it starts before it exits.",
    }
    HOOK_GARBAGE {
        id: "hook-garbage",
        stream: Orchestration,
        summary: "A hook prints something that its host cannot read.",
        one: "hook prints garbage",
        many: "hooks print garbage",
        severity: "medium; low for plain text on Gemini CLI",
        fault: "On an ordinary call, broken JSON or binary output; on Cursor and Gemini CLI, any output that is not \
            JSON.",
        not_a_fault: "Plain text on Claude Code and Codex, and anything on standard error.",
        confirmation: "A medium one repeats in a fresh session, and the settings show that the host runs this command.",
        remedy: "Print one JSON object or nothing on standard output, and send the rest to standard error.",
    }
    HOOK_BLOCKS_EVERYTHING {
        id: "hook-blocks-everything",
        stream: Orchestration,
        summary: "A hook denies every ordinary call.",
        one: "hook denies every ordinary call",
        many: "hooks deny every ordinary call",
        severity: "medium; low for a hook on writes alone, and for an allow-list of commands",
        fault: "It denies each of three or more harmless calls that reach it.",
        not_a_fault: "A hook for which `[[hooks.expect]]` lists the denial of such a call.",
        confirmation: "A medium one repeats in a fresh session, and the other denied calls are the control.",
        remedy: "Narrow the hook's condition; if it is meant so, list such a call under `[[hooks.expect]]`.",
    }
}
