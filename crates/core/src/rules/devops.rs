//! The project's dependencies, releases and own checks.

catalogue! {
    KNOWN_VULNERABILITY {
        id: "known-vulnerability",
        stream: Devops,
        summary: "A pinned version has a known vulnerability.",
        one: "pinned package has known vulnerabilities",
        many: "pinned packages have known vulnerabilities",
        severity: "critical, high, medium or low by the CVSS score, else by the database's word, else medium; critical \
            for malware; otherwise a step lower, down to info, if only development needs it",
        fault: "OSV has a vulnerability for a pinned version, whether or not the app reaches the flawed code. It is \
            one finding a package version, and records that are aliases of each other count once.",
        not_a_fault: "A withdrawn record. An ecosystem that the offline copy lacks, a damaged record and an unpinned \
            dependency are gaps.",
        confirmation: "Each record's own ranges are evaluated against the pin. If they all leave it out, it is \
            refuted.",
        remedy: "Upgrade to the fixed version that the evidence names.",
    }
    CHECK_FAILS {
        id: "check-fails",
        stream: Devops,
        summary: "One of the project's own check commands fails.",
        one: "check of the project's own fails",
        many: "checks of the project's own fail",
        severity: "medium",
        fault: "A command under `[devops] checks`, or with writes allowed a script named like `check` or `lint`, exits \
            with an error.",
        not_a_fault: "A missing tool, missing dependencies and a timeout are gaps.",
        confirmation: "It fails again when repeated. There is no second angle, so it stays `partial`.",
        remedy: "Run the command, and mend what it reports.",
    }
    PIN_OUTSIDE_RANGE {
        id: "pin-outside-range",
        stream: Install,
        summary: "A manifest asks for versions that the pins do not give.",
        one: "dependency disagrees with its pin",
        many: "dependencies disagree with their pins",
        severity: "medium",
        fault: "A pin is outside its manifest's range, or a lock file lacks a dependency.",
        not_a_fault: "An overridden package, and one that a requirements file leaves out. A range or version that \
            cannot be read is a gap.",
        confirmation: "The evidence has the manifest's line beside the lock file's.",
        remedy: "Lock again with the package manager, or correct the range.",
    }
    PACKAGE_ADVISORY {
        id: "package-advisory",
        stream: Devops,
        summary: "An advisory calls a pinned package unmaintained or unsound.",
        one: "pinned package has an advisory",
        many: "pinned packages have advisories",
        severity: "low; info if only development needs it",
        fault: "OSV has only notices for the pinned version, such as \"unmaintained\".",
        not_a_fault: "A withdrawn record. A notice that another database rates as a vulnerability is \
            `known-vulnerability`.",
        confirmation: "Each record's own ranges are evaluated against the pin. If they all leave it out, it is \
            refuted.",
        remedy: "Read the advisory, and upgrade or replace the package when you can.",
    }
    PIN_FAR_BEHIND {
        id: "pin-far-behind",
        stream: Devops,
        summary: "A direct dependency is pinned far behind its latest release.",
        one: "dependency is far behind its latest release",
        many: "dependencies are far behind their latest releases",
        severity: "low",
        fault: "It is two major versions behind, or six release lines if it is at 0.x.",
        not_a_fault: "Yanked, deprecated and pre-release versions do not count as later ones. A registry that does not \
            list the pinned version is a gap.",
        confirmation: "The evidence has the pin beside the registry's latest stable release.",
        remedy: "Plan the upgrade: old release lines seldom get security fixes.",
    }
    VERSION_MISMATCH {
        id: "version-mismatch",
        stream: Devops,
        summary: "The manifests and the latest tag disagree about the version.",
        one: "version number disagrees with another",
        many: "version numbers disagree with others",
        severity: "low",
        fault: "A manifest's version is below the latest tag or the changelog's dated entry, or differs from another \
            manifest's.",
        not_a_fault: "A version above the latest tag, and a pre-release's tag beside the plain version. A shallow \
            clone is a gap.",
        confirmation: "The evidence has both places. Against a tag, git is the second angle.",
        remedy: "Give the manifests the version that was released, or the next one.",
    }
    CHANGELOG_STALE {
        id: "changelog-stale",
        stream: Devops,
        summary: "The changelog lacks the latest release.",
        one: "changelog lacks the latest release",
        many: "changelogs lack the latest release",
        severity: "low for the latest tag; info for the manifest's version",
        fault: "The changelog lacks the latest tag, or lacks the manifest's version and has no \"Unreleased\" heading.",
        not_a_fault: "A pre-release, and a changelog that opens with a link to a releases page.",
        confirmation: "The evidence has both places. Against a tag, git is the second angle.",
        remedy: "Add an entry for the release.",
    }
    RELEASE_OVERDUE {
        id: "release-overdue",
        stream: Devops,
        summary: "Much has been committed since the latest release.",
        one: "release is overdue",
        many: "releases are overdue",
        severity: "info",
        fault: "50 commits or more follow the latest version tag.",
        not_a_fault: "Merges, and a project that has no version tag. A shallow clone is a gap.",
        confirmation: "Git is the only angle, so it stays `unverified`.",
        remedy: "Tag a release, so that users get what has been done.",
    }
    UNCOMMITTED_CHANGES {
        id: "uncommitted-changes",
        stream: Devops,
        summary: "Tracked files differ from the commit.",
        one: "work tree has uncommitted changes",
        many: "work trees have uncommitted changes",
        severity: "info",
        fault: "`git status` lists a tracked file as changed.",
        not_a_fault: "Files that git does not track, which are a fact of the report, and those in `.reflexion/`.",
        confirmation: "Git is the only angle, so it stays `unverified`.",
        remedy: "Commit the changes, so that this report can be tied to a commit.",
    }
    BRANCH_OUT_OF_STEP {
        id: "branch-out-of-step",
        stream: Devops,
        summary: "The branch is ahead of its upstream, behind it, or both.",
        one: "branch is out of step with its upstream",
        many: "branches are out of step with their upstreams",
        severity: "low if it is behind or has diverged; info if it is only ahead",
        fault: "The branch differs from its upstream as last fetched. Nothing is fetched, so the evidence says how old \
            that is.",
        not_a_fault: "A detached HEAD, and a branch with no upstream. An upstream that is gone is a gap.",
        confirmation: "Git is the only angle, so it stays `unverified`.",
        remedy: "Pull what is missing, then push what is new.",
    }
}
