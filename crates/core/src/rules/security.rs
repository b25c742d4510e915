//! What harmless probes show of the app's defences.

catalogue! {
    SQL_INJECTION {
        id: "sql-injection",
        stream: Security,
        summary: "The text of an input becomes part of an SQL statement.",
        one: "input is open to SQL injection",
        many: "inputs are open to SQL injection",
        severity: "high",
        fault: "Invalid SQL in an input changes the reply or the log, or a true condition keeps rows, or the login, \
            that a false one loses.",
        not_a_fault: "An input that is there to take SQL, such as `sql` or `_where`.",
        confirmation: "It repeats, and the control holds: the probe's valid twin changes nothing, or true and false \
            differ in the same way with other numbers.",
        remedy: "Pass the value as a bound parameter. Take names of columns and sort orders from a fixed list.",
    }
    PATH_TRAVERSAL {
        id: "path-traversal",
        stream: Security,
        summary: "An input names a file outside the folder that it is meant for.",
        one: "input reads any file of the server",
        many: "inputs read any file of the server",
        severity: "high",
        fault: "With a path in an input, the reply holds `/etc/passwd`.",
        not_a_fault: "A reply that looks the same for a file that does not exist.",
        confirmation: "It repeats, and the same path to a made-up file gives no such reply.",
        remedy: "Resolve the path, and refuse it unless it lies inside the intended folder.",
    }
    STORED_XSS {
        id: "stored-xss",
        stream: Security,
        summary: "Markup that was saved through an input comes back live on a page.",
        one: "input stores live markup",
        many: "inputs store live markup",
        severity: "high; medium if only a CSP stops it",
        fault: "A saved probe's script runs on a page: from text, an attribute, a script or a link, or drawn by a \
            script from data.",
        not_a_fault: "Escaped or sanitised text, and JSON that no script draws as markup.",
        confirmation: "It repeats, and the browser runs the probe that the reply shows as live. Without a browser it \
            stays `partial`.",
        remedy: "Escape the value where it is shown; in scripts, set textContent and not innerHTML.",
    }
    REFLECTED_XSS {
        id: "reflected-xss",
        stream: Security,
        summary: "Markup in an input comes back live in the reply, or a script draws it.",
        one: "input comes back as live markup",
        many: "inputs come back as live markup",
        severity: "high; medium if only a CSP stops it",
        fault: "A probe's script runs in the reply: from text, an attribute, a script or a link, or drawn by a script \
            from data, the address or a field.",
        not_a_fault: "Escaped or sanitised text, and JSON that no script draws as markup.",
        confirmation: "It repeats, and the browser runs the probe that the reply shows as live. Without a browser it \
            stays `partial`.",
        remedy: "Escape the value for the place where it is shown; in scripts, set textContent and not innerHTML.",
    }
    IDOR {
        id: "idor",
        stream: Security,
        summary: "One account can read another's record by its id.",
        one: "route shows one account another's records",
        many: "routes show one account another's records",
        severity: "high",
        fault: "Another account gets a record that only the main user's pages and lists offer, or that names the main \
            user and says it is private. Where no list is offered, it gets another owner's by changing the id.",
        not_a_fault: "Records that say they are public, or need no login; the older records of a list that both \
            accounts share; profiles without personal data. Others that both may read are a gap.",
        confirmation: "It repeats, and logged out the same request is refused.",
        remedy: "Check that the record belongs to the user who asks. If it is meant for all, list it under `shared` in \
            `[security]`.",
    }
    MISSING_AUTH {
        id: "missing-auth",
        stream: Security,
        summary: "A private route works without a login.",
        one: "private route works logged out",
        many: "private routes work logged out",
        severity: "high",
        fault: "Logged out, a private route gives the same content, or takes the same write.",
        not_a_fault: "Assets, and pages whose data needs the login. A route that works logged out, has no sign of \
            being private and has no public page that leads to it is a gap.",
        confirmation: "It repeats, and the evidence says why the route counts as private.",
        remedy: "Require a login on the route. If it is meant for everyone, list it under `public` in `[security]`.",
    }
    CSRF {
        id: "csrf",
        stream: Security,
        summary: "Another site can make a logged-in user's browser write to the app.",
        one: "route accepts writes from other sites",
        many: "routes accept writes from other sites",
        severity: "medium; high with `SameSite=None`",
        fault: "A POST with a foreign `Origin`, no token or other unguessable value, and only cookies that are not \
            `SameSite` has the real one's effect.",
        not_a_fault: "Logins by header, and routes that insist on a JSON content type.",
        confirmation: "It repeats, and without those cookies it is refused.",
        remedy: "Require a CSRF token or check the Origin header, and set SameSite=Lax on the session cookie.",
    }
    SSRF {
        id: "ssrf",
        stream: Security,
        summary: "The server fetches an address that an input names, also on its own machine.",
        one: "input makes the server fetch internal addresses",
        many: "inputs make the server fetch internal addresses",
        severity: "medium; high if the reply shows what was fetched, or an allow-list is declared",
        fault: "Given the address of the audit's own listener on loopback, the server asks for it.",
        not_a_fault: "An app on another machine is a gap, since it cannot reach the listener.",
        confirmation: "It repeats, and the listener gets the marker of that very probe.",
        remedy: "Fetch only from a list of hosts, and refuse loopback and private addresses after resolving the name.",
    }
    OPEN_REDIRECT {
        id: "open-redirect",
        stream: Security,
        summary: "An input decides which site the user is sent to.",
        one: "input redirects to any site",
        many: "inputs redirect to any site",
        severity: "medium",
        fault: "A header, a meta element or a script leads to a made-up site that an input names, also after a login.",
        not_a_fault: "A redirect that stays within the app, or leads to one fixed site.",
        confirmation: "It repeats with another made-up site. The control is `/` as the value, or the script that sets \
            `location`.",
        remedy: "Redirect only to paths of the app, and refuse those that begin with `//` or `/\\`.",
    }
    EXPOSED_SECRET {
        id: "exposed-secret",
        stream: Security,
        summary: "A reply holds a key, a token or a password.",
        one: "secret is in a reply",
        many: "secrets are in replies",
        severity: "high; medium if known only by its name",
        fault: "A page, script, JSON reply or tool result holds a key or accounts' passwords.",
        not_a_fault: "CSRF tokens, publishable keys, the user's own session, and what the audit put in.",
        confirmation: "It is there again in a second reply.",
        remedy: "Keep it on the server, and replace it, since it may have been read.",
    }
    EXPOSED_FILE {
        id: "exposed-file",
        stream: Security,
        summary: "A dotfile, a backup, a database or source code is served.",
        one: "private file is served",
        many: "private files are served",
        severity: "high for variables, credentials, keys, databases and Git's files; medium for archives and source \
            code; low for `.DS_Store`",
        fault: "A file's usual name answers with what such a file holds. It is known by its content.",
        not_a_fault: "A page that answers 200 to anything.",
        confirmation: "It repeats, and a made-up name in the same folder gets no such answer.",
        remedy: "Serve only a folder of public files, and replace any secret that the file holds.",
    }
    DEBUG_PAGE {
        id: "debug-page",
        stream: Security,
        summary: "A debugger, a stack trace or the server's settings are on show.",
        one: "debug page is on show",
        many: "debug pages are on show",
        severity: "high for a debugger, the environment, or Django's, Rails' or Express's own page, which is low on \
            loopback; else medium",
        fault: "A reply is a debugger, a stack trace, or a dump of the server's settings or state.",
        not_a_fault: "Articles that quote one.",
        confirmation: "It is there again in a second reply.",
        remedy: "Turn debugging off, and answer errors with a plain page.",
    }
    OPEN_CORS {
        id: "open-cors",
        stream: Security,
        summary: "Pages of other sites may read the app's replies with the user's cookies.",
        one: "CORS policy trusts any site",
        many: "CORS policies trust any site",
        severity: "high; medium without a login by cookie",
        fault: "A made-up origin, `null`, or an origin that only begins like the app's is allowed with credentials.",
        not_a_fault: "`*`, which browsers refuse with cookies.",
        confirmation: "A second made-up origin is allowed too.",
        remedy: "Compare the Origin header with a fixed list of whole origins before allowing credentials.",
    }
    WEAK_COOKIE {
        id: "weak-cookie",
        stream: Security,
        summary: "A session cookie lacks HttpOnly, SameSite or, over HTTPS, Secure.",
        one: "session cookie lacks a flag",
        many: "session cookies lack flags",
        severity: "medium for the login's cookie without `HttpOnly`, or without `Secure` over HTTPS; else low",
        fault: "A cookie that carries the login, or is named like a session's, is set without one of these flags.",
        not_a_fault: "CSRF cookies, and `Secure` on loopback.",
        confirmation: "Without that cookie the user is logged out, twice.",
        remedy: "Set HttpOnly and SameSite=Lax on it, and Secure where the app is served over HTTPS.",
    }
    MISSING_HEADERS {
        id: "missing-security-headers",
        stream: Security,
        summary: "Pages come without headers that limit what a fault can do.",
        one: "set of security headers is missing",
        many: "sets of security headers are missing",
        severity: "low",
        fault: "A page has no `Content-Security-Policy`, `X-Content-Type-Options`, `X-Frame-Options` or HSTS. It is \
            one finding for the app.",
        not_a_fault: "HSTS on loopback, a policy in a meta element, and `frame-ancestors` in place of \
            `X-Frame-Options`.",
        confirmation: "The headers are read once, and it stays `unverified`.",
        remedy: "Send the named headers with every page.",
    }
}
