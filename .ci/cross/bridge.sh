#!/usr/bin/env bash
# Runs this machine's Chromium for a program under Wine, until that removes the profile.
set -eu
flags=()
[ "$(id -u)" != 0 ] || flags+=(--no-sandbox)
for flag in "$@"; do
  case $flag in
    --user-data-dir=*) profile=$(winepath --unix "${flag#*=}") ;;
    *) flags+=("$flag") ;;
  esac
done
touch "$profile/in-use"
env -u TMPDIR chromium "${flags[@]}" --user-data-dir="$profile" </dev/null &>/dev/null &
while [ -e "$profile/in-use" ]; do sleep 0.1; done
kill $!
