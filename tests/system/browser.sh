# shellcheck shell=sh
# Pages in a real browser. Source this after harness.sh; a case first says `need chromium jq`.

# browser ARGUMENT...: headless, with a profile of the case's own and no traffic of its own.
browser() {
  # Chromium does not start as root with its sandbox on.
  [ "$(id -u)" != 0 ] || set -- --no-sandbox "$@"
  chromium --headless --disable-gpu --disable-quic --no-first-run --disable-sync \
    --disable-background-networking --disable-component-update --no-proxy-server \
    --host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir="$CASE_DIR/browser" "$@" \
    2>>"$CASE_DIR/browser.log"
}

# in_page FILE SCRIPT: loads the page, runs SCRIPT as the body of a function in which `document`
# and `window` are the page's, and prints what it returns as JSON. Starting the browser takes a
# second or two, so gather all that a case needs in one call.
in_page() {
  cp "$1" "$CASE_DIR/page.html"
  cat >"$CASE_DIR/frame.html" <<END
<!DOCTYPE html><meta charset=utf-8><body><iframe src=page.html width=1200 height=900></iframe>
<script>
const probe = (window, document) => { $2
};
onload = () => {
  let result;
  try { result = {value: probe(frames[0], frames[0].document)}; }
  catch (error) { result = {error: String(error)}; }
  const ascii = JSON.stringify(result).replace(/[<>&\u007f-\uffff]/g,
      c => '\\\\u' + c.charCodeAt(0).toString(16).padStart(4, '0'));
  document.body.textContent = '\nRESULT ' + ascii + '\n';
};
</script>
END
  browser --allow-file-access-from-files --dump-dom "file://$CASE_DIR/frame.html" |
    sed -n 's/^RESULT //p' >"$CASE_DIR/page.json"
  [ -s "$CASE_DIR/page.json" ] || fail "the browser gave no result: $(tail "$CASE_DIR/browser.log")"
  jq 'if .error then error(.error) else .value end' "$CASE_DIR/page.json"
}
