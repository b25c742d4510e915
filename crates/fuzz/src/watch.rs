//! Keeps the input on disk, since a stack overflow or a hang leaves no chance to save it.

use std::fs::{self, File};
use std::io::{Seek, Write};
use std::path::PathBuf;
use std::sync::LazyLock;
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

/// Only there to end a hang.
const DEADLINE: Duration = Duration::from_secs(600);

pub struct Watch {
    path: PathBuf,
    file: File,
    alive: Sender<()>,
}

impl Watch {
    pub fn start(name: &str) -> Self {
        let test = std::env::current_exe().expect("the test has a path");
        let path = test.with_file_name("fuzzed").join(name);
        let file = fs::create_dir_all(test.with_file_name("fuzzed")).and_then(|()| File::create(&path));
        let ((alive, beats), shown) = (channel(), path.clone());
        std::thread::spawn(move || {
            let silence = std::iter::repeat_with(|| beats.recv_timeout(DEADLINE)).find_map(Result::err);
            if silence == Some(RecvTimeoutError::Timeout) {
                let _ = writeln!(std::io::stderr(), "this input hangs: FUZZ_INPUT={}", shown.display());
                std::process::abort();
            }
        });
        Self { path, file: file.expect("the build folder can be written"), alive }
    }

    pub fn begin(&self, input: &[u8]) {
        let mut file = &self.file;
        let written = file.rewind().and_then(|()| file.write_all(input));
        written.and_then(|()| file.set_len(input.len() as u64)).expect("the input is saved");
        let _ = self.alive.send(());
    }

    /// Copies the current input to a file of its own.
    pub fn keep(&self, number: usize) -> PathBuf {
        let kept = self.path.with_added_extension(number.to_string());
        fs::copy(&self.path, &kept).expect("the input is saved");
        kept
    }
}

/// What this thread has used, so that a busy machine makes nothing look slow. Off Linux it is the time on the clock.
pub fn processor_time() -> Duration {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    let counted = || fs::read_to_string("/proc/thread-self/schedstat").ok()?.split(' ').next()?.parse().ok();
    counted().map_or_else(|| START.elapsed(), Duration::from_nanos)
}
