# shellcheck shell=bash
# Sourced by the Action's two steps.

# fail CODE MESSAGE: a line break in an input must not start a workflow command of its own.
fail() {
  local message=${2//%/%25}
  message=${message//$'\r'/%0D}
  echo "::error title=Reflexion::${message//$'\n'/%0A}"
  exit "$1"
}

has() { command -v "$1" >/dev/null; }
