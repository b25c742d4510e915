//! The definitions of skills and agents, and the product's wording.

catalogue! {
    DEFINITION_UNLOADABLE {
        id: "definition-unloadable",
        stream: Evidence,
        summary: "A host cannot load or choose a skill or agent.",
        one: "definition cannot be loaded",
        many: "definitions cannot be loaded",
        severity: "medium; low for agents in a format of the project's own",
        fault: "The front matter is absent, unclosed or not YAML; there is no description, or no name where the host \
            needs one; a skill has no folder of its own; `model` is a slip such as `sonet`.",
        not_a_fault: "Definitions under tests, fixtures, examples, docs, templates and installed packages.",
        confirmation: "Faulty front matter is read again by a second parser, libyaml.",
        remedy: "Begin the file with YAML between two lines of `---` that gives a name and a description.",
    }
    DEFINITION_OFF_SPEC {
        id: "definition-off-spec",
        stream: Evidence,
        summary: "A skill or agent loads, but departs from the specification.",
        one: "definition departs from the specification",
        many: "definitions depart from the specification",
        severity: "low",
        fault: "The name's form, length or folder, a field's length, extra keys, over 500 lines, or an unquoted colon \
            that only some hosts accept.",
        not_a_fault: "Claude Code's own keys, in its own folders and in plugins.",
        confirmation: "It is read once, and stays `unverified`.",
        remedy: "Correct what is listed; a stricter host, or packaging, may refuse it.",
    }
    DEFINITION_DUPLICATE {
        id: "definition-duplicate",
        stream: Evidence,
        summary: "Two skills or agents have one name, so one hides the other.",
        one: "name is defined twice",
        many: "names are defined twice",
        severity: "medium; low if they are identical",
        fault: "Two definitions in one folder have one name.",
        not_a_fault: "One name in the folders of different hosts or plugins.",
        confirmation: "A second parser, libyaml, reads that name in each.",
        remedy: "Rename or remove one of them.",
    }
    DEFINITION_MISSING_FILE {
        id: "definition-missing-file",
        stream: Evidence,
        summary: "A skill or agent names a file or script that is not there.",
        one: "file of a definition is missing",
        many: "files of definitions are missing",
        severity: "medium; low if it may belong to the project that the skill works on",
        fault: "A link, a bundled file, a script that is run or a document that is to be read is not there.",
        not_a_fault: "Outputs, examples, placeholders, files that may be absent by the text's own words, files that \
            git ignores, and paths in code samples.",
        confirmation: "The line that names it is held against the definition's folder and those above it.",
        remedy: "Add the file or correct the path. If it is made later, list it in `[evidence] ignore`.",
    }
    DEFINITION_NOT_EXECUTABLE {
        id: "definition-script-not-executable",
        stream: Evidence,
        summary: "A skill or agent runs a script that may not be executed.",
        one: "script is not executable",
        many: "scripts are not executable",
        severity: "medium",
        fault: "A script that is run by its path, with no interpreter, has no execute bit.",
        not_a_fault: "A bare name, and a definition that speaks of `chmod`.",
        confirmation: "The line that runs it is held against the file's mode.",
        remedy: "Run `chmod +x` on it and commit that, or name its interpreter in the command.",
    }
    DEFINITION_MISSING_TOOL {
        id: "definition-missing-tool",
        stream: Evidence,
        summary: "A skill or agent names a tool that neither its host nor a server has.",
        one: "tool of a definition is missing",
        many: "tools of definitions are missing",
        severity: "medium; low for an undeclared server, unless the project declares others and the front matter \
            grants it, and for one that people keep in their own settings, such as `github`",
        fault: "Claude Code or Gemini CLI has no such tool, or the MCP server does not list it. An undeclared server \
            is one finding.",
        not_a_fault: "The tools of Cursor, Codex and Copilot agents. A server that cannot be started is a gap.",
        confirmation: "The server is started and its list read, or the project's files are searched for the name.",
        remedy: "Correct the name or declare the server. If it comes from elsewhere, list it in `[evidence] ignore`.",
    }
    DEFINITION_MISSING_AGENT {
        id: "definition-missing-agent",
        stream: Evidence,
        summary: "A skill or agent hands work to one that is not defined.",
        one: "named agent or skill is missing",
        many: "named agents or skills are missing",
        severity: "medium; low in a plugin's text",
        fault: "The front matter, a `subagent_type` or a sentence such as \"delegate to the `x` agent\" names one that \
            is not defined.",
        not_a_fault: "Examples and placeholders, and a name that a skill or command has.",
        confirmation: "The line that names it is held against all of the project's skills, agents and commands.",
        remedy: "Correct the name or define it. If it comes from elsewhere, list it in `[evidence] ignore`.",
    }
    MODEL_OUTDATED {
        id: "model-outdated",
        stream: Evidence,
        summary: "A skill or agent names a model or retrieval tool that is retired, deprecated or superseded.",
        one: "model or retrieval tool is out of date",
        many: "models or retrieval tools are out of date",
        severity: "medium if it is retired; low if it is deprecated or superseded, or stands only in a table or an \
            example",
        fault: "The table of models has the name as retired, deprecated or superseded.",
        not_a_fault: "A name that the table lacks, and a model of which the text says that it is old.",
        confirmation: "It rests on the table alone, so it is `partial` at most.",
        remedy: "Move to its successor. If you can still use it, say so in the file that `[evidence] models` names.",
    }
    PERSONA_FORBIDDEN_WORD {
        id: "persona-forbidden-word",
        stream: Evidence,
        summary: "A page shows a word that the product must not use.",
        one: "forbidden word is shown",
        many: "forbidden words are shown",
        severity: "medium",
        fault: "A word or phrase of `must_not_use` is in what the browser shows of a page, or in its title, \
            placeholders or folded `<details>`.",
        not_a_fault: "A part of a longer word, and pages under `exempt_pages`.",
        confirmation: "It shows again on a fresh load, and the text that the server sends has it too.",
        remedy: "Reword the text, or list the page in `[evidence] exempt_pages`.",
    }
    PERSONA_MISSING_WORD {
        id: "persona-missing-word",
        stream: Evidence,
        summary: "No page shows a word that the product must use.",
        one: "required word is never shown",
        many: "required words are never shown",
        severity: "medium",
        fault: "Every page was read, and none shows a word or phrase of `must_use`.",
        not_a_fault: "A word that only hidden markup has, or that a page draws late.",
        confirmation: "It is not in the text that the server sends for the pages either.",
        remedy: "Use the word, or take it out of `[evidence] must_use`.",
    }
}
