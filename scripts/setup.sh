# shellcheck shell=bash
# Sourced by the scripts beside it. Each need_* function installs its tool only if it is missing.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit
VENV=$PWD/.tools/venv
LINTERS=$PWD/.tools/linters

say() { printf 'set-up: %s\n' "$*" >&2; }
fail() { say "$*"; exit 3; }
has() { command -v "$1" >/dev/null; }

as_root() {
  if [ "$(id -u)" = 0 ]; then
    "$@"
  elif has sudo; then
    sudo "$@"
  else
    fail "there is no sudo here; run this as root, then try again: $*"
  fi
}

# system_install WHAT APT DNF PACMAN BREW: the last four are that package manager's arguments.
# shellcheck disable=SC2086
system_install() {
  say "installing $1"
  if has apt-get; then
    # One unreachable source fails the update, though the others may have what we need.
    as_root apt-get update -qq || say "some package lists could not be updated"
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq $2
  elif has dnf; then
    as_root dnf install -y $3
  elif has pacman; then
    as_root pacman -S --needed --noconfirm $4
  elif has brew; then
    brew install $5
  else
    fail "found no apt-get, dnf, pacman or brew; install $1, then try again"
  fi >&2 || fail "could not install $1; install it yourself, then try again"
}

rust_is_at_least() {
  local found
  found=$(rustc --version 2>/dev/null | cut -d' ' -f2) &&
    [ "$(printf '%s\n' "$1" "$found" | sort -V | head -n 1)" = "$1" ]
}

need_rust() {
  local oldest
  oldest=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
  has cc || system_install "a C compiler" build-essential gcc base-devel gcc
  rust_is_at_least "$oldest" && return
  PATH=${CARGO_HOME:-$HOME/.cargo}/bin:$PATH
  rust_is_at_least "$oldest" && return
  if ! has rustup; then
    has curl || system_install curl "curl ca-certificates" curl curl curl
    say "installing rustup with its official installer"
    curl --proto '=https' --tlsv1.2 -fsS https://sh.rustup.rs | sh -s -- -y --no-modify-path --default-toolchain none >&2 ||
      fail "could not install rustup; install Rust $oldest or later, then try again"
  fi
  # Chosen for this run only, so the user's default toolchain stays as it is.
  export RUSTUP_TOOLCHAIN=$oldest
  rust_is_at_least "$oldest" && return
  say "installing Rust $oldest"
  rustup toolchain install "$oldest" >&2 || fail "could not install Rust $oldest"
}

need_browser() {
  local name
  # A wrong setting is for `reflexion doctor` to explain.
  [ -n "${REFLEXION_BROWSER:-}" ] && return
  for name in chromium chromium-browser google-chrome google-chrome-stable microsoft-edge \
    "/Applications/Chromium.app/Contents/MacOS/Chromium" \
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"; do
    has "$name" && return
  done
  system_install Chromium chromium chromium chromium "--cask chromium"
}

# The same engine in a third less processor time. Only some systems have it.
prefer_headless_shell() {
  local shell=chromium-headless-shell
  [ -n "${REFLEXION_BROWSER:-}" ] && return
  if ! has "$shell" && has apt-cache && apt-cache show "$shell" >/dev/null 2>&1; then
    (system_install "Chromium's headless shell" "$shell") || say "going on without it"
  fi
  ! has "$shell" || export REFLEXION_BROWSER=$shell
}

need_npm() {
  has npm || system_install "Node.js and npm" "nodejs npm" "nodejs npm" "nodejs npm" node
}

need_node_modules() {
  need_npm
  cmp -s package-lock.json node_modules/.installed && return
  say "installing node_modules"
  npm ci --ignore-scripts --no-audit --no-fund >&2
  cp package-lock.json node_modules/.installed
}

need_python() {
  python3 -c 'import ensurepip' 2>/dev/null || system_install Python "python3 python3-venv" python3 python python
}

need_venv() {
  # Importing an installed package also shows that the Python behind the venv is still there.
  cmp -s tests/requirements.txt "$VENV/.installed" && "$VENV/bin/python" -c 'import django' 2>/dev/null && return
  need_python
  python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))' || fail "the tests need python3 to be 3.11 or later"
  say "installing Python packages into .tools/venv"
  python3 -m venv "$VENV"
  "$VENV/bin/python" -m pip install --quiet --disable-pip-version-check -r tests/requirements.txt >&2
  cp tests/requirements.txt "$VENV/.installed"
}

need_linters() {
  local deny=0.19.0 machete=0.9.1 actionlint=1.7.12 shellcheck=0.11.0
  local pins="cargo-deny=$deny cargo-machete=$machete actionlint=$actionlint shellcheck=$shellcheck"
  PATH=$LINTERS/bin:$PATH
  [ "$(cat "$LINTERS/.installed" 2>/dev/null)" = "$pins" ] && return
  say "installing $pins into .tools/linters"
  rm -rf "$LINTERS"
  # shellcheck disable=SC2086
  if ! { has micromamba && micromamba create --quiet --yes --prefix "$LINTERS" --channel conda-forge $pins >&2; }; then
    say "micromamba could not supply them, so this takes some minutes"
    has shellcheck || system_install ShellCheck shellcheck ShellCheck shellcheck shellcheck
    has actionlint || GOBIN=$LINTERS/bin go install "github.com/rhysd/actionlint/cmd/actionlint@v$actionlint" ||
      fail "could not install actionlint; install it, micromamba or Go, then try again"
    cargo install --locked --root "$LINTERS" "cargo-deny@$deny" "cargo-machete@$machete" ||
      fail "could not build cargo-deny and cargo-machete"
  fi
  echo "$pins" >"$LINTERS/.installed"
}

need_postgres() {
  has initdb || compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null ||
    system_install PostgreSQL postgresql postgresql-server postgresql postgresql
}

need_git() {
  has git || system_install git git git git git
}

need_server_tools() {
  local missing=()
  has prometheus && has promtool || missing+=(prometheus)
  # Debian puts it where a user's PATH does not look.
  has nats-server || [ -x /usr/sbin/nats-server ] || missing+=(nats-server)
  has docker-compose || docker compose version >/dev/null 2>&1 || missing+=(docker-compose)
  has openssl || missing+=(openssl)
  has jq || missing+=(jq)
  has curl || missing+=(curl)
  [ ${#missing[@]} = 0 ] && return
  # What they recommend includes Docker's engine, which no test needs.
  system_install "${missing[*]}" "--no-install-recommends ${missing[*]}" "${missing[*]}" "${missing[*]}" "${missing[*]}"
}
