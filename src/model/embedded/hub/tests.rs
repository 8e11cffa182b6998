//! The cache and the downloads, against a hub on loopback.

use std::io::{BufRead, BufReader, Write};
use std::sync::{Arc, LazyLock, Mutex};
use std::time::Duration;

use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::response::{IntoResponse, Redirect, Response};
use optotype_base::files::sha256;

use super::pins::PinnedFile;
use super::*;

const COMMIT: &str = "c0ffee";
/// Each file holds its own name.
static HASHES: LazyLock<[String; 3]> = LazyLock::new(|| FILES.map(sha256));

fn pin() -> Pin<'static> {
    Pin {
        repository: "maker/model",
        commit: COMMIT,
        files: [0, 1, 2].map(|index| PinnedFile {
            name: FILES[index],
            sha256: &HASHES[index],
            git_hash: (FILES[index] != WEIGHTS).then(|| &HASHES[index][..40]),
        }),
    }
}

#[derive(Clone, Copy)]
enum Serves {
    PinnedFiles,
    /// Other content for this file, under that content's own hash.
    Changed(&'static str),
    /// Other content for this file, under the pinned content's hash.
    Damaged(&'static str),
}

fn reply(serves: Serves, uri: &Uri, headers: &HeaderMap) -> Response {
    let folder = format!("/maker/model/resolve/{COMMIT}/");
    let Some(file) = uri.path().strip_prefix(&folder) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let (listed, sent) = match serves {
        Serves::Changed(name) if name == file => ("other", "other"),
        Serves::Damaged(name) if name == file => (file, "other"),
        _ => (file, file),
    };
    let digits = if file == WEIGHTS { 64 } else { 40 };
    let etag = [("etag", format!("\"{}\"", &sha256(listed)[..digits]))];
    let Some(range) = headers.get("range") else {
        return (etag, sent.to_owned()).into_response();
    };
    let start = range.to_str().unwrap().trim_start_matches("bytes=");
    let start: usize = start.trim_end_matches('-').parse().unwrap();
    if start >= sent.len() {
        return StatusCode::RANGE_NOT_SATISFIABLE.into_response();
    }
    (StatusCode::PARTIAL_CONTENT, etag, sent[start..].to_owned()).into_response()
}

/// A hub, and an empty cache that is set to use it.
struct MockHub {
    settings: Settings,
    statuses_of_gets: Arc<Mutex<Vec<u16>>>,
    server: Option<tokio::runtime::Runtime>,
    _cache: tempfile::TempDir,
}

impl MockHub {
    fn start(serves: Serves) -> Self {
        let statuses_of_gets = Arc::new(Mutex::new(Vec::new()));
        let log = statuses_of_gets.clone();
        let router = axum::Router::new().fallback(
            move |method: Method, uri: Uri, headers: HeaderMap| async move {
                let response = reply(serves, &uri, &headers);
                if method == Method::GET {
                    log.lock().unwrap().push(response.status().as_u16());
                }
                response
            },
        );
        let server = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build()
            .unwrap();
        let listener = server
            .block_on(tokio::net::TcpListener::bind("127.0.0.1:0"))
            .unwrap();
        let endpoint = format!("http://{}", listener.local_addr().unwrap());
        server.spawn(axum::serve(listener, router).into_future());
        let cache = tempfile::tempdir().unwrap();
        let settings = Settings {
            cache: cache.path().to_owned(),
            endpoint,
            token: None,
            timeout: Duration::from_secs(60),
            offline: false,
            show_progress: false,
        };
        Self {
            settings,
            statuses_of_gets,
            server: Some(server),
            _cache: cache,
        }
    }

    /// Starts another host, and gives its address.
    fn serve(&self, router: axum::Router) -> String {
        let runtime = self.server.as_ref().unwrap();
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0"));
        let listener = listener.unwrap();
        let origin = format!("http://{}", listener.local_addr().unwrap());
        runtime.spawn(axum::serve(listener, router).into_future());
        origin
    }

    fn stop(&mut self) {
        self.server = None;
    }

    fn cached(&self, path: &str) -> PathBuf {
        self.settings.cache.join("models--maker--model").join(path)
    }

    fn put_in_cache(&self, path: &str, content: &str) {
        let path = self.cached(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    fn put_snapshot(&self, commit: &str) {
        for file in FILES {
            self.put_in_cache(&format!("snapshots/{commit}/{file}"), file);
        }
    }

    fn source(&self) -> Source {
        Source::pinned(&pin(), &self.settings).unwrap()
    }

    fn refusal(&self) -> String {
        let error = Source::pinned(&pin(), &self.settings).err().unwrap();
        error.to_string()
    }
}

#[test]
fn the_pinned_commit_is_downloaded_once_and_the_users_main_is_left_alone() {
    let mut hub = MockHub::start(Serves::PinnedFiles);
    hub.put_snapshot("newer");
    hub.put_in_cache("snapshots/newer/model.safetensors", "retrained");
    hub.put_in_cache("refs/main", "newer");

    let source = hub.source();
    assert_eq!(source.folder, hub.cached("snapshots/c0ffee"));
    assert_eq!(source.revision, sha256(WEIGHTS));
    for file in FILES {
        assert_eq!(fs::read_to_string(source.folder.join(file)).unwrap(), file);
    }
    assert_eq!(
        fs::read_to_string(hub.cached("refs/main")).unwrap(),
        "newer"
    );

    hub.stop();
    assert_eq!(hub.source().folder, source.folder);
}

#[test]
fn another_commits_snapshot_of_the_same_files_serves_offline() {
    let mut hub = MockHub::start(Serves::PinnedFiles);
    hub.settings.offline = true;
    assert!(hub.refusal().contains("HF_HUB_OFFLINE"));
    hub.put_snapshot("older");
    assert_eq!(hub.source().folder, hub.cached("snapshots/older"));
}

#[test]
fn a_download_that_is_not_the_pinned_file_is_refused_and_not_kept() {
    for (index, file) in FILES.into_iter().enumerate() {
        for serves in [Serves::Changed(file), Serves::Damaged(file)] {
            let hub = MockHub::start(serves);
            let refusal = hub.refusal();
            assert!(
                refusal.contains(&format!("{file} was refused")),
                "{refusal}"
            );
            assert!(refusal.contains(&sha256("other")), "{refusal}");
            assert!(refusal.contains(&sha256(file)), "{refusal}");
            let kept = fs::read_dir(hub.cached("blobs")).unwrap().count();
            assert_eq!(kept, index, "only the files before {file} are kept");
        }
    }
}

#[test]
fn a_cached_file_that_was_edited_is_refused() {
    let hub = MockHub::start(Serves::PinnedFiles);
    hub.put_snapshot(COMMIT);
    hub.put_in_cache("snapshots/c0ffee/config.json", "edited");
    assert!(hub.refusal().contains("config.json is not the pinned one"));
}

#[test]
fn an_interrupted_download_is_continued() {
    let hub = MockHub::start(Serves::PinnedFiles);
    let partial = format!("blobs/{}.incomplete", sha256(WEIGHTS));
    hub.put_in_cache(&partial, &WEIGHTS[..5]);
    let weights = hub.source().folder.join(WEIGHTS);
    assert_eq!(fs::read_to_string(weights).unwrap(), WEIGHTS);
    assert_eq!(*hub.statuses_of_gets.lock().unwrap(), [200, 200, 206]);
}

#[test]
fn a_download_that_was_interrupted_after_its_last_byte_is_kept() {
    let hub = MockHub::start(Serves::PinnedFiles);
    hub.put_in_cache(&format!("blobs/{}.incomplete", sha256(WEIGHTS)), WEIGHTS);
    hub.source();
    assert_eq!(*hub.statuses_of_gets.lock().unwrap(), [200, 200, 416]);
}

#[test]
fn a_mirror_may_redirect_to_the_hub() {
    let mut hub = MockHub::start(Serves::PinnedFiles);
    let real = hub.settings.endpoint.clone();
    let redirects = move |uri: Uri| async move { Redirect::permanent(&format!("{real}{uri}")) };
    hub.settings.endpoint = hub.serve(axum::Router::new().fallback(redirects));
    let weights = hub.source().folder.join(WEIGHTS);
    assert_eq!(fs::read_to_string(weights).unwrap(), WEIGHTS);
}

#[test]
fn a_dropped_connection_is_taken_up_again_whether_or_not_the_hub_serves_ranges() {
    let dropped = "200 OK\r\ncontent-length: 17\r\n\r\nmodel";
    let the_rest = "206 Partial Content\r\ncontent-length: 12\r\n\r\n.safetensors";
    let all_again = "200 OK\r\ncontent-length: 17\r\n\r\nmodel.safetensors";
    for second in [the_rest, all_again] {
        let mut hub = MockHub::start(Serves::PinnedFiles);
        hub.put_snapshot(COMMIT);
        fs::remove_file(hub.cached("snapshots/c0ffee").join(WEIGHTS)).unwrap();
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        hub.settings.endpoint = format!("http://{}", listener.local_addr().unwrap());
        let server = std::thread::spawn(move || {
            [dropped, second].map(|reply| {
                let (mut stream, _) = listener.accept().unwrap();
                let lines = BufReader::new(&stream).lines().map(|line| line.unwrap());
                let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
                write!(stream, "HTTP/1.1 {reply}").unwrap();
                head.into_iter().find(|line| line.starts_with("range"))
            })
        });
        let weights = hub.source().folder.join(WEIGHTS);
        assert_eq!(fs::read_to_string(weights).unwrap(), WEIGHTS);
        assert_eq!(
            server.join().unwrap(),
            [None, Some("range: bytes=5-".into())]
        );
    }
}

#[test]
fn the_token_stays_with_the_hub_however_often_the_storage_host_redirects() {
    let mut hub = MockHub::start(Serves::PinnedFiles);
    let stores = |uri: Uri, headers: HeaderMap| async move {
        if headers.contains_key("authorization") {
            return StatusCode::FORBIDDEN.into_response();
        }
        match uri.query() {
            None => Redirect::temporary(&format!("{uri}?signed")).into_response(),
            Some(_) => reply(Serves::PinnedFiles, &uri, &headers),
        }
    };
    let storage = hub.serve(axum::Router::new().fallback(stores));
    let lists = move |uri: Uri, headers: HeaderMap| async move {
        assert_eq!(headers["authorization"], "Bearer made-up");
        Redirect::temporary(&format!("{storage}{uri}"))
    };
    hub.settings.endpoint = hub.serve(axum::Router::new().fallback(lists));
    hub.settings.token = Some("made-up".into());

    let weights = hub.source().folder.join(WEIGHTS);
    assert_eq!(fs::read_to_string(weights).unwrap(), WEIGHTS);
}

#[test]
fn the_pinned_weights_are_those_of_the_published_registration() {
    let path =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("calibration/512-vs-1536.registration.json");
    let pin = Pin::of("HuggingFaceTB/SmolVLM2-500M-Video-Instruct").unwrap();
    let recorded = format!("\"weights\": \"{}\"", pin.weights_sha256());
    assert!(fs::read_to_string(path).unwrap().contains(&recorded));
}

#[test]
#[cfg(unix)]
fn a_blob_that_is_a_link_into_the_shared_store_keeps_its_own_hash() {
    use std::os::unix::fs::symlink;

    let mut hub = MockHub::start(Serves::PinnedFiles);
    hub.stop();
    hub.put_snapshot(COMMIT);
    let weights = hub.cached("snapshots/c0ffee").join(WEIGHTS);
    let xet_hash = "e".repeat(64);
    let shared = hub.settings.cache.join(&xet_hash);
    let blob = hub.cached("blobs").join(sha256(WEIGHTS));
    fs::create_dir(hub.cached("blobs")).unwrap();
    fs::rename(&weights, &shared).unwrap();
    symlink(&shared, &blob).unwrap();
    symlink(&blob, &weights).unwrap();

    let named = Source::in_folder(&hub.source().folder).unwrap();
    assert_eq!(named.revision, sha256(WEIGHTS));
    assert!(named.was_called(&xet_hash));
}
