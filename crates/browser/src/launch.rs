//! Finds and starts the browser's process.

use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use command_fds::{CommandFdExt, FdMapping};
use nix::sys::signal::{Signal, killpg};
use nix::unistd::{Pid, geteuid};
use tempfile::TempDir;
use tokio::net::unix::pipe;

use crate::connection::Connection;
use crate::{Error, Result};

/// Names the browser to use, instead of the first one found.
pub const BROWSER_VARIABLE: &str = "REFLEXION_BROWSER";

const CANDIDATES: &[&str] = &[
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "microsoft-edge",
    "microsoft-edge-stable",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
];

const FLAGS: &[&str] = &[
    "--headless",
    "--remote-debugging-pipe",
    "--no-startup-window",
    // No toolbar to lay out and paint.
    "--kiosk",
    // Each tab emulates its own screen. The real one only has to be painted, so it is small.
    "--screen-info={200x200}",
    "--wm-window-animations-disabled",
    "--animation-duration-scale=0",
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--mute-audio",
    "--password-store=basic",
    "--use-mock-keychain",
    "--force-color-profile=srgb",
    "--disable-smooth-scrolling",
    "--lang=en-US",
    // A machine without a mouse would get the styles meant for touch screens.
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
    // A page lives too briefly to repay the optimising of code that is only warm.
    "--js-flags=--invocation-count-for-maglev=5000 --invocation-count-for-turbofan=50000",
    // The browser makes no traffic of its own.
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-component-extensions-with-background-pages",
    "--disable-default-apps",
    "--disable-extensions",
    "--disable-sync",
    "--disable-quic",
    "--disable-breakpad",
    "--disable-domain-reliability",
    "--disable-client-side-phishing-detection",
    "--disable-field-trial-config",
    // Every tab is as lively as the one in front.
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-ipc-flooding-protection",
    "--disable-hang-monitor",
    "--disable-back-forward-cache",
    // Prerendering would send requests past the gate; the rest only costs time.
    "--disable-features=Prerender2,RenderDocument,PaintHolding,Translate,MediaRouter,OptimizationHints,HttpsUpgrades,\
     AutofillServerCommunication,SpareRendererForSitePerProcess,PreloadTopChromeWebUI,WebUIOmniboxPopup,\
     WebUIOmniboxAimPopup,InitialWebUI,WebUIReloadButton,NetworkTimeServiceQuerying,\
     ProactivelySwapBrowsingInstance",
];

/// Removes the profile once the browser has ended, which it does by itself when its pipe closes.
/// That covers the one exit on which no destructor runs: being killed.
const SUPERVISOR: &str = r#"profile=$1; shift; "$@"; exec 3<&- 4>&-; sleep 1; rm -rf "$profile""#;

pub fn find() -> Result<PathBuf> {
    match std::env::var_os(BROWSER_VARIABLE).filter(|name| !name.is_empty()) {
        Some(name) => which::which(&name).map_err(|_| {
            Error::NotFound(format!(
                "{BROWSER_VARIABLE} names {}, which is not a program; point it at Chromium or Chrome, or unset it",
                name.display()
            ))
        }),
        None => CANDIDATES.iter().find_map(|name| which::which(name).ok()).ok_or_else(|| {
            Error::NotFound(format!(
                "no Chromium or Chrome was found; install one (`apt install chromium`, `brew install google-chrome`) or set {BROWSER_VARIABLE}"
            ))
        }),
    }
}

/// The browser's process group and profile. Dropping it ends the one and removes the other.
pub struct Process {
    supervisor: Child,
    profile: TempDir,
}

impl Process {
    pub fn spawn(program: &Path, extra_flags: &[String]) -> std::io::Result<(Self, Connection)> {
        let profile = tempfile::Builder::new().prefix("reflexion-").tempdir()?;
        // Speculative prefetches would pass the gate by.
        std::fs::create_dir(profile.path().join("Default"))?;
        std::fs::write(profile.path().join("Default/Preferences"), r#"{"net":{"network_prediction_options":2}}"#)?;
        let (commands_out, commands_in) = std::io::pipe()?;
        let (replies_out, replies_in) = std::io::pipe()?;
        let mut command = Command::new("/bin/sh");
        command
            .args(["-c", SUPERVISOR, "reflexion-browser"])
            .args([profile.path(), program])
            .args(FLAGS)
            .args(extra_flags)
            .arg(format!("--user-data-dir={}", profile.path().display()))
            // Chromium cannot sandbox itself as root, and refuses to start unless told so.
            .args(geteuid().is_root().then_some("--no-sandbox"))
            // Its scratch files go where they are removed with the profile.
            .env("TMPDIR", profile.path())
            // Its crash handler would make a folder in the user's home.
            .env("BREAKPAD_DUMP_LOCATION", profile.path())
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(std::fs::File::create(profile.path().join("stderr"))?)
            .process_group(0)
            .fd_mappings(vec![
                FdMapping { parent_fd: commands_out.into(), child_fd: 3 },
                FdMapping { parent_fd: replies_in.into(), child_fd: 4 },
            ])
            .map_err(std::io::Error::other)?;
        let process = Self { supervisor: command.spawn()?, profile };
        let connection = Connection::new(
            pipe::Sender::from_owned_fd(OwnedFd::from(commands_in))?,
            pipe::Receiver::from_owned_fd(OwnedFd::from(replies_out))?,
        );
        Ok((process, connection))
    }

    pub fn last_words(&self) -> String {
        let output = std::fs::read_to_string(self.profile.path().join("stderr")).unwrap_or_default();
        // A stack trace follows the line that says why.
        let fatal = output.lines().find(|line| line.contains(":FATAL:"));
        fatal
            .or_else(|| output.lines().rfind(|line| !line.trim().is_empty()))
            .unwrap_or("it printed nothing")
            .to_owned()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = killpg(Pid::from_raw(self.supervisor.id().cast_signed()), Signal::SIGKILL);
        let _ = self.supervisor.wait();
        // A dying child may still be writing into the profile.
        for _ in 0..20 {
            if std::fs::remove_dir_all(self.profile.path()).is_ok() || !self.profile.path().exists() {
                break;
            }
            std::thread::sleep(std::time::Duration::from_millis(25));
        }
    }
}
