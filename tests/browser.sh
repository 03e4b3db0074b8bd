#!/usr/bin/env bash
# Opens the demo's report, and the tests' plots and report, in headless Chromium. Every picture must have a size, and no
# label may be clipped or overlap another. Usage: tests/browser.sh BUILD_DIR
set -euo pipefail
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
"$1/demo" "$folder/demo.html" >/dev/null
cp "$1/gallery/report.html" "$folder/"
cat "$1"/gallery/*.svg | sed '1i <!DOCTYPE html><meta charset="utf-8">' >"$folder/plots.html"

for page in "$folder"/*.html; do
  # The report forbids scripts, so the check goes into a copy without that rule.
  { grep -v Content-Security-Policy "$page"; echo "<script>$(cat "$(dirname "$0")/browser_check.js")</script>"; } >"$folder/checked.htm"
  verdict=$(chromium --headless --no-sandbox --disable-gpu --disable-background-networking --user-data-dir="$folder/profile" \
    --dump-dom "file://$folder/checked.htm" 2>/dev/null | grep -o 'data-verdict="[^"]*"')
  echo "$(basename "$page"): $verdict"
  [[ $verdict == *' pictures, 0 faults"' ]]
done
