//! The DevTools socket of a browser that is already running.

use std::net::{Shutdown, TcpStream};
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use optotype_base::error::{Error, Result, reject};
use reqwest::Url;
use reqwest::blocking::Client;
use serde_json::{Value, json};
use tungstenite::protocol::{Role, WebSocketConfig};
use tungstenite::{Message, WebSocket};

use super::cdp::Connection;
use crate::device::process::Errand;
use crate::secrets::{redact_error, remember, remember_addresses_in};

const ANSWER: Duration = Duration::from_secs(10);
/// Chrome may first ask its user to allow the connection.
const CONSENT: Duration = Duration::from_secs(60);
const CLOSING: Duration = Duration::from_secs(3);
const BETWEEN_CLOSINGS: Duration = Duration::from_millis(20);
/// A large screen's screenshot comes as one frame.
const LARGEST_MESSAGE: usize = 256 << 20;
/// A [`Connection`] counts its calls up from 1.
const ID_OF_CLOSING: i32 = i32::MAX;

type Writer = Arc<Mutex<WebSocket<TcpStream>>>;

pub struct Socket {
    writer: Writer,
    /// For each answer to a closing, whether the browser no longer knew the tab.
    tab_was_gone: Receiver<bool>,
}

impl Socket {
    /// `address` is that of the debugging port, or of the browser's own socket.
    pub fn connect(address: &str) -> Result<(Self, Connection)> {
        let given = parse(address)?;
        let host = given.host_str().unwrap_or_default();
        let port = given.port_or_known_default().unwrap_or_default();
        let (mut reader, writer) = open(&given).map_err(|cause| {
            Error::Input(format!(
                "no browser answers at {host}:{port} ({}); start Chrome with \
                 --remote-debugging-port and a --user-data-dir, and give that port to --cdp",
                redact_error(&format!("{cause:#}"))
            ))
        })?;
        let (answered_closing, tab_was_gone) = channel();
        let closing = format!(r#"{{"id":{ID_OF_CLOSING},"#);
        let messages = std::iter::from_fn(move || reader.read().ok())
            .map(|message| Vec::from(message.into_data()))
            .inspect(move |message| {
                if let Some(answer) = message.strip_prefix(closing.as_bytes()) {
                    let _ = answered_closing.send(answer.starts_with(br#""error""#));
                }
            });
        let writer = Arc::new(Mutex::new(writer));
        let shared = Arc::clone(&writer);
        let connection = Connection::new(move |message| send(&shared, message), messages);
        let socket = Self {
            writer,
            tab_was_gone,
        };
        Ok((socket, connection))
    }

    /// The errand closes this one tab and hangs up.
    pub fn until_closing(self, tab: &str) -> Errand {
        let close = json!({
            "id": ID_OF_CLOSING,
            "method": "Target.closeTarget",
            "params": {"targetId": tab},
        });
        Errand::new(move || {
            // Chrome reports success, and keeps the tab, if a new page arrives while it is closing.
            let started = Instant::now();
            while started.elapsed() < CLOSING
                && send(&self.writer, close.to_string())
                && self.tab_was_gone.recv_timeout(CLOSING) == Ok(false)
            {
                std::thread::sleep(BETWEEN_CLOSINGS);
            }
            drop(self);
        })
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        let writer = self.writer.lock().unwrap_or_else(PoisonError::into_inner);
        let _ = writer.get_ref().shutdown(Shutdown::Both);
    }
}

fn send(writer: &Writer, message: String) -> bool {
    let mut writer = writer.lock().unwrap_or_else(PoisonError::into_inner);
    writer.send(Message::text(message)).is_ok()
}

fn parse(address: &str) -> Result<Url> {
    let address = match address.trim() {
        port if port.parse::<u16>().is_ok() => format!("http://localhost:{port}"),
        whole if whole.contains("://") => whole.to_owned(),
        host => format!("http://{host}"),
    };
    remember_addresses_in(&address);
    let url = Url::parse(&address).ok();
    let Some(url) = url.filter(|url| matches!(url.scheme(), "http" | "ws")) else {
        reject!(
            "--cdp takes an http:// or ws:// address, as in http://localhost:9222; \
             for a browser on another machine, forward its port to this one"
        );
    };
    if url.path().starts_with("/devtools/page/") {
        reject!("--cdp names one of your tabs; give the browser, as in http://localhost:9222");
    }
    // Whoever has this id has the browser.
    if let Some(id) = url.path().strip_prefix("/devtools/browser/") {
        remember(id);
    }
    Ok(url)
}

/// One end to read and one to write, since reading blocks.
fn open(given: &Url) -> anyhow::Result<(WebSocket<TcpStream>, WebSocket<TcpStream>)> {
    let url = socket_address(given)?;
    let mut stream = Err(std::io::ErrorKind::NotFound.into());
    for address in url.socket_addrs(|| None)? {
        stream = stream.or_else(|_| TcpStream::connect_timeout(&address, ANSWER));
    }
    let stream = stream?;
    stream.set_nodelay(true)?;
    stream.set_write_timeout(Some(ANSWER))?;
    stream.set_read_timeout(Some(CONSENT))?;
    let limits = WebSocketConfig::default()
        .max_frame_size(Some(LARGEST_MESSAGE))
        .max_message_size(Some(LARGEST_MESSAGE));
    let (reader, _) =
        tungstenite::client::client_with_config(url.as_str(), stream.try_clone()?, Some(limits))
            .map_err(|failure| anyhow::anyhow!("{failure}"))?;
    stream.set_read_timeout(None)?;
    let writer = WebSocket::from_raw_socket(stream, Role::Client, None);
    Ok((reader, writer))
}

/// Only its path is taken from the browser, which does not know of a forwarded port.
fn socket_address(given: &Url) -> anyhow::Result<Url> {
    let mut url = given.clone();
    let path = given.path().trim_end_matches('/');
    if given.scheme() == "ws" && !path.is_empty() {
        return Ok(url);
    }
    let _ = url.set_scheme("http");
    let path = path.trim_end_matches("/json/version");
    url.set_path(&format!("{path}/json/version"));
    let client = Client::builder().no_proxy().timeout(ANSWER).build()?;
    let reply = client.get(url.clone()).send();
    let text = reply
        .and_then(|reply| reply.error_for_status()?.text())
        .map_err(reqwest::Error::without_url)?;
    let about: Value = serde_json::from_str(&text).unwrap_or_default();
    let Some(named) = about["webSocketDebuggerUrl"].as_str() else {
        anyhow::bail!("it is another kind of server");
    };
    url.set_path(Url::parse(named)?.path());
    let _ = url.set_scheme("ws");
    Ok(url)
}

#[cfg(test)]
mod tests {
    use std::net::TcpListener;

    use super::*;

    #[test]
    fn a_tab_is_closed_until_the_browser_no_longer_knows_it() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = format!("ws://{}/browser", listener.local_addr().unwrap());
        let browser = std::thread::spawn(move || {
            let mut socket = tungstenite::accept(listener.accept().unwrap().0).unwrap();
            let mut closings = 0;
            while socket.read().is_ok() {
                closings += 1;
                let key = if closings < 3 { "result" } else { "error" };
                let answer = format!(r#"{{"id":{ID_OF_CLOSING},"{key}":{{}}}}"#);
                socket.send(Message::text(answer)).unwrap();
            }
            closings
        });
        let (socket, _connection) = Socket::connect(&address).unwrap();
        drop(socket.until_closing("tab"));
        assert_eq!(browser.join().unwrap(), 3);
    }
}
