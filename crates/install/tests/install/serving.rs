use std::io::ErrorKind;
use std::net::TcpListener;

use crate::sample::{Sample, assert_clean, assert_only_gap, only, readme};

const SERVER: &str = "const [port, status] = process.argv.slice(2).map(Number);
require('http').createServer((_, answer) => answer.writeHead(status).end('notes')).listen(port, '127.0.0.1');";

/// It does not listen to find one: a process that another test is just starting would keep that port open for a moment.
fn free_port() -> u16 {
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.set_reuseaddr(true).unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    socket.local_addr().unwrap().port()
}

fn sample(steps: &str, documented: u16) -> Sample {
    let text = format!("{}\nThen open <http://localhost:{documented}/home>.\n", readme(steps));
    Sample::new(&text, &[("server.js", SERVER), ("reflexion.toml", "[install]\ntimeout = 5")])
}

#[tokio::test]
async fn a_server_stays_up_for_later_steps_and_gives_the_first_screen() {
    for ending in ["", " &"] {
        let port = free_port();
        let fetch = format!("node -e \"require('http').get('http://127.0.0.1:{port}', () => process.exit())\"");
        let inspection = sample(&format!("node server.js {port} 200{ending}\n{fetch}"), port).run().await;
        assert_clean(&inspection);
        assert_eq!((inspection.tested, inspection.facts[0].what.as_str()), (3, "Time to the first working screen"));
        assert!(std::net::TcpStream::connect(("127.0.0.1", port)).is_err());
    }
}

#[tokio::test]
async fn an_error_on_the_first_screen_is_a_finding() {
    let port = free_port();
    let inspection = sample(&format!("node server.js {port} 500"), port).run().await;
    assert_eq!(only(&inspection).title, "After the install steps, /home answers 500");
    assert!(inspection.facts.is_empty());
}

#[tokio::test]
async fn another_port_than_the_documented_one_is_a_finding() {
    let inspection = sample("node server.js 0 200", free_port()).run().await;
    let finding = only(&inspection);
    assert_eq!((finding.rule.as_str(), finding.locations[0].line), ("install-wrong-port", Some(9)));
    assert_eq!(finding.verdict, reflexion_core::Verdict::Confirmed);
}

#[tokio::test]
async fn a_server_that_dies_in_the_background_is_a_failed_step() {
    let inspection = sample("node server.js no-port 200 &", free_port()).run().await;
    assert_eq!(only(&inspection).rule, "install-step-fails");
}

#[tokio::test]
async fn a_port_that_something_else_holds_is_a_gap_and_is_left_alone() {
    let other = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = other.local_addr().unwrap().port();
    let [same, moved] = [port, 0].map(|own| sample(&format!("node server.js {own} 200"), port));
    let (same, moved) = tokio::join!(same.run(), moved.run());
    assert_only_gap(&same, "in use");
    assert_only_gap(&moved, "in use");
    other.set_nonblocking(true).unwrap();
    assert_eq!(other.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}
