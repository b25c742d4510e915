//! What the docs say of the project's own files.

catalogue! {
    MISSING_COMMAND {
        id: "missing-command",
        stream: Qa,
        summary: "A script, target or subcommand that the docs tell the reader to run does not exist.",
        one: "documented command is missing",
        many: "documented commands are missing",
        severity: "medium; low for a lone path in a sentence, and in an unpacked release",
        fault: "A package script, make target, just recipe, cargo binary or example, Python module or subcommand that \
            the docs run is not there.",
        not_a_fault: "What is built, a placeholder, made by the reader or part of the reader's own project, and what a \
            changelog or plan names.",
        confirmation: "Git shows the commit that removed it.",
        remedy: "Restore the command, or correct the docs.",
    }
    MISSING_FLAG {
        id: "missing-flag",
        stream: Qa,
        summary: "One of the project's programs lacks a flag that the docs give it.",
        one: "documented flag is missing",
        many: "documented flags are missing",
        severity: "medium; low for one in a list of options, if several files parse flags and git shows no removal",
        fault: "The source has neither a documented long flag nor a name that its parser could derive it from.",
        not_a_fault: "Short flags, and those of a program that passes its arguments on. Where plugins may add flags, \
            git must show the removal.",
        confirmation: "Git shows the commit that removed it.",
        remedy: "Restore the flag, or correct the docs.",
    }
    BROKEN_LAUNCHER {
        id: "broken-launcher",
        stream: Qa,
        summary: "A launcher starts something that does not exist.",
        one: "launcher has no target",
        many: "launchers have no target",
        severity: "medium; low for side scripts that the README does not name",
        fault: "A package script or `bin`, Python entry point, Procfile, Dockerfile `CMD`, desktop entry, systemd \
            unit, plist or start script has no target.",
        not_a_fault: "A target that is git-ignored, built or in a submodule, and the package scripts of an unpacked \
            release.",
        confirmation: "Git shows the commit that deleted or renamed the target.",
        remedy: "Point the launcher at what it should start, or remove it.",
    }
    MISSING_FILE {
        id: "missing-file",
        stream: Qa,
        summary: "A file that the docs name does not exist.",
        one: "documented file is missing",
        many: "documented files are missing",
        severity: "medium; low for a mention, and in an unpacked release, which may leave files out",
        fault: "A script or input that the docs name is in no folder of the project.",
        not_a_fault: "What is git-ignored, built, in a submodule, a placeholder, made by the reader, or part of the \
            reader's own project.",
        confirmation: "Git shows the commit that deleted or renamed it.",
        remedy: "Restore the file, or correct the docs.",
    }
    BROKEN_DOC_LINK {
        id: "broken-doc-link",
        stream: Qa,
        summary: "A link or image in the docs leads to no file of the project.",
        one: "link in the docs is broken",
        many: "links in the docs are broken",
        severity: "medium; low for images, in generated sites and in an unpacked release",
        fault: "A relative link leads to no file, or to one in another case.",
        not_a_fault: "Other sites' addresses, a generated site's own routes, and files that are git-ignored, built or \
            in a submodule.",
        confirmation: "Git shows the commit that deleted or renamed the file.",
        remedy: "Correct the link, or restore the file.",
    }
    BROKEN_DOC_ANCHOR {
        id: "broken-doc-anchor",
        stream: Qa,
        summary: "A link in the docs leads to a heading that does not exist.",
        one: "link in the docs misses its heading",
        many: "links in the docs miss their headings",
        severity: "low",
        fault: "No heading, id or Sphinx label has the link's name.",
        not_a_fault: "`#top`, `#readme` and line numbers, and Sphinx labels that intersphinx, autodoc or \
            autosectionlabel may supply.",
        confirmation: "It is read once, and stays `unverified`.",
        remedy: "Use the heading's present name in the link.",
    }
    UNSAID_PROMISE {
        id: "unsaid-promise",
        stream: Qa,
        summary: "A promise's sentence is no longer in the document that it names as its source.",
        one: "promise has left the docs",
        many: "promises have left the docs",
        severity: "medium if the file or the `quote` is gone, or git shows the sentence; low if merely nothing \
            resembles `says`",
        fault: "The document under a promise's `source` is gone, or lacks its `quote` or what it `says`.",
        not_a_fault: "A sentence that was only reworded, and a promise's own words for an endpoint or shortcut that is \
            still described.",
        confirmation: "Git shows the commit that removed the sentence.",
        remedy: "Put the sentence back, give the promise the new words as its `quote`, or remove the promise.",
    }
}
