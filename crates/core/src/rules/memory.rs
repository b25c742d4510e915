//! The memory that one of the project's MCP servers keeps.

catalogue! {
    MEMORY_NOT_RECALLED {
        id: "memory-not-recalled",
        stream: Orchestration,
        summary: "What the memory has just stored cannot be recalled.",
        one: "memory does not recall what it stored",
        many: "memories do not recall what they stored",
        severity: "high",
        fault: "With writes allowed, a marker is stored, and a search for it at once does not find it.",
        not_a_fault: "A search by something that the storing tool cannot be told, such as a generated id, is a gap.",
        confirmation: "It repeats with a fresh process, and a word that was never stored gets the same answer.",
        remedy: "Make the recall tool search the place that the store tool writes to.",
    }
    MEMORY_LOST {
        id: "memory-lost",
        stream: Orchestration,
        summary: "The memory forgets when its server restarts.",
        one: "memory is lost at a restart",
        many: "memories are lost at a restart",
        severity: "high",
        fault: "With writes allowed, a stored marker is found before a restart of the server and not after it.",
        not_a_fault: "An HTTP server that the audit did not start is not restarted, and is a gap.",
        confirmation: "It repeats with a fresh process, and the same search found the marker before the restart.",
        remedy: "Write each entry to lasting storage before answering, and read it at the start.",
    }
    MEMORY_DUPLICATES {
        id: "memory-duplicates",
        stream: Orchestration,
        summary: "The memory holds the same entry more than once.",
        one: "memory has duplicate entries",
        many: "memories have duplicate entries",
        severity: "low",
        fault: "Entries about the same subject have the same text, apart from case and punctuation.",
        not_a_fault: "The same text about different subjects, and the audit's own markers. A memory that no tool lists \
            is a gap.",
        confirmation: "The entries are read once, and it stays `unverified`.",
        remedy: "Remove the copies, and look for an equal entry before storing.",
    }
    MEMORY_STALE {
        id: "memory-stale",
        stream: Orchestration,
        summary: "The memory holds entries that are old or have expired.",
        one: "memory has stale entries",
        many: "memories have stale entries",
        severity: "low",
        fault: "An entry has expired, or has not been touched for `stale_days`.",
        not_a_fault: "An entry with no date. A memory that no tool lists is a gap.",
        confirmation: "The entries are read once, and it stays `unverified`.",
        remedy: "Confirm or remove the entries, or raise `stale_days` under `[memory]`.",
    }
}
