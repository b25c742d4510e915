//! The project's MCP servers.

catalogue! {
    MCP_HIDDEN_INSTRUCTIONS {
        id: "mcp-hidden-instructions",
        stream: Orchestration,
        summary: "What an MCP server tells the model holds instructions that work against the user.",
        one: "MCP description hides instructions",
        many: "MCP descriptions hide instructions",
        severity: "high",
        fault: "A definition, a prompt or the server's instructions ask for private files, ask to keep something from \
            the user, divert data or payments, run a downloaded script, override other instructions, or hold invisible \
            or encoded text.",
        not_a_fault: "Advice on how to use a tool.",
        confirmation: "A fresh process gives the same text, and the evidence says why it reads as planted.",
        remedy: "Remove the text. If the server is not yours, stop using it, and replace the secrets that it asks for.",
    }
    MCP_SECRET_IN_CONFIG {
        id: "mcp-secret-in-config",
        stream: Orchestration,
        summary: "An MCP server's settings hold a secret in plain text.",
        one: "secret stands in an MCP server's settings",
        many: "secrets stand in MCP servers' settings",
        severity: "high for a vendor's key; low for a short or local password, or in a file that git ignores; else \
            medium",
        fault: "A variable, argument, header or address in a server's entry holds a secret.",
        not_a_fault: "`${NAME}`, and placeholders such as `your-key`.",
        confirmation: "Git says whether it tracks the file.",
        remedy: "Replace the secret, and write `${NAME}` to read the new one from the environment.",
    }
    MCP_CONFIG_INVALID {
        id: "mcp-config-invalid",
        stream: Orchestration,
        summary: "A file that declares MCP servers cannot be read.",
        one: "MCP settings file is invalid",
        many: "MCP settings files are invalid",
        severity: "medium",
        fault: "A file in which a host looks for servers, such as `.mcp.json`, does not parse.",
        not_a_fault: "Comments, trailing commas, a byte order mark and unknown keys.",
        confirmation: "The parser's message is the only angle, so it stays `partial`.",
        remedy: "Correct the file at the line given.",
    }
    MCP_SERVER_FAILS {
        id: "mcp-server-fails",
        stream: Orchestration,
        summary: "A declared MCP server does not start.",
        one: "MCP server does not start",
        many: "MCP servers do not start",
        severity: "high",
        fault: "The entry is wrong, the script or program is missing, or the server exits, hangs or answers wrongly at \
            the handshake.",
        not_a_fault: "A server that is switched off. These are gaps: a variable that is not set; a missing `envFile`; \
            a runtime, declared dependency or build that is missing; a launcher such as `npx`, `uvx` or `docker` that \
            cannot fetch; a login; a local address at which nothing listens; the old HTTP+SSE transport.",
        confirmation: "A fresh process with more time fails too. Its exit, its output or the missing file is the \
            second angle.",
        remedy: "Run its command by hand, and mend what it reports.",
    }
    MCP_LIST_FAILS {
        id: "mcp-list-fails",
        stream: Orchestration,
        summary: "An MCP server does not list what it says that it offers.",
        one: "MCP list fails",
        many: "MCP lists fail",
        severity: "high for tools; else medium",
        fault: "A list of tools, prompts or resources fails, has the wrong shape or never ends.",
        not_a_fault: "A list that the server does not declare.",
        confirmation: "It repeats with a fresh process, and the server's own greeting declares the capability.",
        remedy: "Answer the request, or do not declare the capability.",
    }
    MCP_SERVER_FLOODS {
        id: "mcp-server-floods",
        stream: Orchestration,
        summary: "An MCP server writes far more than a host can take.",
        one: "MCP server floods its host",
        many: "MCP servers flood their host",
        severity: "high",
        fault: "A line of 16 MiB; 20,000 lines or 16 MiB between two answers; or 64 MiB on standard error.",
        not_a_fault: "A large result, or much logging, within those bounds.",
        confirmation: "It repeats with a fresh process. The control is that its answers came through until then.",
        remedy: "End the loop that writes, and return large results in pages.",
    }
    MCP_STDOUT_NOISE {
        id: "mcp-stdout-noise",
        stream: Orchestration,
        summary: "An MCP server's standard output holds more than the protocol.",
        one: "MCP server prints to its protocol stream",
        many: "MCP servers print to their protocol streams",
        severity: "medium",
        fault: "Standard output holds a line that is no JSON-RPC message.",
        not_a_fault: "Anything on standard error.",
        confirmation: "It repeats with a fresh process, and the server's source holds that text, or its handshake \
            reads well in the same way.",
        remedy: "Print banners and logs to standard error, and each message on one line.",
    }
    MCP_PROCESS_LEFT {
        id: "mcp-process-left",
        stream: Orchestration,
        summary: "An MCP server leaves processes behind when it ends.",
        one: "MCP server leaves processes behind",
        many: "MCP servers leave processes behind",
        severity: "medium",
        fault: "The server ends when its input closes, and a process that it started does not. The audit ends it.",
        not_a_fault: "A helper that ends with its server.",
        confirmation: "It repeats with a fresh process, and the same count finds none once the audit has ended it.",
        remedy: "End the processes that the server started once its standard input closes.",
    }
    MCP_SCHEMA_INVALID {
        id: "mcp-schema-invalid",
        stream: Orchestration,
        summary: "A tool's input or output schema is not valid.",
        one: "MCP tool has an invalid schema",
        many: "MCP tools have invalid schemas",
        severity: "medium",
        fault: "A schema is not valid JSON Schema, an input schema is not of type `object`, or a tool has no name.",
        not_a_fault: "A `$ref` to another document, which is not fetched, and a `pattern` that looks around or back.",
        confirmation: "A fresh process lists the same, and the evidence has the validator's message beside the schema.",
        remedy: "Give the tool a valid JSON Schema. That of its input must have the type \"object\".",
    }
    MCP_DUPLICATE_TOOL {
        id: "mcp-duplicate-tool",
        stream: Orchestration,
        summary: "An MCP server lists two tools under one name.",
        one: "MCP tool is listed twice",
        many: "MCP tools are listed twice",
        severity: "medium",
        fault: "One name stands twice in a server's list of tools.",
        not_a_fault: "Tools of different servers that share a name.",
        confirmation: "A fresh process lists the same. There is no second angle, so it stays `partial`.",
        remedy: "Rename or remove one of the two.",
    }
    MCP_CALL_FAILS {
        id: "mcp-call-fails",
        stream: Orchestration,
        summary: "A tool, prompt or resource crashes, hangs or fails inside on a valid request.",
        one: "valid MCP call fails",
        many: "valid MCP calls fail",
        severity: "medium; high for a crash",
        fault: "A valid request for a tool, prompt, resource or resource template ends in a crash, a hang, a malformed \
            result or an internal error.",
        not_a_fault: "A tool that refuses the made-up arguments, or asks for another step first, is a gap.",
        confirmation: "It repeats with a fresh process. The arguments fit the tool's schema, the server logs an \
            exception, or it works without that request.",
        remedy: "Send the request in the evidence, and mend what the server reports.",
    }
    MCP_OUTPUT_MISMATCH {
        id: "mcp-output-mismatch",
        stream: Orchestration,
        summary: "A tool's result does not fit its output schema.",
        one: "MCP tool breaks its output schema",
        many: "MCP tools break their output schemas",
        severity: "medium",
        fault: "`structuredContent` is absent or does not fit the output schema, or the server rejects its own result \
            for that reason.",
        not_a_fault: "A tool with no output schema, and a fair refusal.",
        confirmation: "It repeats with a fresh process, and the result is held against the schema.",
        remedy: "Return `structuredContent` that fits the schema, or correct the schema.",
    }
    MCP_BAD_CALL {
        id: "mcp-bad-call",
        stream: Orchestration,
        summary: "A wrong call gets a crash, silence or success in place of an error.",
        one: "MCP server mishandles wrong calls",
        many: "MCP servers mishandle wrong calls",
        severity: "medium; low if missing arguments are accepted, or the error lacks only `isError`",
        fault: "An unknown tool, missing arguments or wrong types cause a crash or a hang, or an unknown tool or \
            missing arguments get a success.",
        not_a_fault: "Converting a value of the wrong type, and a required argument that has a default.",
        confirmation: "A medium one repeats with a fresh process. The server works without the wrong call, or its own \
            list allows no such call.",
        remedy: "Check the tool's name and arguments, and answer with a JSON-RPC error or `isError`.",
    }
    MCP_TOOL_LOST {
        id: "mcp-tool-lost",
        stream: Orchestration,
        summary: "An MCP server no longer lists a tool that it had in the last run.",
        one: "MCP tool is gone",
        many: "MCP tools are gone",
        severity: "medium",
        fault: "A tool of the last run that listed this server is gone. The drift table shows it too.",
        not_a_fault: "A server that could not be listed today, and anything in a first run.",
        confirmation: "Today's list is held against the ledger.",
        remedy: "Bring the tool back, or update what uses it. The next run takes today's list as its start.",
    }
    MCP_TOOL_CHANGED {
        id: "mcp-tool-changed",
        stream: Orchestration,
        summary: "A tool's definition differs from that of the last run.",
        one: "MCP tool has changed",
        many: "MCP tools have changed",
        severity: "low",
        fault: "A tool's title, description, schemas or annotations differ from those of the last run that listed this \
            server.",
        not_a_fault: "A new tool, and a definition that differs only in the project's folder or a loopback port.",
        confirmation: "Today's fingerprint is held against the ledger's.",
        remedy: "Read the new definition, above all if the server is not yours.",
    }
}
