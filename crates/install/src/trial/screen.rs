//! The first address that the user opens.

use std::io::ErrorKind;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::time::{Duration, Instant};

use reqwest::redirect::Policy;
use tokio::net::TcpSocket;
use url::Url;

use super::terminal::Terminal;
use crate::guide::{Address, Guide};

/// For so long, a server that is still warming up may refuse or answer 502 to 504.
const WARMING: Duration = Duration::from_secs(30);

pub enum Screen {
    /// No step started a server.
    None,
    Works {
        url: Url,
    },
    Broken {
        step: usize,
        url: Url,
        status: u16,
        address: Option<Address>,
        output: String,
    },
    Elsewhere {
        step: usize,
        port: u16,
        address: Address,
    },
    /// Completes "The first screen was not seen: …".
    Unseen(String),
}

/// Asks without connecting, since whatever listens there is not the trial's.
pub fn is_taken(port: u16) -> bool {
    let hosts = [IpAddr::from(Ipv4Addr::LOCALHOST), Ipv6Addr::LOCALHOST.into()];
    // Without listening: a process that is just being started would inherit the socket, and hold the port for a moment.
    let bind = |host: IpAddr| {
        let socket = if host.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        socket.set_reuseaddr(true)?;
        socket.bind((host, port).into())
    };
    hosts.into_iter().any(|host| bind(host).is_err_and(|error| error.kind() == ErrorKind::AddrInUse))
}

async fn status(url: &Url, timeout: Duration) -> Option<u16> {
    // Fails only if a provider is installed already, which serves as well.
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange; the alternative adds minutes to the build")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let origin = url.origin();
    let within = Policy::custom(move |next| {
        if next.url().origin() == origin && next.previous().len() < 10 { next.follow() } else { next.stop() }
    });
    // A development server's certificate is its own.
    let client = reqwest::Client::builder().no_proxy().redirect(within).tls_danger_accept_invalid_certs(true);
    let request = client.timeout(timeout).build().ok()?.get(url.clone()).header("accept", "text/html, */*");
    Some(request.send().await.ok()?.status().as_u16())
}

async fn settled_status(url: &Url, timeout: Duration) -> Option<u16> {
    let started = Instant::now();
    loop {
        let answer = status(url, timeout.min(WARMING * 4)).await;
        if !matches!(answer, None | Some(502..=504)) || started.elapsed() > WARMING.min(timeout / 2) {
            return answer;
        }
        tokio::time::sleep(Duration::from_millis(250)).await;
    }
}

/// `taken` are the documented ports that something else held before the steps began.
pub async fn look(terminal: &Terminal, guide: &Guide, taken: &[u16], timeout: Duration) -> Screen {
    let mut servers = Vec::new();
    for job in &terminal.jobs {
        servers.extend(job.ports().await.into_iter().filter(|port| !taken.contains(port)).map(|port| (job, port)));
    }
    let mut addresses: Vec<&Address> = guide.addresses.iter().collect();
    addresses.sort_by_key(|address| (!address.invited, !address.promised));
    let served = addresses
        .iter()
        .find_map(|address| Some((*address, servers.iter().find(|(_, port)| *port == address.port())?.0)));
    if let Some((address, job)) = served {
        let url = address.url.clone();
        return match settled_status(&url, timeout).await {
            Some(status) if status >= 500 || status == 404 && address.invited => {
                let output = terminal.plain(&job.output());
                Screen::Broken { step: job.step, url, status, address: Some(address.clone()), output }
            }
            Some(404) => Screen::Unseen(format!("the server is up, and {url} answers 404")),
            Some(_) => Screen::Works { url },
            None => Screen::Unseen(format!("the port of {url} is open, and gives no answer over HTTP")),
        };
    }
    let promised = addresses.into_iter().find(|address| address.promised);
    if let Some(address) = promised.filter(|address| taken.contains(&address.port())) {
        return Screen::Unseen(format!("port {} is in use by something else, which was left alone", address.port()));
    }
    for (job, port) in servers.iter().rev() {
        let Ok(url) = Url::parse(&format!("http://localhost:{port}/")) else { continue };
        match (status(&url, timeout.min(WARMING)).await, promised) {
            (None, _) => {}
            (Some(_), Some(address)) => {
                return Screen::Elsewhere { step: job.step, port: *port, address: address.clone() };
            }
            (Some(status @ 500..), None) => {
                return Screen::Broken {
                    step: job.step,
                    url,
                    status,
                    address: None,
                    output: terminal.plain(&job.output()),
                };
            }
            (Some(404), None) => {
                return Screen::Unseen("the server is up, its root answers 404, and no address is documented".into());
            }
            (Some(_), None) => return Screen::Works { url },
        }
    }
    match promised {
        Some(address) => Screen::Unseen(format!("no step that ran started a server for {}", address.url)),
        None if servers.is_empty() => Screen::None,
        None => Screen::Unseen("the server gives no answer over HTTP".into()),
    }
}
