#!/bin/sh
# Protects a shop's data from three edits, offline. Usage: demo.sh python|typescript
set -eu
language=$1
examples=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -R "$examples/shop/$language" "$work/before"
cp "$examples/shop/rules.json" "$work"
ln -s "$examples/../tests/node_modules" "$work/node_modules"
cd "$work"
case $language in python) program=__main__.py ;; *) program=index.ts ;; esac

# edit TITLE OLD NEW: makes the project `after`, and shows how it differs.
edit() {
    printf '\n=== %s ===\n\n' "$1"
    rm -rf after && cp -R before after
    sed "s/$2/$3/" "before/$program" > "after/$program"
    diff "before/$program" "after/$program" | sed -n 's/^</-/p; s/^>/+/p'
}

# plan STATUS [FLAGS]: plans the edit, and fails unless the command exits with STATUS.
plan() {
    expected=$1 status=0
    shift
    set -- ferrule plan after --before before --rules rules.json "$@"
    printf '\n$ %s\n' "$*"
    "$@" || status=$?
    [ "$status" = "$expected" ]
}

printf '\n##### A shop in %s, with this line in Pulumi.yaml:\n\n' "$language"
grep ferrule:keep before/Pulumi.yaml
printf '\n' && cat "before/$program"

edit "A larger database is updated in place, so it passes" db.t3.micro db.t3.large
plan 0
edit "A rename would delete the database, so it is stopped" '"db"' '"orders"'
plan 3
edit "Another engine would replace the database, so it is stopped too" postgres mysql
plan 3
printf '\n=== If that replacement is meant, approve it ===\n'
plan 0 --allow-replace db
