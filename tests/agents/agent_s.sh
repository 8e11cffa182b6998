#!/usr/bin/env bash
# Agent S3's own command, on a desktop of 1920x1080 that shows the page.
# Usage: xvfb-run -a -s '-screen 0 1920x1080x24' agent_s.sh AGENT_S URL [FLAGS...]
set -euo pipefail
agent_s=$1 url=$2
shift 2

chromium --no-sandbox --test-type --no-first-run --user-data-dir=profile --no-proxy-server \
  --host-resolver-rules='MAP * ~NOTFOUND, EXCLUDE 127.0.0.1' \
  --kiosk --window-position=0,0 --window-size=1920,1080 "$url" 2>/dev/null &
trap 'kill $!' EXIT
xdotool search --sync --onlyvisible --class chromium >/dev/null
# The window comes before its page.
sleep 5

# It asks for a task, and then whether there is another. pyautogui runs scrot only if told that this is X11.
printf 'Do what the page says.\nn\n' |
  XDG_SESSION_TYPE=x11 "$agent_s" --model_url "$OPENAI_BASE_URL" --model_api_key "$OPENAI_API_KEY" \
    --ground_url "$OPENAI_BASE_URL" --ground_api_key none "$@"
