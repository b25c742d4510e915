//! Where personal data goes.

catalogue! {
    PERSONAL_DATA_LOGGED {
        id: "personal-data-logged",
        stream: Privacy,
        summary: "Personal data is written to a log.",
        one: "input is written to a log",
        many: "inputs are written to a log",
        severity: "high for a password, card number, IBAN or social security number from its own field; low for a name \
            alone, and for what was written into a label such as `title`; else medium",
        fault: "A tracer stands in a file of `app.logs`, in another log file of the project, or in the app's output.",
        not_a_fault: "A masked value, and an access log that shows an address into which the audit itself put the \
            value.",
        confirmation: "What is medium or worse is tried again with new values, and must reach the log again.",
        remedy: "Leave the value out of the log, or mask it.",
    }
    PERSONAL_DATA_IN_URL {
        id: "personal-data-in-url",
        stream: Privacy,
        summary: "Personal data is put in an address, which histories, logs and referrers keep.",
        one: "input ends up in an address",
        many: "inputs end up in addresses",
        severity: "high for a password, card number, IBAN or social security number from its own field; low for a name \
            alone, and for what was written into a label such as `title`; else medium",
        fault: "A personal field ends up in an address: a form sent by GET, a redirect, a link or a script's request. \
            So does a posted message or note.",
        not_a_fault: "A search or a title, a field for a name, and an address into which the audit itself put the \
            value.",
        confirmation: "What is medium or worse is tried again with new values, and must show again.",
        remedy: "Send it in the body of a POST, and refer to it by an id.",
    }
    PERSONAL_DATA_EXPOSED {
        id: "personal-data-exposed",
        stream: Privacy,
        summary: "One user's personal data is shown to others.",
        one: "page shows personal data to others",
        many: "pages show personal data to others",
        severity: "high for a password, and for a card number, IBAN or social security number that is a user's own or \
            is shown to visitors of an app with a login; low for contact data that every account can see and that is \
            not the user's own by its route, as in a team's address book or shared settings, and in an app with no \
            login on the page of its own form, unless that is a guestbook or the like; else medium",
        fault: "Another account, or a visitor who is not logged in, is shown a tracer. Prose counts only if its route \
            is a private one by name, the page has a heading such as \"My notes\", or another page shows it to its \
            owner alone.",
        not_a_fault: "The user's own pages; a name; a masked value; what an account named like `admin` or `staff` is \
            shown; prose on a board; pages under `public`, and for accounts those under `shared` in `[security]`; \
            contact data on the profile or settings page of an app with no login.",
        confirmation: "What is medium or worse is tried again with new values, and must show again.",
        remedy: "Show it to its owner alone, or mask it. List a page that is public by design under `public` in \
            `[privacy]`.",
    }
    PERSONAL_DATA_TO_THIRD_PARTY {
        id: "personal-data-to-third-party",
        stream: Privacy,
        summary: "Personal data is sent to another host.",
        one: "host is sent personal data",
        many: "hosts are sent personal data",
        severity: "high for a password, card number, IBAN or social security number from its own field; low for a name \
            alone, a label such as `title`, and what was in the page's address already; else medium",
        fault: "A tracer is in a request that the server or the page sends to another host.",
        not_a_fault: "The app's own subdomains, this machine, and hosts under `recipients`. What the server sends by \
            TLS is a gap.",
        confirmation: "What is medium or worse is tried again with new values, and must be sent again.",
        remedy: "Leave it out of the request. List a host that is meant to get it under `recipients` in `[privacy]`.",
    }
    PERSONAL_DATA_TO_MODEL {
        id: "personal-data-to-model",
        stream: Privacy,
        summary: "Personal data is sent to a model unmasked.",
        one: "input reaches a model unmasked",
        many: "inputs reach a model unmasked",
        severity: "high for a password, card number, IBAN or social security number from its own field; low for a name \
            alone, and for what was written into a label such as `title`; else medium",
        fault: "A tracer is in a call that reaches the stand-in model.",
        not_a_fault: "A masked value, and the kinds under `model_may_see`. A model that is called by TLS is a gap.",
        confirmation: "What is medium or worse is tried again with new values, and must be sent again.",
        remedy: "Mask it before the call. List the kinds that the model is meant to see under `model_may_see` in \
            `[privacy]`.",
    }
    UNLISTED_HOST_CALLED {
        id: "unlisted-host-called",
        stream: Privacy,
        summary: "The app calls a host that is not on its allow-list.",
        one: "called host is not on the allow-list",
        many: "called hosts are not on the allow-list",
        severity: "medium",
        fault: "The server asks the recording proxy for a host that `allow_hosts` does not list.",
        not_a_fault: "Hosts under `recipients`, and any host if no allow-list is set. Calls that pass the proxy by are \
            a gap.",
        confirmation: "The project's source names the host.",
        remedy: "Remove the call, or add the host to `allow_hosts` in `[privacy]`.",
    }
    PROTECTION_FAILS {
        id: "protection-fails",
        stream: Privacy,
        summary: "A protection that the project declares does not hold.",
        one: "declared protection does not hold",
        many: "declared protections do not hold",
        severity: "high",
        fault: "A host would not ask before a file under `ask_before_reading` or `ask_before_writing` is touched, a \
            route or tool under `guards` takes personal data and shows it, or `output_rail` lets the model's personal \
            data reach the user.",
        not_a_fault: "A guard that refuses the value or masks it. It is a gap if even a harmless word does not come \
            through.",
        confirmation: "It is tried again, in a fresh session or with new values, and must fail again.",
        remedy: "Mend the hook, guard or rail, or take it out of `[privacy]`.",
    }
    BACKUP_NOT_ENCRYPTED {
        id: "backup-not-encrypted",
        stream: Privacy,
        summary: "A backup that is said to be encrypted can be read without a key.",
        one: "backup is not encrypted",
        many: "backups are not encrypted",
        severity: "high",
        fault: "Its name, the docs or `[privacy]` call a backup encrypted, and its first megabyte is a database, a \
            dump or text, also when packed, encoded or under XOR.",
        not_a_fault: "The output of age, GnuPG, OpenSSL and their like, and any other random bytes. A file that holds \
            next to nothing is a gap.",
        confirmation: "The file's content is held against the place that calls it encrypted.",
        remedy: "Encrypt it with a tool such as age or GnuPG, and delete the readable copies.",
    }
}
