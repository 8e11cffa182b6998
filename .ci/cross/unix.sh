#!/bin/bash
# Runs a Unix program for unix.c. It is copied into Wine's folder.
prefix=${0%/*}
errand=$prefix/drive_c/errands/$1
export PATH=$prefix/bin:$prefix/../powershell/bin:/usr/local/bin:/usr/bin:/bin
# Wine's temporary folder is inside our checkout.
export GIT_CEILING_DIRECTORIES=$prefix

mapfile -d '' words <"$errand.words"
for place in "${!words[@]}"; do
  if [[ ${words[place]} =~ ^(--[a-z-]+=)?([A-Za-z]):([\\/].*) ]]; then
    words[place]=${BASH_REMATCH[1]}$prefix/dosdevices/${BASH_REMATCH[2],}:${BASH_REMATCH[3]//\\//}
  fi
done
name=${words[0]##*[/\\]}
words[0]=${name%.[eE][xX][eE]}
[ "${words[0]}" != msedge ] || words[0]=chromium

exec 2>/dev/null
set -m
{
  "${words[@]}" </dev/null >>"$errand.out" 2>>"$errand.err"
  echo $? >"$errand.ending"
  mv "$errand.ending" "$errand.status"
} &
while [ -e "$errand.wanted" ]; do sleep 0.1; done
[ -e "$errand.status" ] || kill -s KILL -- -$!
rm -f "$errand".*
