#!/bin/sh
# Makes sure that programs from outside Python are present: chromium, postgres, java, compiler, node, xvfb.
# As root it installs the system's package. Otherwise it prints the command to run.
set -eu

present() {
  case $1 in
    chromium) .venv/bin/python -c 'from sira.tools.browser.launch import find_chromium; find_chromium()' ;;
    postgres) command -v initdb || ls /usr/lib/postgresql/*/bin/initdb ;;
    java) java -version ;;
    compiler) command -v c++ && command -v cmake ;;
    node) command -v npm && node -e 'process.exit(+(parseInt(process.versions.node) < 18))' ;;
    xvfb) [ "$(uname)" != Linux ] || { command -v Xvfb && command -v xdotool; } ;;
  esac >/dev/null 2>&1
}

install_command() {
  if command -v apt-get >/dev/null; then
    case $1 in
      chromium) names="chromium fonts-dejavu-core" ;;
      postgres) names=postgresql ;;
      java) names=default-jre-headless ;;
      compiler) names="build-essential cmake" ;;
      node) names="nodejs npm" ;;
      xvfb) names="xvfb xauth xdotool" ;;
    esac
    echo "apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq $names"
  elif command -v dnf >/dev/null; then
    case $1 in
      chromium) names=chromium ;;
      postgres) names=postgresql-server ;;
      java) names=java-latest-openjdk-headless ;;
      compiler) names="gcc-c++ cmake" ;;
      node) names="nodejs npm" ;;
      xvfb) names="xorg-x11-server-Xvfb xorg-x11-xauth xdotool" ;;
    esac
    echo "dnf install -y -q $names"
  elif command -v brew >/dev/null; then
    case $1 in
      chromium) echo "brew install --cask google-chrome" ;;
      postgres) echo "brew install postgresql" ;;
      java) echo "brew install --cask temurin" ;;
      compiler) echo "brew install cmake" ;;
      node) echo "brew install node" ;;
    esac
  fi
}

for program in "$@"; do
  present "$program" && continue
  install=$(install_command "$program")
  if [ -n "$install" ] && [ "$(id -u)" = 0 ]; then
    echo "Installing $program..." >&2
    sh -c "$install" >/dev/null
    continue
  fi
  case $install in
    "") echo "$program is missing: install it with your system's package manager." ;;
    brew*) echo "$program is missing. Run: $install" ;;
    *) echo "$program is missing. Run: sudo sh -c '$install'" ;;
  esac >&2
  # Without Postgres its one test is skipped; nothing else can be done without.
  [ "$program" = postgres ] || exit 2
done
