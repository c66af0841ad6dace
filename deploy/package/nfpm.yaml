# make dist runs nfpm on this file from the repository's root.
name: fairlead
arch: ${ARCH}
version: ${VERSION}
section: admin
maintainer: The fairlead maintainers
description: Steers Hadoop YARN queues to fair shares across unlike nodes
license: Apache-2.0
scripts:
  postinstall: deploy/package/postinstall.sh
  preremove: deploy/package/preremove.sh
contents:
  - {src: "${BINARY}", dst: /usr/bin/fairlead, expand: true, file_info: {mode: 0755}}
  - {src: deploy/package/fairlead.yaml, dst: /etc/fairlead/fairlead.yaml, type: config|noreplace}
  - {src: deploy/package/fairlead.env, dst: /etc/default/fairlead, type: config|noreplace}
  - {src: deploy/package/*.service, dst: /usr/lib/systemd/system/}
  - {src: deploy/package/sandbox.conf, dst: /usr/lib/systemd/system/fairlead.service.d/sandbox.conf}
  - {src: deploy/package/sandbox.conf, dst: /usr/lib/systemd/system/fairlead-release.service.d/sandbox.conf}
  - {src: bin/fairlead.bash, dst: /usr/share/bash-completion/completions/fairlead}
  - {src: bin/fairlead-yarn.jar, dst: /usr/share/fairlead/fairlead-yarn.jar, file_info: {mode: 0644}}
  - {src: deploy/monitoring/alerts.yaml, dst: /usr/share/fairlead/alerts.yaml}
  - {src: deploy/monitoring/grafana.json, dst: /usr/share/fairlead/grafana.json}
  - {src: README.md, dst: /usr/share/doc/fairlead/README.md}
  - {src: LICENSE, dst: /usr/share/doc/fairlead/copyright}
  - {src: docs, dst: /usr/share/doc/fairlead/docs, type: tree}
