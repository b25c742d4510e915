//! What goes wrong at an address or in the server. Several checks raise each of these, and they share second angles.

catalogue! {
    FAILED_REQUEST {
        id: "failed-request",
        stream: Ux,
        summary: "A request that a page or control makes fails.",
        one: "request fails",
        many: "requests fail",
        severity: "high if the page claims success, hides a server error or a missing route, or leaves the user on an \
            error page; low for a load that the page can do without; else medium",
        fault: "A request of a page, control or form answers 4xx or 5xx, breaks off or has no route, or a write's \
            reply says that it failed.",
        not_a_fault: "A 4xx or a 501 to 504 that the page explains, a retry that works, and telemetry. A failure on \
            another site is a gap.",
        confirmation: "It repeats from fresh state, and the same request fails by plain HTTP, or the server logs an \
            error with it.",
        remedy: "Fix the route or its address, and tell the user when it fails.",
    }
    BROKEN_LINK {
        id: "broken-link",
        stream: Ux,
        summary: "A link leads to no page.",
        one: "link is broken",
        many: "links are broken",
        severity: "medium; low for 400 and 422",
        fault: "A link, or an address that is listed as a page, answers 404, 405 or 410, or redirects in a loop.",
        not_a_fault: "A link whose click a script takes, if that works; a 404 or 405 for one that stands for another \
            method than GET; an API with no front page.",
        confirmation: "It repeats, and fails in the browser too: by a click on the link, or by opening the address.",
        remedy: "Correct the address, or restore the page.",
        needs: [Links],
    }
    BROKEN_ASSET {
        id: "broken-asset",
        stream: Ux,
        summary: "An image, script or style sheet does not load.",
        one: "image or file does not load",
        many: "images or files do not load",
        severity: "medium; low for fonts, backgrounds and images with a fallback",
        fault: "An image, script, style sheet, recording or font of the app's own answers an error or a page, or an \
            image cannot be shown.",
        not_a_fault: "The favicon. An image on another site that fails is a gap.",
        confirmation: "It repeats, and fails by the other means too: plain HTTP for what the browser found, and the \
            browser for the rest.",
        remedy: "Correct the address, or restore the file.",
        needs: [Links],
    }
    ERROR_PAGE {
        id: "error-page",
        stream: Ux,
        summary: "A page or endpoint answers with a server error, whatever its status says.",
        one: "page shows a server error",
        many: "pages show server errors",
        severity: "high",
        fault: "Status 5xx, a dropped connection, an error page or stack trace served as 200, or a 500 that is hidden \
            from htmx.",
        not_a_fault: "An article about errors. A 501 or 503 is a gap, and so is a 500 for ids that the audit made up.",
        confirmation: "It repeats, and plain HTTP and the browser agree, or the server logs an error with it.",
        remedy: "Fix the error in the route; the server's log usually names it.",
    }
    SOFT_404 {
        id: "soft-404",
        stream: Ux,
        summary: "A link leads to the app's \"not found\" answer, served as a success.",
        one: "link leads to a disguised \"not found\"",
        many: "links lead to a disguised \"not found\"",
        severity: "medium",
        fault: "A link gets what a nonsense address gets, or a page that says \"not found\", with a status of success.",
        not_a_fault: "`/home` and the like leading to the front page, a redirect to the login, and a page about \
            missing pages.",
        confirmation: "It repeats, and the browser shows the same.",
        remedy: "Correct the address or restore the page, and answer unknown addresses with 404.",
        needs: [Links],
    }
    PAGE_HANGS {
        id: "page-hangs",
        stream: Ux,
        summary: "A page never answers, freezes or crashes its tab.",
        one: "page hangs or crashes",
        many: "pages hang or crash",
        severity: "high",
        fault: "A page sends no first byte in time, stops answering, crashes its tab or opens dialogs without end.",
        not_a_fault: "A document that keeps streaming. An endpoint that may be meant to stay open is a gap.",
        confirmation: "It repeats from fresh state. What plain HTTP found must hang in the browser too; what the \
            browser found stays `partial`.",
        remedy: "Look for an endless loop, or a request that is never answered.",
    }
    SERVER_LOG_ERROR {
        id: "server-log-error",
        stream: Ux,
        summary: "An action makes the server log an error.",
        one: "action makes the server log an error",
        many: "actions make the server log errors",
        severity: "medium",
        fault: "Loading a page or using a control brings an error into the app's output or a file of `app.logs`.",
        not_a_fault: "An error that another finding accounts for. One that the server also logs when left alone, or \
            with a refusal, is a gap.",
        confirmation: "The action brings it about alone, a quiet spell does not, and the same requests by other means \
            log it too.",
        remedy: "Fix the logged error, and do not answer with success when it happens.",
    }
    EMPTY_BODY {
        id: "empty-body",
        stream: Ux,
        summary: "A page is blank.",
        one: "page is blank",
        many: "pages are blank",
        severity: "low",
        fault: "A page answers with success, and shows no text, picture or control.",
        not_a_fault: "A page that lacks a script or data which could not be loaded is a gap.",
        confirmation: "It is seen once, and stays `unverified`.",
        remedy: "Render its content, or an empty state that says why there is none.",
    }
    SLOW_RESPONSE {
        id: "slow-response",
        stream: Performance,
        summary: "A page, partial or endpoint takes longer than the limit.",
        one: "response is slow",
        many: "responses are slow",
        severity: "medium",
        fault: "The first byte, or a page's loading and scripts, take longer than `slow_ms`.",
        not_a_fault: "Streams, long polls and downloads.",
        confirmation: "It is slow again when measured alone, and by the other of plain HTTP and the browser.",
        remedy: "Profile it, or answer at once and do the work in the background.",
    }
    MEMORY_GROWTH {
        id: "memory-growth",
        stream: Performance,
        summary: "Memory keeps growing under repeated use.",
        one: "memory leak shows under repeated use",
        many: "memory leaks show under repeated use",
        severity: "medium",
        fault: "With `--soak`: after a warm-up, four rounds of six uses each add at least 40 kB a use to the page's \
            heap, or 150 kB a use to the app's processes. Up to 60 pages and controls are repeated.",
        not_a_fault: "A cache that fills up and stops growing. The memory of an app that the audit did not start is a \
            gap.",
        confirmation: "The rounds are run again with nothing else running. There is no second angle, so it stays \
            `partial`.",
        remedy: "Look for a cache, list or listener that is added to and never cleared.",
    }
}
