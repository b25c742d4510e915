//! Takes `CONNECT` off a connection. Some clients tunnel plain HTTP too, which can then be read like any other.

use std::net::SocketAddr;
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc;
use tokio::task::JoinHandle;

use super::{Shared, host_of};

const MAX_HEAD: u64 = 16 << 10;
const HEAD_TIME: Duration = Duration::from_secs(10);

type Connection = BufReader<TcpStream>;

/// The connections that speak plain HTTP.
pub struct Plain(mpsc::Receiver<Connection>, SocketAddr);

impl axum::serve::Listener for Plain {
    type Io = Connection;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (Connection, SocketAddr) {
        match self.0.recv().await {
            Some(connection) => (connection, self.1),
            None => std::future::pending().await,
        }
    }

    fn local_addr(&self) -> std::io::Result<SocketAddr> {
        Ok(self.1)
    }
}

pub fn accept(listener: TcpListener, address: SocketAddr, record: Shared) -> (Plain, JoinHandle<()>) {
    let (plain, received) = mpsc::channel(64);
    let task = tokio::spawn(async move {
        loop {
            let Ok((stream, _)) = listener.accept().await else {
                tokio::time::sleep(Duration::from_millis(50)).await;
                continue;
            };
            let (plain, record) = (plain.clone(), record.clone());
            tokio::spawn(tokio::time::timeout(HEAD_TIME, async move {
                plain.send(open(BufReader::new(stream), &record).await?).await.ok()
            }));
        }
    });
    (Plain(received, address), task)
}

async fn open(mut connection: Connection, record: &Shared) -> Option<Connection> {
    if !connection.fill_buf().await.ok()?.starts_with(b"CONNECT ") {
        return Some(connection);
    }
    let (mut head, mut limited) = (String::new(), (&mut connection).take(MAX_HEAD));
    while limited.read_line(&mut head).await.ok()? > 2 {}
    let authority = head.split_whitespace().nth(1)?;
    let host = host_of(authority);
    if authority.ends_with(":443") {
        record.lock().note_host(&host, Some(super::SEALED));
        let refusal = b"HTTP/1.1 403 Not Forwarded\r\nContent-Length: 0\r\nConnection: close\r\n\r\n";
        connection.write_all(refusal).await.ok()?;
        return None;
    }
    connection.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await.ok()?;
    let is_http = connection.fill_buf().await.ok()?.first()?.is_ascii_uppercase();
    if !is_http {
        record.lock().note_host(&host, Some(super::SEALED));
    }
    is_http.then_some(connection)
}
