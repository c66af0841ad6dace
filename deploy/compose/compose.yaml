# The mini cluster of "make cluster", in containers. It has no security, so its ports are
# published on loopback only. fairlead starts as a dry run; to let it steer:
#
#   FAIRLEAD_APPLY=true docker compose up --build
name: fairlead

include:
  - generated/nodemanagers.yaml

services:
  namenode:
    extends: {file: hadoop.yaml, service: hadoop}
    hostname: namenode
    command: [hdfs, namenode]
    environment:
      ENSURE_NAMENODE_DIR: /tmp/hadoop-hadoop/dfs/name

  datanode:
    extends: {file: hadoop.yaml, service: hadoop}
    hostname: datanode
    command: [hdfs, datanode]
    environment:
      WAITFOR: namenode:8020
    healthcheck:
      test: [CMD-SHELL, "hdfs dfsadmin -report -live | grep -q 'Live datanodes (1)'"]
      interval: 15s
      timeout: 30s
      retries: 20

  resourcemanager:
    extends: {file: hadoop.yaml, service: hadoop}
    hostname: resourcemanager
    command: [yarn, resourcemanager]
    # It keeps node labels in HDFS, and exits if it cannot write them.
    depends_on:
      datanode: {condition: service_healthy}
    ports:
      - 127.0.0.1:8088:8088 # web and REST
      - 127.0.0.1:8032:8032 # job submission
    healthcheck:
      test: [CMD, bash, -c, ": </dev/tcp/127.0.0.1/8088 && : </dev/tcp/127.0.0.1/8032"]
      interval: 3s
      retries: 60

  fairlead:
    build:
      context: ../..
      dockerfile: deploy/Dockerfile
    command:
      - run
      - --rm=http://resourcemanager:8088
      - --apply=${FAIRLEAD_APPLY:-false}
      - --interval=5s
      - --listen=0.0.0.0:9464
    depends_on:
      resourcemanager: {condition: service_healthy}
    ports:
      - 127.0.0.1:9464:9464
    # Time to release the cluster, which may wait a minute for the ResourceManager.
    stop_grace_period: 90s
