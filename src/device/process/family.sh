# Kills a family: the process group of its head, every process that has the variable named in
# $WATCHED, and all their descendants.

PATH="/usr/bin:/bin:$USERS_PATH"
read -r head
read -r _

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

# All are stopped before any is killed, since a process loses its parentage when its parent dies.
group=${head:+-$head}
kill -s STOP -- $group
members=
generation="$(matching -F "$WATCHED=" /proc/[0-9]*/environ) ${head:+$(children_of "$head")}"
while set -- $generation && [ $# -gt 0 ]; do
    kill -s STOP "$@"
    members="$members $*"
    generation=$(children_of "$@")
done
kill -s KILL -- $group $members
