//! What a first-time user meets.

catalogue! {
    INSTALL_STEP_FAILS {
        id: "install-step-fails",
        stream: Install,
        summary: "A step of the install instructions fails in a fresh clone.",
        one: "install step fails",
        many: "install steps fail",
        severity: "high",
        fault: "With the steps run, one ends with an error, or its server dies. The finding has the end of its output \
            and, where that tells, what it assumed without saying: a program, a variable, a module, a file or a \
            running service.",
        not_a_fault: "These are gaps: a failure after a step that was not run, unless that cannot be the cause; a \
            failure of the network, a port that something else holds, or a question to the user; what the README asks \
            for and the trial does not have; a step that neither ends nor listens within `timeout`.",
        confirmation: "A failure that took under two minutes to reach is repeated in a second fresh clone. That the \
            README does not ask for what it assumed is the second angle.",
        remedy: "Correct the step, or add the one that it depends on.",
    }
    INSTALL_SCREEN_BROKEN {
        id: "install-screen-broken",
        stream: Install,
        summary: "After the install steps, the first address answers with an error.",
        one: "first screen answers with an error",
        many: "first screens answer with an error",
        severity: "high; medium for a 404",
        fault: "With the steps run, the first address answers 5xx, or 404 where the reader is told to open it.",
        not_a_fault: "An error that may come from a step that was not run, or from a setting that the README asks for, \
            is a gap.",
        confirmation: "A failure that took under two minutes to reach is repeated in a second fresh clone, and the \
            server's output is the second angle.",
        remedy: "Add the step that the app still needs, such as a migration or a setting, or correct the address.",
    }
    INSTALL_WRONG_PORT {
        id: "install-wrong-port",
        stream: Install,
        summary: "The server listens on another port than the install instructions say.",
        one: "documented address has the wrong port",
        many: "documented addresses have the wrong port",
        severity: "medium",
        fault: "With the steps run, none of their processes holds the documented port, and one answers on another.",
        not_a_fault: "An address that may need a step that was not run is a gap.",
        confirmation: "A failure that took under two minutes to reach is repeated in a second fresh clone, and the \
            other port answers a request.",
        remedy: "Write the port that the server uses, or start it on the documented one.",
    }
    INSTALL_FILE_MISSING {
        id: "install-file-missing",
        stream: Install,
        summary: "An install step names a file or folder that is not there.",
        one: "install step names a missing file",
        many: "install steps name missing files",
        severity: "medium; low where an earlier step might make the file; high once a run has failed on it",
        fault: "A step names a script, requirements file, template, folder, manifest or compose file that is not \
            there. No step need be run for this.",
        not_a_fault: "A file that an earlier step makes, or that the README asks the reader for.",
        confirmation: "The step is held against the repository's files, and against a run if there is one.",
        remedy: "Correct the name, add the file, or add the step that makes it.",
    }
    INSTALL_FILE_UNCOMMITTED {
        id: "install-file-uncommitted",
        stream: Install,
        summary: "An install step needs a file that is here but not committed, so a fresh clone lacks it.",
        one: "install step needs an uncommitted file",
        many: "install steps need uncommitted files",
        severity: "medium; low where an earlier step might make the file, or the instructions are not committed \
            either; high once a run has failed on it",
        fault: "A file that a step names is in your folder, but not in the last commit. No step need be run for this.",
        not_a_fault: "A file that an earlier step makes, or that the README asks the reader for.",
        confirmation: "The step is held against git, and against a run if there is one.",
        remedy: "Commit the file or a template of it, or add the step that makes it.",
    }
}
