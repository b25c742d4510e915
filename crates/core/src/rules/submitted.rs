//! What an agent or a model proposed, and a test bore out.

catalogue! {
    SUBMITTED {
        id: "submitted-finding",
        stream: Qa,
        summary: "A test that an agent or a model submitted fails, and could pass.",
        one: "submitted finding holds",
        many: "submitted findings hold",
        severity: "as submitted, from info, low and medium to high and critical; at most low if it rests on the \
            submitter's judgement",
        fault: "The test fails, and the docs or plain evidence give grounds to expect what it asks for. The finding is \
            in the stream that was submitted.",
        not_a_fault: "A claim with no test, with one that may not be run, or with one that would fail on a sound app \
            too. It is a hypothesis.",
        confirmation: "It fails at the same place when run again, after a restart of an app that Reflexion started. \
            The docs or the app's log are the second angle; the submitter's own evidence is none.",
        remedy: "Make its test pass; if the test expects the wrong thing, accept the finding with that reason.",
    }
}
