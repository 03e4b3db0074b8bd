#!/usr/bin/env bash
# Opens the demo's report, and the pages and plots that the tests have left in BUILD_DIR/gallery, in headless Chromium.
# Usage: tests/browser.sh BUILD_DIR. PYTHON names an interpreter that has playwright.
set -euo pipefail
"$1/demo" "$1/gallery/demo.html" >/dev/null
BUILD_DIR=$1 "${PYTHON:-python3}" -m unittest discover --start-directory "$(dirname "$0")/browser"
