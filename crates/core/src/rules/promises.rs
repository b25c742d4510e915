//! What the running app was promised to do.

catalogue! {
    BROKEN_PROMISE {
        id: "broken-promise",
        stream: Qa,
        summary: "A check of a promise fails.",
        one: "promise is broken",
        many: "promises are broken",
        severity: "high",
        fault: "A check of a promise in `promises.yaml` fails. The report has expected beside actual, and the docs' \
            line.",
        not_a_fault: "A promise that is marked as in progress. One that fails once and then passes is `untested`, and \
            one that cannot be run is `skipped`.",
        confirmation: "It fails again when run a second time, and another angle agrees: the server's log, a failed \
            request behind a page, or a later check of another kind.",
        remedy: "Restore the behaviour (`reflexion bisect` names the commit), or change the promise and the docs.",
    }
    VACUOUS_PROMISE {
        id: "vacuous-promise",
        stream: Qa,
        summary: "A promise passes with the app broken and the project's folder empty.",
        one: "promise has checks that cannot fail",
        many: "promises have checks that cannot fail",
        severity: "medium",
        fault: "Its checks also pass in an empty folder, with a server that answers 500 in the app's place.",
        not_a_fault: "A promise that is marked as in progress. One whose negative control cannot be run is `untested`.",
        confirmation: "The same checks pass on the project as it is, and in the negative control.",
        remedy: "Expect something that only the working project can give, such as its output with `contains`.",
    }
    WEAK_PROMISE {
        id: "weak-promise",
        stream: Qa,
        summary: "An app that answers everything with an empty 200 would keep a promise.",
        one: "promise would be kept by an empty answer",
        many: "promises would be kept by empty answers",
        severity: "low",
        fault: "Its checks fail when a server in the app's place answers 500, and pass when it answers an empty 200. \
            The promise is still kept.",
        not_a_fault: "A promise of which one check expects some content.",
        confirmation: "The same checks pass on the project as it is, and against the empty answers.",
        remedy: "Check the content too, with `contains` or `see`.",
    }
    MISSING_ENDPOINT {
        id: "missing-endpoint",
        stream: Qa,
        summary: "An endpoint that the docs describe does not answer.",
        one: "documented endpoint does not answer",
        many: "documented endpoints do not answer",
        severity: "medium; low if four or more are missing and none answers",
        fault: "It answers as an unknown address does, or with 405 or 500.",
        not_a_fault: "These settle nothing, and are gaps: a 404 for sample values, a 401 or 403, a path that answers \
            under `/api`, and a write that is not sent.",
        confirmation: "It answers the same a second time, and the server logs an error, or the source has no such \
            route.",
        remedy: "Restore the route, or correct the docs.",
    }
    DEAD_SHORTCUT {
        id: "dead-shortcut",
        stream: Qa,
        summary: "A keyboard shortcut that the docs describe does nothing.",
        one: "documented shortcut does nothing",
        many: "documented shortcuts do nothing",
        severity: "medium",
        fault: "On the start page and those it links to (10 at most), in and outside a text field, the key does \
            nothing that an unbound key does not.",
        not_a_fault: "It is a gap if a script listens for the key, the docs tie it to a context, or it is a key such \
            as Escape that needs something open.",
        confirmation: "It is tried twice on the start page, and no key listener names the key, or its handler throws \
            or looks for an element that no page has.",
        remedy: "Restore its handler, or correct the docs.",
    }
    BROKEN_WORKFLOW {
        id: "broken-workflow",
        stream: Workflow,
        summary: "A step of a workflow fails.",
        one: "workflow fails",
        many: "workflows fail",
        severity: "high",
        fault: "A step of a workflow in `promises.yaml` fails. The report has expected beside actual.",
        not_a_fault: "A workflow that is marked as in progress. One that fails once and then passes is `untested`, and \
            one whose `reset` fails is `skipped`.",
        confirmation: "It fails again when run a second time, and another angle agrees: the server's log, a failed \
            request behind a page, or a later step of another kind.",
        remedy: "Fix the step that the evidence names; `reflexion bisect` names the commit.",
    }
    VACUOUS_WORKFLOW {
        id: "vacuous-workflow",
        stream: Workflow,
        summary: "A workflow passes with the app broken and the project's folder empty.",
        one: "workflow has checks that cannot fail",
        many: "workflows have checks that cannot fail",
        severity: "medium",
        fault: "Its steps also pass in an empty folder, with a server that answers 500 in the app's place.",
        not_a_fault: "A workflow that is marked as in progress. One whose negative control cannot be run is \
            `untested`.",
        confirmation: "The same steps pass on the project as it is, and in the negative control.",
        remedy: "Check the outputs of its steps.",
    }
    HIDDEN_DATA {
        id: "hidden-data",
        stream: Workflow,
        summary: "A list says that it is empty while its table has rows.",
        one: "list hides its data",
        many: "lists hide their data",
        severity: "medium; low on a page such as a cart, or if the rows belong to a user or another record",
        fault: "A list says \"No ideas yet\" or the like, while an SQLite table or a JSON endpoint of that name has \
            rows.",
        not_a_fault: "A notice or heading that names a condition (\"No ideas on this topic\", \"Overdue\"), a list in \
            a tab, and rows that look archived, deleted, seen, done or unpublished, or have a status other than a \
            plainly open one. A notice with no rows to compare it with is a gap, as are others' rows below the top \
            level of paths.",
        confirmation: "The page says so on two fresh loads, and the rows are there before and after the second.",
        remedy: "Check the query behind the list, and the name under which the page reads its result.",
    }
    TOKEN_BUDGET {
        id: "token-budget",
        stream: Workflow,
        summary: "A workflow uses more tokens than its budget.",
        one: "workflow is over its token budget",
        many: "workflows are over their token budgets",
        severity: "medium; low if a second run stayed within it",
        fault: "It used more than its `token_budget`, or `workflow.token_budget`.",
        not_a_fault: "A workflow that is marked as in progress. One that reports no usage gets a warning.",
        confirmation: "It is run and counted again. There is no second angle, so it is `partial` at most.",
        remedy: "Shorten the prompts or the context, or raise `token_budget`.",
    }
    RESTART_FAILS {
        id: "restart-fails",
        stream: Devops,
        summary: "The app does not start again after it was stopped.",
        one: "app does not start a second time",
        many: "apps do not start a second time",
        severity: "high",
        fault: "The app started once and was stopped with SIGTERM, and fails on two more starts.",
        not_a_fault: "A port that closed connections still hold is a gap.",
        confirmation: "Both starts fail, and the app's output is the second angle.",
        remedy: "Make the start command cope with what its last run left: lock files, tables, folders.",
    }
    DATA_LOST {
        id: "data-lost",
        stream: Devops,
        summary: "Data that was put in is gone after a restart.",
        one: "restart loses data",
        many: "restarts lose data",
        severity: "high with `keeps_data = true`; medium if the data was on disk, or the docs say that it is kept; low \
            otherwise, and if other data stayed or the start command seeds or removes files",
        fault: "What a promise or a form put in was there before the app was stopped with SIGTERM, and is gone after \
            it has started again.",
        not_a_fault: "A lost session, and any loss with `keeps_data = false`. Without consent to writes it is a gap.",
        confirmation: "A file held the data before the restart and does not afterwards, or the docs say that data is \
            kept.",
        remedy: "Store it on disk and do not reset it at start, or set `keeps_data = false` under `[devops]`.",
    }
}
