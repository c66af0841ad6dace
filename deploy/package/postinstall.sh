#!/bin/sh
set -e

getent passwd fairlead >/dev/null ||
  useradd --system --user-group --home-dir /var/lib/fairlead --no-create-home --shell /usr/sbin/nologin fairlead

[ -d /run/systemd/system ] || exit 0
systemctl daemon-reload
if systemctl is-active --quiet fairlead.service; then
  # The old daemon leaves its steering in place, and systemd starts the new one.
  kill -USR1 "$(systemctl show --property MainPID --value fairlead.service)"
fi
