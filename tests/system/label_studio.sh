#!/usr/bin/env bash
# Runs a command beside a real Label Studio: label_studio.sh ITS_VIRTUAL_ENVIRONMENT COMMAND...
# Both live in namespaces of their own, which see no other address and end with this script.
set -euo pipefail

if [ $$ != 1 ]; then
  command -v ip >/dev/null && [ "$(id -u)" = 0 ] || {
    echo "This needs root, and Debian's iproute2." >&2
    exit 1
  }
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
  timeout --foreground --signal KILL 1800 \
    unshare --net --pid --mount-proc --kill-child bash "$0" "$work" "$@"
  exit
fi

work=$1 program=$(realpath "$2")/bin/label-studio
shift 2
ip link set lo up
ip address add 192.0.2.1/32 dev lo # Stands for another machine, so a server there needs a token.
export LABEL_STUDIO_URL=http://127.0.0.1:8080 LABEL_STUDIO_API_KEY=only-for-this-test no_proxy='*'

# The first two settings are those of docs/deploy.md. The next four turn telemetry off.
(cd "$work" && exec env --ignore-environment PATH="$PATH" HOME="$work" LANG=C.UTF-8 \
  ML_BLOCK_LOCAL_IP=false SSRF_PROTECTION_ENABLED=false \
  COLLECT_ANALYTICS=false LATEST_VERSION_CHECK=false SENTRY_DSN= FRONTEND_SENTRY_DSN= \
  "$program" start --no-browser --internal-host 127.0.0.1 --port 8080 --data-dir "$work" \
  --username annotator@example.com --password only-for-this-test \
  --user-token $LABEL_STUDIO_API_KEY --enable-legacy-api-token) >"$work/log" 2>&1 &
trap '[ $? = 0 ] || tail -n 30 "$work/log"' EXIT
until (: </dev/tcp/127.0.0.1/8080) 2>/dev/null; do
  kill -0 $!
  sleep 1
done
"$@"
