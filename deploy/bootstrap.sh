#!/usr/bin/env bash
# Installs what is missing: Postgres, Pango, fonts, uv and the locked Python packages.
#
#   deploy/bootstrap.sh          what the service needs
#   deploy/bootstrap.sh --dev    also what the tests need: Chromium, Poppler, Redis, faketime and the
#                                development packages
set -euo pipefail
cd "$(dirname "$0")/.."
dev=false
[[ ${1:-} == --dev ]] && dev=true

has() { command -v "$1" >/dev/null 2>&1; }
fail() { echo "bootstrap: $*" >&2; exit 1; }

as_root() {
  if [[ $EUID == 0 ]]; then "$@"; elif has sudo; then sudo "$@"; else fail "run this as root, or install sudo: $*"; fi
}

has_postgres() { has initdb || compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null; }
has_chromium() { has chromium || has chromium-browser || has google-chrome; }

debian_packages() {
  local wanted=(libpango-1.0-0 libpangoft2-1.0-0 fonts-dejavu-core fonts-noto-cjk fonts-noto-color-emoji tzdata)
  local missing=() package
  # Ubuntu 22.04 has HarfBuzz's subsetter in no package of its own; WeasyPrint then falls back to fontTools.
  grep -qs 'VERSION_CODENAME=jammy' /etc/os-release || wanted+=(libharfbuzz-subset0)
  has uv || [[ -x .tools/uv/bin/uv ]] || python3 -c 'import ensurepip' 2>/dev/null || wanted+=(python3-venv ca-certificates)
  has_postgres || wanted+=(postgresql)
  if $dev; then
    wanted+=(poppler-utils faketime procps)
    has redis-server || wanted+=(redis-server)
    # Ubuntu's Chromium is a snap, so there Playwright fetches its own, below.
    has_chromium || grep -qs '^ID=ubuntu' /etc/os-release || wanted+=(chromium)
  fi
  for package in "${wanted[@]}"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "bootstrap: installing ${missing[*]}" >&2
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

homebrew_packages() {
  local wanted=(pango uv) package
  has_postgres || wanted+=(postgresql@17)
  $dev && wanted+=(poppler redis)
  for package in "${wanted[@]}"; do
    brew list --versions "$package" >/dev/null || brew install "$package"
  done
}

if has apt-get; then
  debian_packages
elif has brew; then
  homebrew_packages
else
  has_postgres || fail "install Postgres 14 or later and Pango with your package manager, then run this again"
fi

uv=$(command -v uv || echo .tools/uv/bin/uv)
if [[ ! -x $uv ]]; then
  python3 -m venv .tools/uv
  .tools/uv/bin/pip install --quiet uv
fi

if $dev; then
  "$uv" sync --quiet --frozen --all-extras
  has_chromium || .venv/bin/playwright install --with-deps chromium
else
  "$uv" sync --quiet --frozen --no-dev --inexact
fi
