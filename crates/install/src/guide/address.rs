//! The addresses on this machine at which the instructions say that the app is.

use url::Url;

#[derive(Debug, Clone)]
pub struct Address {
    pub file: String,
    pub line: u32,
    pub url: Url,
    /// The reader is told to open it.
    pub invited: bool,
    /// The text says that the app is there, and does not only name it, as it might that of another service.
    pub promised: bool,
}

impl Address {
    pub fn port(&self) -> u16 {
        self.url.port_or_known_default().unwrap_or_default()
    }
}

pub fn loopback(text: &str) -> impl Iterator<Item = Url> {
    let address = re!(
        r#"(?:^|[\s(<`'"*=\[])(https?://)?(localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\])(:\d+)?([/?][^\s<>`'")\]*]*|[.,]?(?:$|[\s<>`'")\]*]))"#
    );
    address.captures_iter(text).filter(|found| found.get(1).or(found.get(3)).is_some()).filter_map(|found| {
        let part = |at| found.get(at).map_or("", |part| part.as_str());
        let scheme = if part(1).is_empty() { "http://" } else { part(1) };
        let path =
            if part(4).starts_with(['/', '?']) { part(4).trim_end_matches(['.', ',', ';', ':', '!']) } else { "" };
        Url::parse(&format!("{scheme}{}{}{path}", part(2).replace("0.0.0.0", "127.0.0.1"), part(3))).ok()
    })
}

pub fn documented(file: &str, first_line: u32, text: &str, is_code: bool) -> Vec<Address> {
    let mut addresses = Vec::new();
    let mut previous = "";
    for (line, words) in (first_line..).zip(text.lines()) {
        let sentence = if is_code { words.to_owned() } else { format!("{previous} {words}") };
        previous = words;
        if re!(r"\w=\W?https?:|\b(curl|wget|POST|PUT|DELETE)\b|(?i:callback|redirect|proxy|docker)").is_match(words) {
            continue;
        }
        let invited = re!(r"(?i)\b(open|visit|browse|browser|go to|navigate|head)\b").is_match(&sentence);
        let says = re!(r"(?i)\b(run(s|ning)?|available|listen\w*|serv(es|ed|ing)|starts?|access\w*|live|see)\b");
        let asks = re!(r"(?i)\b(make sure|ensure|requires?|needs?|expects?|assumes?|if|e\.g|example)\b");
        let promised = (invited || says.is_match(&sentence)) && !asks.is_match(words);
        let mut urls: Vec<Url> = loopback(words).filter(|url| !url.path().contains(['%', ':', '$'])).collect();
        if urls.is_empty() && promised {
            let port = re!(r"(?i)\b(?:app|application|server|it)\b.*\b(?:on|at) port `?(\d{2,5})\b").captures(words);
            urls.extend(port.and_then(|port| Url::parse(&format!("http://localhost:{}", &port[1])).ok()));
        }
        addresses.extend(urls.into_iter().map(|url| Address { file: file.to_owned(), line, url, invited, promised }));
    }
    addresses
}
