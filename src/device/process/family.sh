# Kills a family: the process group of its head, every process that has the variable named in
# $WATCHED, and all their descendants.

PATH="/usr/bin:/bin:$USERS_PATH"
read -r head
read -r _ || was_killed=yes

# The processes whose files in /proc match.
matching() {
    for file in $(grep -l -s "$@"); do
        file=${file#/proc/}
        echo "${file%/*}"
    done
}

children_of() {
    if [ -d /proc/self ]; then
        matching -E "^PPid:.($(IFS='|'; echo "$*"))\$" /proc/[0-9]*/status
    else
        pgrep -P "$(IFS=,; echo "$*")"
    fi
}

# Adds to $members, a generation at a time, and sends each generation this signal.
gather() {
    signal=$1
    generation="$members $(matching -F "$WATCHED=" /proc/[0-9]*/environ) ${head:+$(children_of "$head")}"
    while set -- $generation && [ $# -gt 0 ]; do
        kill -s "$signal" "$@"
        members="$members $*"
        generation=$(children_of "$@")
    done
}

# A group that is stopped just as its parent dies is hung up by the system, which would cut off
# its descendants. So they are listed first.
members=
[ -z "$was_killed" ] || gather 0

# All are stopped before any is killed, since a process loses its parentage when its parent dies.
group=${head:+-$head}
kill -s STOP -- $group
gather STOP
kill -s KILL -- $group $members
