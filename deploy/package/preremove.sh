#!/bin/sh
set -e

# dpkg says "remove" and rpm says 0 where this is no upgrade. Stopping releases the cluster.
case $1 in
remove | 0) [ ! -d /run/systemd/system ] || systemctl disable --now fairlead.service ;;
esac
