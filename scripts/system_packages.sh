#!/usr/bin/env bash
# Installs the named system requirements that are missing, through apt or Homebrew.
# usage: system_packages.sh [venv] [pango] [fonts] [chromium] [java] [postgresql] [mariadb]
set -euo pipefail

has_library() { { ldconfig -p || /sbin/ldconfig -p; } 2>/dev/null | grep "$1" >/dev/null; }
has_font() { [ -n "$(fc-list "$1" 2>/dev/null)" ]; }
has_command() { command -v "$1" >/dev/null; }
on_mac() { [ "$(uname)" = Darwin ]; }

apt=() brew=()
for need in "$@"; do
  case "$need" in
    venv)
      "${PYTHON:-python3}" -c 'import ensurepip' 2>/dev/null ||
        apt+=("$("${PYTHON:-python3}" -c 'import sys; print("python%d.%d-venv" % sys.version_info[:2])')") ;;
    pango)
      if on_mac; then
        brew list pango >/dev/null 2>&1 || brew+=(pango)
      elif ! { has_library libpangoft2-1.0 && has_library libharfbuzz-subset; }; then
        apt+=(libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0 fontconfig)
      fi ;;
    fonts)
      if ! on_mac; then
        has_font "Liberation Sans" || apt+=(fonts-liberation)
        has_font "DejaVu Sans" || apt+=(fonts-dejavu-core)
        has_font "Noto Sans CJK SC" || apt+=(fonts-noto-cjk)
      fi ;;
    chromium)
      has_command chromium || has_command chromium-browser || has_command google-chrome ||
        [ -d "/Applications/Google Chrome.app" ] || { apt+=(chromium); brew+=(google-chrome); } ;;
    java)
      java -version 2>&1 | grep -E 'version "(1[7-9]|[2-9][0-9])' >/dev/null ||
        { apt+=(default-jre-headless); brew+=(openjdk@17); } ;;
    postgresql)
      has_command initdb || compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null ||
        { apt+=(postgresql); brew+=(postgresql); } ;;
    mariadb)
      has_command mariadb-install-db || { apt+=(mariadb-server); brew+=(mariadb); } ;;
    *) echo "unknown requirement: $need" >&2; exit 2 ;;
  esac
done

if on_mac; then
  [ ${#brew[@]} -eq 0 ] && exit
  echo "Installing with Homebrew: ${brew[*]}"
  brew install "${brew[@]}"
elif [ ${#apt[@]} -gt 0 ]; then
  if ! has_command apt-get; then
    echo "Install your system's equivalents of these Debian packages: ${apt[*]}" >&2
    exit
  fi
  sudo=$([ "$(id -u)" -eq 0 ] || echo sudo)
  echo "Installing with ${sudo:+sudo }apt-get: ${apt[*]}"
  $sudo apt-get update -qq
  $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${apt[@]}"
fi
